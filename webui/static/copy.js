// A link with data-copy puts its address on the clipboard.

import { say } from "./toast.js";

/** @param {string} text @returns {Promise<boolean>} Whether the browser allowed it. */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page on plain HTTP has no clipboard API, but can still answer a copy command.
    const supply = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    return copied;
  }
}

document.addEventListener("click", async (event) => {
  const address = event.target.closest("a[data-copy]")?.href;
  if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (await copy(address)) say("The link is copied.");
  else say(`The browser does not allow copying. This is the link:\n${address}`, { stay: true });
});
