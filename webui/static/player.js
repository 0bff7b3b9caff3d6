// The player. It asks the server for exactly the span that it is to play, so it never relies on
// the browser's seeking in a compressed file.
//
// An element with data-audio (a URL), data-title and data-link (its page, with the airing) stands for a recording. Within it,
// a data-play="1.5-9,20-31" button plays those spans in a row, and a data-timeline="0-600" drawing
// plays from where it is clicked and shows the playhead.

import { say } from "./toast.js";

/** @typedef {{start: number, end: number}} Span */

const bar = document.querySelector(".player");
const audio = bar.querySelector("audio");
const slider = bar.querySelector("input");
/** @param {string} name @returns {HTMLElement} */
const part = (name) => bar.querySelector(`[data-${name}]`);

/** What is loaded. `key` tells the button that started it, also after the page is redrawn. */
let now = { audio: "", link: "", key: "", spans: /** @type {Span[]} */ ([]), index: 0 };

/** @param {string} text @returns {Span[]} */
export function parseSpans(text) {
  return text.split(",").filter(Boolean).map((pair) => {
    const [start, end] = pair.split("-").map(Number);
    return { start, end };
  });
}

/** @param {number} seconds @returns {string} */
export function timecode(seconds) {
  const whole = Math.floor(seconds);
  const two = (/** @type {number} */ n) => String(n).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** @returns {number} The playhead, in seconds from the start of the recording. */
function position() {
  return (now.spans[now.index]?.start ?? 0) + audio.currentTime;
}

/** @param {HTMLElement} button @returns {string} */
function keyOf(button) {
  return `${button.closest("[data-audio]")?.dataset.audio} ${button.dataset.play}`;
}

/**
 * @param {HTMLElement} origin An element within the recording's data-audio element.
 * @param {Span[]} spans None means all of the audio.
 * @param {{key?: string, paused?: boolean}} [options]
 */
function load(origin, spans, { key = "", paused = false } = {}) {
  const { audio: url, link = "" } = origin.closest("[data-audio]").dataset;
  now = { audio: url, link, key, spans, index: 0 };
  part("heard").textContent = origin.closest("[data-title]").dataset.title;
  part("previous").hidden = part("next").hidden = spans.length < 2;
  bar.hidden = false;
  goTo(0, paused);
}

/** @param {number} index @param {boolean} [paused] */
function goTo(index, paused = false) {
  if (index < 0 || index >= Math.max(1, now.spans.length)) return;
  now.index = index;
  const span = now.spans[index];
  audio.preload = paused ? "none" : "auto";
  audio.src = span ? `${now.audio}?start=${span.start}&end=${span.end}` : now.audio;
  if (!paused) resume();
  draw();
}

function resume() {
  // A play that the next one overtakes is rejected; real failures come as the error event.
  audio.play().catch(() => {});
}

/** @returns {boolean} Whether anything has been played on this page. */
export const listening = () => now.audio !== "";

export function pause() {
  audio.pause();
}

function toggle() {
  if (audio.paused) resume();
  else audio.pause();
}

/** Brings the bar, the buttons and the playheads up to date. */
function draw() {
  if (!now.audio) return;
  const at = position();
  const span = now.spans[now.index];
  const length = span ? span.end - span.start : audio.duration || 0;
  slider.max = String(length);
  if (!slider.matches(":active")) slider.value = String(audio.currentTime);
  slider.setAttribute("aria-valuetext", timecode(at));
  const count = now.spans.length > 1 ? ` · ${now.index + 1} of ${now.spans.length}` : "";
  const loading = !audio.paused && audio.readyState < audio.HAVE_FUTURE_DATA ? " · loading" : "";
  part("clock").textContent = timecode(at) + count + loading;
  part("moment").hidden = !now.link;
  part("moment").setAttribute("href", `${now.link}&t=${at.toFixed(1)}`);
  // The link's query names the airing, after which the clip is named.
  const query = new URLSearchParams({ ...span, ...Object.fromEntries(new URL(now.link, location.origin).searchParams), download: 1 });
  part("clip").setAttribute("href", `${now.audio}?${query}`);
  part("toggle").classList.toggle("playing", !audio.paused);

  for (const button of document.querySelectorAll("[data-play]")) {
    const key = keyOf(button);
    const sounding = key === now.key || key === `${now.audio} ${span?.start}-${span?.end}`;
    button.classList.toggle("playing", sounding && !audio.paused);
  }
  for (const row of document.querySelectorAll("[data-during]")) {
    const [{ start, end }] = parseSpans(row.dataset.during);
    row.classList.toggle("heard", row.closest("[data-audio]")?.dataset.audio === now.audio && at >= start && at < end);
  }
  for (const timeline of document.querySelectorAll("[data-timeline]")) {
    const [{ start, end }] = parseSpans(timeline.dataset.timeline);
    const playhead = timeline.querySelector(".playhead");
    const shown = timeline.closest("[data-audio]")?.dataset.audio === now.audio && at >= start && at <= end;
    playhead.classList.toggle("shown", shown);
    if (shown) playhead.setAttribute("transform", `translate(${(1000 * (at - start)) / (end - start)})`);
  }
  document.dispatchEvent(new Event("heard"));
}

/**
 * Plays the turn that was clicked. Between turns it plays on from the click, or, on a data-nearest
 * strip, the nearest turn.
 * @param {SVGElement} timeline @param {MouseEvent} click
 */
function playFromClick(timeline, click) {
  if (!timeline.closest("[data-audio]")) return;
  const [{ start, end }] = parseSpans(timeline.dataset.timeline);
  const box = timeline.getBoundingClientRect();
  const perPixel = (end - start) / box.width;
  const at = Math.min(Math.max(start + (click.clientX - box.left) * perPixel, start), end - 0.1);
  const turns = parseSpans(timeline.closest(".hit, .track").querySelector("[data-all]")?.dataset.play ?? "");
  const distance = (/** @type {Span} */ turn) => Math.max(turn.start - at, at - turn.end);
  const [nearest] = turns.sort((a, b) => distance(a) - distance(b));
  const hit = nearest && ("nearest" in timeline.dataset || distance(nearest) < 2 * perPixel);
  load(timeline, [hit ? nearest : { start: Number(at.toFixed(2)), end }]);
}

/** Puts the playhead on the moment that the page was opened at, if any. */
function cue() {
  const button = document.querySelector("[data-cue]:enabled");
  if (button) load(button, parseSpans(button.dataset.play), { key: keyOf(button), paused: true });
}

document.addEventListener("click", (event) => {
  const timeline = event.target.closest("[data-timeline]");
  const button = event.target.closest("[data-play]");
  if (timeline) playFromClick(timeline, event);
  if (!button) return;
  const resumable = keyOf(button) === now.key && !audio.ended && !audio.error;
  if (resumable || button.classList.contains("playing")) toggle();
  else load(button, parseSpans(button.dataset.play), { key: keyOf(button) });
});

part("toggle").addEventListener("click", toggle);
part("previous").addEventListener("click", () => goTo(now.index - 1));
part("next").addEventListener("click", () => goTo(now.index + 1));
slider.addEventListener("change", () => (audio.currentTime = Number(slider.value)));
audio.addEventListener("ended", () => goTo(now.index + 1));
for (const name of ["play", "waiting", "playing", "pause", "timeupdate", "durationchange"]) audio.addEventListener(name, draw);

document.addEventListener("redrawn", draw);
cue();

audio.addEventListener("error", async () => {
  audio.pause();
  // The audio element hides the server's reason, so ask again.
  const response = await fetch(audio.src, { headers: { Range: "bytes=0-99" } }).catch(() => null);
  const problem = await response?.json().catch(() => null);
  say(`This cannot be played: ${problem?.error?.message ?? "the audio did not arrive"}`, { bad: true });
});
