// Keys that work on every page, and menus.

import { root } from "./dom.js";
import { undoLatest } from "./forms.js";

const MARGIN_PX = 8;

const help = document.getElementById("keys");
let previousKey = "";

/** Whether a key is meant for the page, and not for a field or the browser. */
export function isShortcut(event) {
  const typing = event.target.matches("input, textarea, select");
  const chord = event.metaKey || (event.ctrlKey !== event.altKey); // Both at once are AltGr.
  return !(typing || chord || help.open);
}

function step(by) {
  const items = [...document.querySelectorAll("[data-item]")];
  const place = items.indexOf(focusedItem()?.querySelector("[data-item]"));
  const ahead = by > 0 || place < 0 ? items.slice(place + 1) : items.slice(0, place).reverse();
  ahead.find((item) => !item.closest(".settled"))?.focus();
}

const focusedItem = () => document.activeElement.closest(".item, .card, .row, .event");

/** An open menu floats above everything, and within the window. */
function placeMenu() {
  const menu = document.querySelector(".menu[open]");
  if (!menu) return;
  const [summary, list] = menu.children;
  const { left, right, bottom } = summary.getBoundingClientRect();
  const within = (wanted, size, room) => `${Math.max(Math.min(wanted, room - size - MARGIN_PX), MARGIN_PX)}px`;
  list.style.top = within(bottom + 4, list.offsetHeight, innerHeight);
  list.style.left = within(menu.closest(".card") ? right - list.offsetWidth : left, list.offsetWidth, innerWidth);
}

/** A note may be the reason for any of its buttons, so no key picks one. */
function sendFrom(field) {
  if (field.matches("[data-note]")) field.form.querySelector("button").focus();
  else field.form.requestSubmit(field.form.querySelector("button:not([type])"));
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu === except) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

const SHORTCUTS = {
  "/": () => document.querySelector("#find input").select(),
  "?": () => help.showModal(),
  c: () => location.assign(`${root}/tasks/new`),
  e: () => (focusedItem()?.querySelector("[data-edit]") ?? document.getElementById("edit"))?.click(),
  j: () => step(1),
  k: () => step(-1),
  u: undoLatest,
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing) return;
  if (key === "Escape") {
    closeMenus();
    if (target.matches("input, textarea")) target.blur();
  } else if (key === "Enter" && target.form && target.matches(event.ctrlKey || event.metaKey ? "input, textarea, select" : "[data-note]")) {
    event.preventDefault();
    sendFrom(target);
  } else if (isShortcut(event)) {
    const tab = previousKey === "g" && document.querySelector(`[data-go="${CSS.escape(key)}"]`);
    const action = tab ? () => tab.click() : SHORTCUTS[key];
    previousKey = key;
    if (action) {
      event.preventDefault();
      action();
    }
  }
});

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest(".menu"));
  if (target.closest(".me")) help.showModal();
  if (target.closest("summary")) requestAnimationFrame(placeMenu);
});
addEventListener("scroll", placeMenu, true);
addEventListener("resize", placeMenu);
