// Buttons and forms that are one call to the API, declared in the page:
//   data-api      the method and path         data-json     the body
//   data-changes  send the changed fields     data-done     the outcome to tell of (see api.js)
//   data-say      or else a fixed message     data-then     a page to go to afterwards
//   data-preview  what to show of a dry run, before the real one
//   data-version  sent with the changes, so that the API can refuse those to an outdated form

import { about, call, outcomes, perform, takeBack, undoing } from "./api.js";
import { Refusal } from "./ask.js";
import { approveDates } from "./dates.js";
import { editedFields, redraw } from "./redraw.js";

/**
 * Sends only the edited fields. Any other would be stored as a correction, or overwrite a colleague's.
 * @param {HTMLFormElement} form @returns {Promise<any>}
 */
async function sendChanges(form) {
  const { api, version } = form.dataset;
  const edited = editedFields(form);
  const changes = edited.map(({ name, value, dataset }) => [name, "lines" in dataset ? value.split("\n").filter((line) => line.trim()) : value]);
  try {
    return await call(api, { ...Object.fromEntries(changes), version });
  } catch (error) {
    throw (error.status === 409 && await explainConflict(form, edited)) || error;
  }
}

/**
 * Brings the form up to date, except for what the user typed, and says what someone else has changed.
 * @param {HTMLFormElement} form @param {HTMLInputElement[]} edited @returns {Promise<Refusal | undefined>}
 */
async function explainConflict(form, edited) {
  const before = new Map([...form.elements].filter((field) => field.name).map((field) => [field, field.defaultValue]));
  await redraw();
  for (const field of before.keys()) if (!edited.includes(field)) field.value = field.defaultValue;
  const theirs = [...before].filter(([field, value]) => field.defaultValue !== value)
    .map(([{ name, defaultValue }]) => `Their ${name === "aired" ? "date" : name}: ${defaultValue.replaceAll("\n", ", ") || "none"}`);
  if (theirs.length === 0) return undefined;
  return new Refusal([
    "Not saved, because someone else has changed this meanwhile.", ...theirs,
    "What you typed is still in the form. Add what you want to keep of theirs, and save again.",
  ].join("\n"));
}

/** @type {WeakMap<HTMLFormElement, AbortController>} */
const uploads = new WeakMap();

/** @param {HTMLFormElement} form @param {object} [fields] @returns {Promise<any>} */
function upload(form, fields = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  for (const file of form.elements.file.files) body.append("file", file);
  uploads.set(form, new AbortController());
  return call(form.dataset.api, body, uploads.get(form).signal);
}

/** @param {HTMLFormElement} form */
function cancelUpload(form) {
  uploads.get(form)?.abort(new Refusal("The upload is cancelled."));
}

/** @param {HTMLElement} origin @returns {Promise<any>} */
async function send(origin) {
  const { api, json, preview } = origin.dataset;
  if (preview === "dates") await approveDates(await upload(origin, { dry_run: true }));
  if ("changes" in origin.dataset) return sendChanges(origin);
  if (origin.elements?.speaker_id) return about(origin, (who) => upload(origin, who));
  if (origin.elements?.file) return upload(origin);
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

document.addEventListener("click", ({ target, detail: clicks }) => {
  // By the second click of a double click, another row's button may have moved under the pointer.
  if (clicks > 1) return;
  const button = target.closest("button");
  if (button?.dataset.api) act(button);
  if (button?.dataset.undoAll) perform(button, () => takeBack(undoing(JSON.parse(button.dataset.undoAll))));
  if (button?.matches("[data-close]")) cancelUpload(button.form);
});

document.addEventListener("close", ({ target: dialog }) => cancelUpload(dialog.querySelector("form")), true);

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-api]")) return;
  event.preventDefault();
  act(form);
});
