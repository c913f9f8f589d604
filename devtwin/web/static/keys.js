// Keys that work on every page, and menus.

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
  const here = document.activeElement.closest(".item, .card, .row, .event");
  const place = items.indexOf(here?.querySelector("[data-item]"));
  items[place < 0 ? 0 : place + by]?.focus();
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
  c: () => location.assign(`${document.body.dataset.root}/tasks/new`),
  e: () => document.getElementById("edit")?.click(),
  j: () => step(1),
  k: () => step(-1),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing) return;
  if (key === "Escape") {
    closeMenus();
    if (target.matches("input, textarea")) target.blur();
  } else if (key === "Enter" && target.matches("[data-no-enter]")) {
    // The note may be the reason for either button, so Enter must not pick one.
    event.preventDefault();
  } else if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.matches("textarea")) {
    target.form.requestSubmit();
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
});
