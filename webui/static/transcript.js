// The transcript on a recording's page: it follows the playback, and a passage's text can be corrected.

import { call, perform } from "./api.js";
import { parseSpans } from "./player.js";

/** The passage whose text is in the dialog. */
let edit = { recording_id: 0, start: 0, end: 0, was: "" };
/** @type {Element | null} */
let followed = null;

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-reword]");
  if (!button) return;
  const row = button.closest("[data-during]");
  const dialog = document.querySelector("#reword");
  edit = { recording_id: Number(button.dataset.reword), ...parseSpans(row.dataset.during)[0], was: row.querySelector("[data-text]").textContent };
  dialog.querySelector("[role=alert]")?.remove();
  dialog.querySelector("textarea").value = edit.was;
  dialog.showModal();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.closest("#reword")) return;
  event.preventDefault();
  perform(form, async () => {
    const { id } = await call("POST /text-corrections", { ...edit, text: form.elements.text.value });
    return { message: "The text is corrected.", undo: [`DELETE /text-corrections/${id}`] };
  });
});

// Only the transcript's own box scrolls, and only when the passage changes, so a reader can look elsewhere.
function follow() {
  const row = document.querySelector("[data-follow] > .heard");
  if (!row || row === followed) return;
  followed = row;
  const box = row.parentElement;
  if (row.offsetTop < box.scrollTop || row.offsetTop + row.offsetHeight > box.scrollTop + box.clientHeight) {
    box.scrollTop = row.offsetTop - box.clientHeight / 3;
  }
}

document.addEventListener("heard", follow);
follow();
