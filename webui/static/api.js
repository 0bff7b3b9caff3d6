// Calls to the JSON API, and what is said of their results.

import { Refusal, choose } from "./ask.js";
import { redraw } from "./redraw.js";
import { say } from "./toast.js";

/**
 * @typedef {object} Outcome
 * @property {string} message
 * @property {boolean} [stay] The message does not fade.
 * @property {string[]} [undo] The routes that take the action back.
 * @property {() => Promise<void>} [restore] Puts the page back as it was, after an undo.
 * @property {string} [then] The page to go to.
 */

/**
 * @param {string} route A method and a path, such as "POST /decisions".
 * @param {object | FormData} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(route, body, signal) {
  const [method, path] = route.split(" ");
  const request = body === undefined || body instanceof FormData
    ? { method, body }
    : { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`/api/v1${path}`, { ...request, signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Refusal("indexd does not answer. Is it still running?");
  });
  const result = await response.json().catch(() => signal?.throwIfAborted());
  if (response.ok) return result;
  if (response.status === 401) throw new Refusal("Your login has expired. Reload the page to log in.");
  const refusal = new Refusal(result?.error?.message ?? `The server answered ${response.status}.`);
  throw Object.assign(refusal, { status: response.status, offered: result?.error?.offered ?? [] });
}

/**
 * Sends a request about the person in a form's name field. If the name may mean a speaker who
 * exists, it asks, and sends the request again.
 * @param {HTMLFormElement} form @param {(who: object) => Promise<any>} send
 */
export async function about(form, send) {
  const fields = new FormData(form);
  const [name, id] = [fields.get("name"), Number(fields.get("speaker_id"))];
  try {
    return await send(fields.has("new") ? { name, new: true } : id ? { speaker_id: id } : { name });
  } catch (error) {
    if (!error.offered?.length) throw error;
    return send(await choose("Is it someone you have already?", [], [
      ...error.offered.map(({ id, name, group }) => [`${name} (${group ? `${group}, ` : ""}no. ${id})`, { speaker_id: id }]),
      [`No, a new speaker called ${name}`, { name, new: true }],
    ]));
  }
}

/** @param {number} n @param {string} noun @returns {string} */
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} summary @param {string[]} notes @returns {Outcome} */
const withNotes = (summary, notes) => ({ message: [summary, ...notes].join("\n"), stay: notes.length > 0 });

/** @param {number[]} decisions @returns {string[]} */
export const undoing = (decisions) => decisions.toReversed().map((id) => `DELETE /decisions/${id}`);

/** @type {Record<string, (result: any) => Outcome>} By the names that data-done uses. */
export const outcomes = {
  decision({ id, action, speaker }) {
    const messages = {
      confirm: `Confirmed ${speaker?.name}.`,
      reject: `Rejected ${speaker?.name}.`,
      assign: `Named ${speaker?.name}, in this recording only.`,
      nobody: "This speech is now marked as nobody: it is none of the speakers.",
      ignore: "This voice is now ignored.",
    };
    return { message: messages[action], undo: undoing([id]) };
  },
  enrolment: ({ speaker, samples, warnings, refused, decisions }) => ({
    ...withNotes(`Enrolled ${count(samples.length, "sample")} of ${speaker.name}.`, [...refused, ...warnings]),
    undo: undoing(decisions),
  }),
  enrolments: ({ enrolled }) => withNotes(
    `Enrolled ${count(enrolled.filter((one) => one.samples.length).length, "speaker")}.`,
    enrolled.flatMap((one) => [...one.refused, ...one.warnings]),
  ),
  library: ({ speakers, samples, warnings }) => withNotes(`Added ${count(speakers, "speaker")} and ${count(samples, "sample")}.`, warnings),
  dates: ({ id, corrected, refused }) => ({ ...withNotes(`Corrected ${count(corrected, "row")}.`, refused), undo: id ? [`DELETE /dates/${id}`] : [] }),
  purged: ({ airings, kept }) => withNotes(`Purged ${count(airings, "airing")}.`, kept === 0 ? [] : [
    `Kept ${count(kept, "recording")} whose files may only have been moved. Purge again once every folder is online and no file waits to be indexed.`,
  ]),
  transcribe: ({ recordings }) => ({
    message: recordings ? `The speech in ${count(recordings, "recording")} is now first in the queue.` : "There is nothing more that can be transcribed.",
  }),
  undone: ({ kept = [] }) => withNotes("Undone.", kept.map((path) => `${path} was corrected again after the import, and stays so.`)),
};

/** @param {string[]} routes @returns {Promise<Outcome>} */
export async function takeBack(routes) {
  let result;
  try {
    for (const route of routes) result = await call(route);
  } catch (error) {
    // Some of it may be undone, by this call or by a colleague.
    await redraw();
    throw new Refusal(`This cannot be undone: ${error.message}`);
  }
  return outcomes.undone(result ?? {});
}

/** @param {Outcome} outcome */
function tell({ message, stay, undo, restore }) {
  const undoAndRestore = async () => {
    const outcome = await takeBack(undo);
    await restore?.();
    return outcome;
  };
  say(message, { stay, undo: undo?.length ? (button) => perform(button, undoAndRestore) : undefined });
}

/** A dialog hides the toast, so a refusal is shown in it. @param {Element} origin @param {string} message */
function complain(origin, message) {
  const form = origin.closest("dialog[open] form");
  if (!form) return say(message, { bad: true });
  const notice = Object.assign(document.createElement("p"), { className: "notice bad lines", role: "alert", textContent: message });
  form.lastElementChild.before(notice);
}

/**
 * Does the work of a button or a form once, shows the page as it then is, and says what happened.
 * @param {HTMLElement} origin @param {() => Promise<Outcome>} work
 */
export async function perform(origin, work) {
  if (origin.ariaBusy || origin.ariaDisabled) return;
  origin.ariaBusy = "true";
  origin.querySelector("[role=alert]")?.remove();
  try {
    const outcome = await work();
    if (outcome.then) {
      sessionStorage.setItem("outcome", JSON.stringify(outcome));
      return location.replace(outcome.then);
    }
    origin.closest("dialog")?.close();
    await redraw();
    if (origin instanceof HTMLFormElement) origin.reset();
    tell(outcome);
  } catch (error) {
    complain(origin, error.message);
    if (!(error instanceof Refusal)) throw error;
  } finally {
    origin.ariaBusy = null;
  }
}

// An action that leads to another page leaves its message there.
tell(JSON.parse(sessionStorage.getItem("outcome")) ?? { message: "" });
sessionStorage.removeItem("outcome");
