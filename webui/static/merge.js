// Merging one speaker into another, once the user has seen what it will do.

import { call, count, perform } from "./api.js";
import { approve } from "./ask.js";

/** @param {{from: object, result: object, corrections: number, rejections: number}} preview @returns {string[]} */
const describe = ({ from, result, corrections, rejections }) => [
  `${result.name} gets ${count(from.samples?.length ?? 0, "sample")} and ${count(corrections, "correction")} from ${from.name}, who is heard in ${count(from.recordings, "recording")}.`,
  rejections > 0 && `It takes back ${count(rejections, "rejection")} that only chose between the two.`,
  result.aliases.length > 0 && `Aliases: ${result.aliases.join(", ")}`,
  result.group && `Group: ${result.group}`,
  result.note && `Note: ${result.note}`,
].filter(Boolean);

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.merge) return;
  event.preventDefault();
  const fields = new FormData(form);
  const path = `/speakers/${form.dataset.merge}/merge`;
  perform(form, async () => {
    const into = Number(fields.get("speaker_id")) ||
      (await call(`GET /speakers/lookup?${new URLSearchParams({ name: fields.get("name") })}`)).id;
    const preview = await call(`GET ${path}?into=${into}`);
    await approve(`Merge ${preview.from.name} into ${preview.result.name}?`, describe(preview), "Merge");
    const { name } = await call(`POST ${path}`, { into });
    return { message: `Merged into ${name}.`, undo: [`DELETE ${path}`], then: `/speakers/${into}` };
  });
});
