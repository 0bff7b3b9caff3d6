// The dialog that says who speaks in a voice, a turn or a span. Its opener's data-name is what the
// correction is about; data-span adds a span that can be edited; data-enrol ticks "enrol".

import { about, call, outcomes, perform } from "./api.js";
import { openDialog } from "./controls.js";
import { parseSpans } from "./player.js";
import { readSpan, showSpan } from "./times.js";

/** @type {{voice_id?: number, recording_id?: number, spans?: object[]}} */
let target = {};
/** @type {import("./times.js").Span | undefined} The turn in the fields, until the user types in them. */
let turn;

/** @param {HTMLElement} opener */
function open(opener) {
  const { name, span, about: description } = opener.dataset;
  const form = openDialog("naming").querySelector("form");
  const fields = form.elements;
  target = JSON.parse(name);
  form.querySelector("[data-about]").textContent = description;
  fields.span.hidden = fields.span.disabled = span === undefined;
  [turn] = parseSpans(span ?? "");
  if (turn) showSpan(fields.span, turn);
  // A sample is of one voice or of one span, and a lane that was named by time may be neither.
  fields.enrol.closest("label").hidden = !target.voice_id && span === undefined;
  fields.enrol.checked = "enrol" in opener.dataset;
  form.querySelector("[value=ignore]").hidden = !target.voice_id || span !== undefined;
}

/** @param {HTMLFormElement} form @param {string} action */
async function save(form, action) {
  const fields = form.elements;
  const span = fields.span.disabled ? undefined : turn ?? readSpan(fields.span);
  // Review lists whole voices, so all of one is ignored. Its named turns keep their names.
  const spans = action === "ignore" ? undefined : span ? [span] : target.spans;
  const correction = { ...target, spans, action };
  if (action !== "assign") return outcomes.decision(await call("POST /decisions", correction));
  if (!fields.enrol.checked) return outcomes.decision(await about(form, (who) => call("POST /decisions", { ...correction, ...who })));
  const clip = span && !(turn && target.voice_id) ? { recording_id: target.recording_id, ...span } : { voice_id: target.voice_id, spans };
  return outcomes.enrolment(await about(form, (who) => call("POST /enroll", { ...who, clips: [clip] })));
}

document.addEventListener("input", ({ target: field }) => {
  if (!turn || !field.matches("#naming fieldset *")) return;
  if (field.name === "clock") showSpan(field.form.elements.span, turn);
  else turn = undefined;
});

document.addEventListener("click", ({ target: clicked }) => {
  const opener = clicked.closest("button[data-name]");
  if (opener) open(opener);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.closest("#naming")) return;
  event.preventDefault();
  perform(form, () => save(form, event.submitter.value));
});
