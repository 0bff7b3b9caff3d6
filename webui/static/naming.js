// The dialog that says who speaks in a voice, a turn or a span. Its opener's data-name is what the
// correction is about; data-span adds a span that can be edited; data-enrol ticks "enrol".

import { Refusal, about, call, outcomes, perform } from "./api.js";
import { openDialog } from "./controls.js";
import { parseSpans, timecode } from "./player.js";

/** @type {{voice_id?: number, recording_id?: number, spans?: object[]}} */
let target = {};

/** @param {number} seconds @returns {string} Exact, so that a turn's edge stays where it is. */
const spell = (seconds) => timecode(seconds) + seconds.toFixed(3).slice(-4).replace(/\.?0+$/, "");

/** @param {HTMLInputElement} input @returns {number} */
function read(input) {
  if (!input.validity.valid) throw new Refusal("Type a time as 4:07, 4:07.5 or 13:04:07.");
  const seconds = input.value.replace(",", ".").split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
  return Number(seconds.toFixed(3));
}

/** @param {HTMLElement} opener */
function open(opener) {
  const { name, span, about: description } = opener.dataset;
  const form = openDialog("naming").querySelector("form");
  const fields = form.elements;
  target = JSON.parse(name);
  form.querySelector("[data-about]").textContent = description;
  fields.span.hidden = fields.span.disabled = span === undefined;
  const [turn] = parseSpans(span ?? "");
  if (turn) [fields.start.value, fields.end.value] = [spell(turn.start), spell(turn.end)];
  // A sample is one voice or one span, not a scattered part of a voice.
  fields.enrol.closest("label").hidden = Boolean(target.spans);
  fields.enrol.checked = "enrol" in opener.dataset && !target.spans;
  form.querySelector("[value=ignore]").hidden = Boolean(target.spans) || span !== undefined;
}

/** @param {HTMLFormElement} form @param {string} action */
async function save(form, action) {
  const fields = form.elements;
  const span = fields.span.disabled ? undefined : { start: read(fields.start), end: read(fields.end) };
  if (span && span.end <= span.start) throw new Refusal("The span must end after it starts.");
  const correction = { ...target, ...(span && { spans: [span] }), action };
  if (action !== "assign") return outcomes.decision(await call("POST /decisions", correction));
  if (!fields.enrol.checked) return outcomes.decision(await about(form, (who) => call("POST /decisions", { ...correction, ...who })));
  // With its voice, the clip of one turn would name the whole voice.
  const clip = span ? { recording_id: target.recording_id, ...span } : { voice_id: target.voice_id };
  return outcomes.enrolment(await about(form, (who) => call("POST /enroll", { ...who, clips: [clip] })));
}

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
