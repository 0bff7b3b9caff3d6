// Name completion for every .combo input, as an ARIA combobox. A <datalist> will not do: browsers
// hide its options unless they contain what was typed, and the server forgives accents and typos.
//
// Picking a name also fills the hidden input beside it with the speaker's id, because two speakers
// may share a name.

/** @type {AbortController | undefined} */
let asking;

/** @param {HTMLInputElement} input @returns {HTMLElement} */
const listOf = (input) => input.parentElement.querySelector("[role=listbox]");

/** @param {HTMLInputElement} input @param {{id: number, name: string, group?: string}[]} speakers */
function offer(input, speakers) {
  const list = listOf(input);
  list.replaceChildren(...speakers.map((speaker, i) => {
    const option = document.createElement("li");
    option.id = `${list.id}-${i}`;
    option.role = "option";
    option.textContent = speaker.group ? `${speaker.name} (${speaker.group})` : speaker.name;
    Object.assign(option.dataset, { id: speaker.id, name: speaker.name });
    return option;
  }));
  list.hidden = speakers.length === 0;
  input.ariaExpanded = String(!list.hidden);
  input.removeAttribute("aria-activedescendant");
}

/** @param {HTMLInputElement} input */
function close(input) {
  asking?.abort();
  offer(input, []);
}

/** @param {HTMLInputElement} input @param {string} id */
function remember(input, id) {
  input.parentElement.querySelector("[type=hidden]").value = id;
}

/** @param {HTMLInputElement} input @param {HTMLElement} option */
function pick(input, option) {
  input.value = option.dataset.name;
  remember(input, option.dataset.id);
  close(input);
  if (input.form.role === "search") input.form.requestSubmit();
}

document.addEventListener("input", async ({ target: input }) => {
  if (!input.matches(".combo input")) return;
  remember(input, "");
  if (!input.value.trim()) return close(input);
  asking?.abort();
  asking = new AbortController();
  try {
    const query = new URLSearchParams({ name: input.value, limit: "6" });
    const response = await fetch(`/api/v1/speakers?${query}`, { signal: asking.signal });
    offer(input, (await response.json()).speakers ?? []);
  } catch {
    // Overtaken by the next key, or the daemon is away: typing the whole name still works.
  }
});

document.addEventListener("keydown", (event) => {
  const input = event.target;
  if (!input.matches(".combo input") || listOf(input).hidden) return;
  const options = [...listOf(input).children];
  const chosen = options.findIndex((option) => option.ariaSelected === "true");
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    const next = options.at(event.key === "ArrowDown" ? (chosen + 1) % options.length : Math.max(chosen, 0) - 1);
    for (const option of options) option.ariaSelected = String(option === next);
    input.setAttribute("aria-activedescendant", next.id);
  } else if (event.key === "Enter" && chosen >= 0) {
    pick(input, options[chosen]);
  } else if (event.key === "Escape") {
    close(input);
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener("mousedown", (event) => {
  const option = event.target.closest(".combo li");
  if (!option) return;
  event.preventDefault();
  pick(option.closest(".combo").querySelector("input"), option);
});

// Resetting a form leaves its hidden inputs as they are.
document.addEventListener("reset", ({ target: form }) => {
  const input = form.querySelector(".combo input");
  if (input) remember(input, "");
});

document.addEventListener("focusout", ({ target }) => {
  if (target.matches(".combo input")) close(target);
});
