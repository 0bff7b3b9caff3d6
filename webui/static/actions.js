// Buttons and forms that are one call to the API, declared in the page:
//   data-api      the method and path         data-json     the body
//   data-changes  send the changed fields     data-done     the outcome to tell of (see api.js)
//   data-say      or else a fixed message     data-then     a page to go to afterwards

import { about, call, outcomes, perform, undo } from "./api.js";

/**
 * Sending a field that was left alone would store it as a correction, or overwrite a colleague's.
 * @param {HTMLFormElement} form @returns {Record<string, string | string[]>}
 */
function changes(form) {
  const changed = [...form.elements].filter((field) => field.name && field.value !== field.defaultValue);
  return Object.fromEntries(changed.map(({ name, value, dataset }) => [
    name,
    "lines" in dataset ? value.split("\n").filter((line) => line.trim()) : value,
  ]));
}

/** @param {HTMLFormElement} form @param {object} [fields] @returns {FormData} */
function upload(form, fields = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  for (const file of form.elements.file.files) body.append("file", file);
  return body;
}

/** @param {HTMLElement} origin @returns {Promise<any>} */
function send(origin) {
  const { api, json } = origin.dataset;
  if ("changes" in origin.dataset) return call(api, changes(origin));
  if (origin.elements?.speaker_id) return about(origin, (who) => call(api, upload(origin, who)));
  if (origin.elements?.file) return call(api, upload(origin));
  return call(api, json && JSON.parse(json));
}

/** @param {HTMLElement} origin */
function act(origin) {
  const { done, say = "", then } = origin.dataset;
  perform(origin, async () => {
    const result = await send(origin);
    return done ? outcomes[done](result) : { message: say, then };
  });
}

/** @param {HTMLFormElement} form */
function merge(form) {
  const fields = new FormData(form);
  perform(form, async () => {
    const into = Number(fields.get("speaker_id")) ||
      (await call(`GET /speakers/lookup?${new URLSearchParams({ name: fields.get("name") })}`)).id;
    const { name } = await call(`POST /speakers/${form.dataset.merge}/merge`, { into });
    return { message: `Merged into ${name}.`, then: `/speakers/${into}` };
  });
}

document.addEventListener("click", ({ target, detail: clicks }) => {
  // By the second click of a double click, another row's button may have moved under the pointer.
  if (clicks > 1) return;
  const button = target.closest("button");
  if (button?.dataset.api) act(button);
  if (button?.dataset.undoAll) perform(button, () => undo(JSON.parse(button.dataset.undoAll)));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-api], [data-merge]")) return;
  event.preventDefault();
  (form.dataset.api ? act : merge)(form);
});
