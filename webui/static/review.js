// The Review page: naming a recurring voice, and working through the close calls.

import { about, call, outcomes, perform } from "./api.js";
import { Refusal } from "./ask.js";
import { listening, pause } from "./player.js";
import { replace } from "./redraw.js";
import { say } from "./toast.js";

// A clip is ticked when it first sounds, so that only what was heard is enrolled.
const heard = new WeakSet();
document.querySelector("audio").addEventListener("playing", () => {
  const box = document.querySelector(".clips .playing")?.closest("li").querySelector("[name=clip]");
  if (!box || heard.has(box)) return;
  heard.add(box);
  box.checked = true;
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-recurring]")) return;
  event.preventDefault();
  perform(form, async () => {
    const clips = new FormData(form).getAll("clip").map((clip) => JSON.parse(clip));
    if (clips.length === 0) throw new Refusal("Play at least one clip first. Only the ticked clips are enrolled.");
    const result = await about(form, (who) => call("POST /enroll", { ...who, clips }));
    pause();
    return outcomes.enrolment(result);
  });
});

/** The id of the close call that the keys answer. */
let current = "";

const calls = () => [...document.querySelectorAll(".call")];

/** @param {string} id */
function mark(id) {
  current = (document.getElementById(id) ?? calls()[0])?.id ?? "";
  for (const item of calls()) item.classList.toggle("current", item.id === current);
}

/** Moves to a call and, once the user has begun to listen, plays it. @param {string} id */
function goTo(id) {
  pause();
  mark(id);
  const item = document.getElementById(current);
  item?.focus();
  if (listening()) item?.querySelector("[data-listen]").click();
}

/** @param {HTMLElement} button */
function answer(button) {
  // An undo is about to select another call.
  if (document.querySelector(".toast [aria-busy]")) return;
  const [item, page] = [button.closest(".call"), location.href];
  const next = (item.nextElementSibling ?? item.previousElementSibling)?.id ?? "";
  perform(item, async () => {
    // Until this answer is stored, Undo would take back the one before.
    say("");
    const decision = await call("POST /decisions", JSON.parse(button.dataset.answer));
    goTo(next);
    return { ...outcomes.decision(decision), restore: () => replace(page).then(() => goTo(item.id)) };
  });
}

document.addEventListener("click", ({ target, detail: clicks }) => {
  const button = target.closest(".call button");
  if (button?.dataset.answer && clicks < 2) answer(button);
  if (!button?.dataset.step) return;
  const next = calls()[calls().indexOf(button.closest(".call")) + Number(button.dataset.step)];
  if (next) goTo(next.id);
  else document.querySelector(button.dataset.step === "1" ? "[rel=next]" : "[rel=prev]")?.click();
});

document.addEventListener("focusin", ({ target }) => {
  const item = target.closest(".call");
  if (item) mark(item.id);
});

document.addEventListener("redrawn", () => mark(current));
mark("");
