// Calls to the JSON API, and what is said of their results.

import { redraw } from "./redraw.js";
import { say } from "./toast.js";

/** @typedef {{id: number, name: string, group: string}} Speaker */
/** @typedef {{message: string, stay?: boolean, decisions?: number[], then?: string}} Outcome */

/** A refusal whose message is for the user. */
export class Refusal extends Error {
  /** @type {Speaker[]} */
  offered = [];
}

/**
 * @param {string} route A method and a path, such as "POST /decisions".
 * @param {object | FormData} [body]
 * @returns {Promise<any>}
 */
export async function call(route, body) {
  const [method, path] = route.split(" ");
  const request = body === undefined || body instanceof FormData
    ? { method, body }
    : { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`/api/v1${path}`, request).catch(() => {
    throw new Refusal("indexd does not answer. Is it still running?");
  });
  const result = await response.json().catch(() => null);
  if (response.ok) return result;
  if (response.status === 401) throw new Refusal("Your login has expired. Reload the page to log in.");
  const refusal = new Refusal(result?.error?.message ?? `The server answered ${response.status}.`);
  refusal.offered = result?.error?.offered ?? [];
  throw refusal;
}

/**
 * Asks which speaker a name means.
 * @param {string} name @param {Speaker[]} offered
 * @returns {Promise<object | undefined>} The fields to send instead of the name, unless cancelled.
 */
function choose(name, offered) {
  const dialog = document.querySelector("#choose");
  const choices = [
    ...offered.map(({ id, name, group }) => [`${name} (${group ? `${group}, ` : ""}no. ${id})`, { speaker_id: id }]),
    [`No, a new speaker called ${name}`, { name, new: true }],
  ];
  dialog.querySelector(".choices").replaceChildren(
    ...choices.map(([textContent], value) => Object.assign(document.createElement("button"), { textContent, value })),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(choices[dialog.returnValue]?.[1])));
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
    const who = await choose(name, error.offered);
    if (!who) throw new Refusal("Nothing was changed.");
    return send(who);
  }
}

/** @param {number} n @param {string} noun @returns {string} */
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} summary @param {string[]} notes @returns {Outcome} */
const withNotes = (summary, notes) => ({ message: [summary, ...notes].join("\n"), stay: notes.length > 0 });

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
    return { message: messages[action], decisions: [id] };
  },
  enrolment: ({ speaker, samples, warnings, refused, decisions }) => ({
    ...withNotes(`Enrolled ${count(samples.length, "sample")} of ${speaker.name}.`, [...refused, ...warnings]),
    decisions,
  }),
  enrolments: ({ enrolled }) => withNotes(
    `Enrolled ${count(enrolled.filter((one) => one.samples.length).length, "speaker")}.`,
    enrolled.flatMap((one) => [...one.refused, ...one.warnings]),
  ),
  library: ({ speakers, samples, warnings }) => withNotes(`Added ${count(speakers, "speaker")} and ${count(samples, "sample")}.`, warnings),
  dates: ({ corrected, refused }) => withNotes(`Corrected ${count(corrected, "row")}.`, refused),
};

/** @param {number[]} decisions @returns {Promise<Outcome>} */
export async function undo(decisions) {
  for (const id of decisions.toReversed()) await call(`DELETE /decisions/${id}`);
  return { message: "Undone." };
}

/** A dialog hides the toast, so a refusal is shown in it. @param {Element} origin @param {string} message */
function complain(origin, message) {
  const form = origin.closest("dialog[open] form");
  if (!form) return say(message, { bad: true });
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: message });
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
    const { message, stay, decisions, then } = await work();
    if (then) {
      sessionStorage.setItem("said", message);
      return location.replace(then);
    }
    origin.closest("dialog")?.close();
    await redraw();
    if (origin instanceof HTMLFormElement) origin.reset();
    say(message, { stay, undo: decisions?.length ? (button) => perform(button, () => undo(decisions)) : undefined });
  } catch (error) {
    complain(origin, error.message);
    if (!(error instanceof Refusal)) throw error;
  } finally {
    origin.ariaBusy = null;
  }
}
