// The dialog that asks a question in the middle of an action.

/** A refusal whose message is for the user. */
export class Refusal extends Error {
  /** The HTTP status, if the API refused. */
  status = 0;
  /** @type {{id: number, name: string, group: string}[]} The speakers whom a name may mean. */
  offered = [];
}

/**
 * Ends the action with a Refusal if the user cancels.
 * @template Answer
 * @param {string} question @param {string[]} details @param {[string, Answer][]} choices Labels and answers.
 * @returns {Promise<Answer>}
 */
export async function choose(question, details, choices) {
  const dialog = document.querySelector("#choose");
  const buttons = choices.map(([textContent], value) => Object.assign(document.createElement("button"), { textContent, value }));
  dialog.querySelector("h2").textContent = question;
  dialog.querySelector(".details").textContent = details.join("\n");
  dialog.querySelector(".choices").replaceChildren(...buttons);
  buttons[0].classList.toggle("primary", buttons.length === 1);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  if (dialog.returnValue === "") throw new Refusal("Nothing was changed.");
  return choices[dialog.returnValue][1];
}

/** Shows what an action will do. @param {string} question @param {string[]} details @param {string} label */
export const approve = (question, details, label) => choose(question, details, [[label, true]]);
