"use strict";
document.documentElement.classList.add("js");
const cards = [...document.querySelectorAll(".card")];
const chips = [...document.querySelectorAll(".chip")];
const search = document.getElementById("search");
const toggle = document.getElementById("toggle");
const isPressed = (chip) => chip.getAttribute("aria-pressed") === "true";
const wordsOf = (card) =>
  [...card.querySelectorAll(".title, .path")].map((part) => part.textContent).join(" ").toLowerCase();

function filter() {
  const wanted = chips.filter(isPressed).map((chip) => chip.dataset.state);
  const text = search.value.trim().toLowerCase();
  for (const card of cards) {
    const isWanted = !wanted.length || wanted.includes(card.dataset.state);
    card.hidden = !isWanted || (text !== "" && !wordsOf(card).includes(text));
  }
  const shown = cards.filter((card) => !card.hidden).length;
  document.getElementById("shown").textContent =
    shown === cards.length ? "" : `${shown} of ${cards.length} results are shown.`;
}

function reveal(anchor) {
  const card = cards.find((each) => `#${each.id}` === anchor);
  if (!card) return;
  card.hidden = false;
  card.open = true;
  card.scrollIntoView();
  card.firstElementChild.focus();
}

// Without the clipboard, the command is left selected.
async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

document.addEventListener("click", ({ target }) => {
  const chip = target.closest(".chip");
  if (chip) {
    chip.setAttribute("aria-pressed", String(!isPressed(chip)));
    filter();
  } else if (target === toggle) {
    const opens = toggle.textContent === "Open all";
    for (const card of cards) card.open = opens && !card.hidden;
    toggle.textContent = opens ? "Close all" : "Open all";
  } else if (target.matches(".copy")) {
    copy(target);
  } else if (target.matches("a[href^='#']")) {
    reveal(target.getAttribute("href"));
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && search && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
search?.addEventListener("input", filter);
reveal(location.hash);
