// Draws the page again from the server without loading it, so that the sound, the focus and what
// is being typed all stay. A page with a data-live element does so by itself.

import { say } from "./toast.js";

const LIVE_MS = 1500;
const SLOWEST_MS = 20_000;

let latest = 0;
let shown = "";
let pause = LIVE_MS;
let timer = 0;
let away = false;

/** @param {HTMLFormElement} form @returns {HTMLInputElement[]} */
export const editedFields = (form) => [...form.elements].filter((field) => field.name && field.value !== field.defaultValue);

/**
 * Makes one node like another. Children are matched by id, or else in order.
 * @param {Node} node @param {Node} model
 */
function morph(node, model) {
  if (!(node instanceof Element)) {
    if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
    return;
  }
  if (node.matches("dialog[open], .combo") || node.isEqualNode(model)) return;
  // A form keeps the values and the version that an edit started from, until the edit is sent.
  if (node.matches("[data-changes]:not([aria-busy])") && editedFields(node).length > 0) return;
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    const value = model.getAttribute(name);
    if (name === "open" || name === "aria-busy" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const spare = Map.groupBy([...node.childNodes], (child) => child.id || child.nodeName);
  const pairs = [...model.childNodes].map((wanted) => [spare.get(wanted.id || wanted.nodeName)?.shift(), wanted]);
  for (const child of [...spare.values()].flat()) child.remove();
  let next = node.firstChild;
  for (const [kept, wanted] of pairs) {
    if (kept) morph(kept, wanted);
    if (kept && kept === next) next = next.nextSibling;
    else node.insertBefore(kept ?? wanted, next);
  }
}

/** @returns {HTMLElement[]} The focused element and those around it, innermost first. */
function focusPath() {
  const path = [];
  for (let element = document.activeElement; element; element = element.parentElement) path.push(element);
  return path;
}

/** @param {string} html */
function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const path = focusPath();
  morph(document.querySelector("main"), page.querySelector("main"));
  document.title = page.title;
  if (document.activeElement !== path[0]) {
    path.find((element) => element.isConnected && element.matches("a, button, input, [tabindex]"))?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("redrawn"));
}

/** @returns {Promise<void>} */
export async function redraw() {
  const mine = ++latest;
  try {
    const response = await fetch(location.href);
    const html = await response.text();
    if (mine !== latest) return;
    if (new URL(response.url).pathname === "/login") return location.assign(response.url);
    // A merged speaker's page becomes the other speaker's. Loading that would lose the message.
    if (response.redirected) history.replaceState(null, "", response.url);
    if (away) say("");
    away = false;
    pause = html === shown ? Math.min(2 * pause, SLOWEST_MS) : LIVE_MS;
    show(html);
    shown = html;
    // The list has shrunk, and no longer reaches this page.
    const lastPage = document.querySelector("[data-past-end] [rel=prev]");
    if (lastPage) return replace(lastPage.href);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    if (!away) say("indexd does not answer, so this page may be out of date.", { bad: true });
    away = true;
  }
  keepLive();
}

/** Goes to another view of the same page. @param {string} address */
export function swap(address) {
  history.pushState(null, "", address);
  return redraw();
}

/** Like swap, but Back does not return. @param {string} address */
export function replace(address) {
  history.replaceState(null, "", address);
  return redraw();
}

function keepLive() {
  clearTimeout(timer);
  const live = document.querySelector("[data-live]");
  if (live && !document.hidden) timer = setTimeout(redraw, live.dataset.live === "steady" ? LIVE_MS : pause);
}

document.addEventListener("visibilitychange", keepLive);
addEventListener("popstate", redraw);
keepLive();
