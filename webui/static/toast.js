// The one message line, which says what an action did and offers to undo it.

const toast = document.querySelector(".toast");
const undoButton = toast.querySelector("[data-undo]");
let timer;

/**
 * Shows a message. Plain news fades; a problem or an offer to undo stays until it is closed.
 * @param {string} message
 * @param {{bad?: boolean, stay?: boolean, undo?: (button: HTMLElement) => void}} [options]
 */
export function say(message, { bad = false, stay = false, undo } = {}) {
  clearTimeout(timer);
  toast.querySelector("p").textContent = message;
  toast.classList.toggle("shown", message !== "");
  toast.classList.toggle("bad", bad);
  undoButton.hidden = !undo;
  undoButton.onclick = () => undo(undoButton);
  if (message && !bad && !stay && !undo) timer = setTimeout(() => say(""), 6000);
}

toast.querySelector("[data-dismiss]").addEventListener("click", () => say(""));
