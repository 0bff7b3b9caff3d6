// What HTML nearly does by itself: dialogs, menus, shortcut keys and tidy URLs.

import { swap } from "./redraw.js";

/** @param {string} id @returns {HTMLDialogElement} */
export function openDialog(id) {
  const dialog = document.getElementById(id);
  dialog.querySelector("form").reset();
  dialog.querySelector("[role=alert]")?.remove();
  dialog.showModal();
  return dialog;
}

/** Moves a recording's window to where its overview was clicked. @param {SVGElement} overview @param {MouseEvent} click */
function moveWindow(overview, click) {
  const box = overview.getBoundingClientRect();
  const width = Number(overview.dataset.width);
  const centre = ((click.clientX - box.left) / box.width) * Number(overview.dataset.overview);
  const from = Math.max(0, Math.round(centre - width / 2));
  const query = new URLSearchParams(location.search);
  query.delete("t");
  query.delete("offset");
  query.set("from", String(from));
  query.set("to", String(from + width));
  swap(`?${query}`);
}

document.addEventListener("click", (event) => {
  const { target } = event;
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (target.closest("summary")?.parentElement === menu) continue;
    menu.open = false;
    if (menu.contains(target)) menu.querySelector("summary").focus();
  }
  const opener = target.closest("[data-open]");
  if (opener) openDialog(opener.dataset.open);
  target.closest("[data-close]")?.closest("dialog")?.close();
  const overview = target.closest("[data-overview]");
  if (overview) moveWindow(overview, event);
  const link = target.closest("a[data-swap]");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    swap(link.href);
  }
});

// A key works the visible control that names it in aria-keyshortcuts.
document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (menu && event.key === "Escape") {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=range])");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const control = [...document.querySelectorAll("[aria-keyshortcuts]")]
    .find((element) => element.ariaKeyShortcuts === event.key.toLowerCase() && element.checkVisibility());
  if (!control) return;
  event.preventDefault();
  if (!control.matches("input")) return control.click();
  control.focus();
  control.select();
});

document.addEventListener("formdata", ({ target: form, formData }) => {
  if (form.role !== "search") return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
}, true);

// Back can restore a page with what was typed for the next search, above the results of this one.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && document.querySelector("[role=search]")) location.reload();
});
