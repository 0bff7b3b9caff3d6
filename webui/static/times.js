// The two fields of a typed span. Their times count from the start of the recording, or are times
// of day on the station's clock, which the fieldset's data-station-clock describes.

import { Refusal } from "./ask.js";
import { parseSpans, timecode } from "./player.js";

const DAY = 24 * 3600;

/** @typedef {{start: number, end: number}} Span */

/** @param {HTMLFieldSetElement} fieldset @returns {(Span & {clock: number})[]} */
const runsOf = (fieldset) => JSON.parse(fieldset.dataset.stationClock) ?? [];

/** @param {number} seconds @returns {number} */
const rounded = (seconds) => Number(seconds.toFixed(3));

/** @param {number} seconds @returns {string} Exact, so that a turn's edge stays where it is. */
const spell = (seconds) => timecode(seconds) + seconds.toFixed(3).slice(-4).replace(/\.?0+$/, "");

/** @param {HTMLInputElement} input @returns {number[]} */
function partsOf(input) {
  if (!input.validity.valid) throw new Refusal("Type a time as 4:07, 4:07.5 or 13:04:07.");
  return input.value.replace(",", ".").split(":").map(Number);
}

/** @param {HTMLInputElement} input @returns {number} */
const elapsed = (input) => rounded(partsOf(input).reduce((sum, part) => 60 * sum + part, 0));

/**
 * Lists the moments at which the clock shows a time. There are several when it is put back in
 * autumn, and in a recording of more than a day.
 * @param {HTMLFieldSetElement} fieldset @param {HTMLInputElement} input @returns {number[]}
 */
function momentsAt(fieldset, input) {
  const [hours, minutes, seconds = 0] = partsOf(input);
  if (!(hours <= 24 && minutes < 60 && seconds < 60)) return [];
  const moments = new Set();
  for (const { start, end, clock } of runsOf(fieldset)) {
    const wait = (3600 * hours + 60 * minutes + seconds - clock + DAY) % DAY;
    for (let at = start + wait; rounded(at) <= end; at += DAY) moments.add(rounded(at));
  }
  return [...moments];
}

/** @param {HTMLFieldSetElement} fieldset @returns {Span} */
function readClock(fieldset) {
  const fields = fieldset.elements;
  const outside = (input) => new Refusal(`This recording was not on the air at ${input.value}. Type a time of day as 07:04 or 07:04:30.`);
  const starts = momentsAt(fieldset, fields.start).filter((at) => at < Number(fieldset.dataset.duration));
  if (starts.length === 0) throw outside(fields.start);
  const [shown] = parseSpans(document.querySelector("#lanes [data-timeline]").dataset.timeline);
  const [start, ...others] = starts.length === 1 ? starts : starts.filter((at) => at >= shown.start && at < shown.end);
  if (start === undefined || others.length > 0) {
    throw new Refusal(`The clock shows ${fields.start.value} at ${starts.map(timecode).join(" and at ")} from the start. Type the time from the start.`);
  }
  const ends = momentsAt(fieldset, fields.end);
  if (ends.length === 0) throw outside(fields.end);
  return { start, end: ends.find((at) => at > start) ?? start };
}

/** @param {HTMLFieldSetElement} fieldset @returns {Span} In seconds from the start. */
export function readSpan(fieldset) {
  const { start, end, clock } = fieldset.elements;
  // A time after the recording's end can only be a time of day.
  const onClock = clock.value || (elapsed(start) >= Number(fieldset.dataset.duration) && momentsAt(fieldset, start).length > 0);
  const span = onClock ? readClock(fieldset) : { start: elapsed(start), end: elapsed(end) };
  if (span.end <= span.start) throw new Refusal("The span must end after it starts.");
  return span;
}

/** Fills in a turn, on the clock that is chosen. @param {HTMLFieldSetElement} fieldset @param {Span} turn */
export function showSpan(fieldset, turn) {
  for (const edge of ["start", "end"]) {
    const at = turn[edge];
    const run = fieldset.elements.clock.value && runsOf(fieldset).findLast(({ start }) => start <= at);
    const time = run ? rounded((run.clock + at - run.start) % DAY) : at;
    // A time of day always has its hours, or 4:07 would be read as 04:07:00.
    fieldset.elements[edge].value = run ? spell(time + 100 * 3600).slice(1) : spell(time);
  }
}
