// Dragging a card and the keys on one both press a button of its menu.

import { whenSent } from "./forms.js";
import { isShortcut } from "./keys.js";

let chosenSoFar = Promise.resolve();

/** Each choice waits for those before it, and then starts from where they left the card. */
function choose({ id }, field, pick) {
  chosenSoFar = chosenSoFar.then(whenSent).then(() => {
    const buttons = [...(document.getElementById(id)?.querySelectorAll(`button[name="${field}"]`) ?? [])];
    const current = buttons.findIndex((button) => button.ariaPressed === "true");
    const chosen = pick(buttons, current);
    if (chosen && chosen !== buttons[current]) chosen.form.requestSubmit(chosen);
  }).then(whenSent).then(() => document.querySelector(`#${id}:has(:focus-visible)`)?.scrollIntoView({ block: "nearest" }));
}

function highlight(column) {
  for (const each of document.querySelectorAll(".column")) {
    each.classList.toggle("target", each === column);
  }
}

const dragged = () => document.querySelector(".dragged");

document.addEventListener("dragstart", ({ target, dataTransfer }) => {
  if (!target.matches?.(".card")) return;
  target.classList.add("dragged");
  dataTransfer.effectAllowed = "move";
  dataTransfer.setData("text/plain", target.querySelector(".ref").textContent);
});

document.addEventListener("dragover", (event) => {
  const column = dragged() && event.target.closest?.(".column[data-status]");
  highlight(column);
  if (column) event.preventDefault();
});

document.addEventListener("drop", (event) => {
  const column = dragged() && event.target.closest?.(".column[data-status]");
  if (!column) return;
  event.preventDefault();
  choose(dragged(), "status", (all) => all.find((each) => each.value === column.dataset.status));
});

document.addEventListener("dragend", () => {
  dragged()?.classList.remove("dragged");
  highlight(null);
});

document.addEventListener("keydown", (event) => {
  const card = isShortcut(event) && event.target.closest(".card");
  const by = { "[": -1, "]": 1 }[event.key];
  if (card && by) choose(card, "status", (all, current) => all[current + by]);
  if (card && /^[1-4]$/.test(event.key)) choose(card, "priority", (all) => all[event.key - 1]);
});
