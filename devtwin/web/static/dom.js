export const root = document.body.dataset.root;

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function button(label, onclick) {
  return Object.assign(element("button", "small", label), { type: "button", onclick });
}

/** A card that has been dealt with keeps its place and size, and says what became of it. */
export function settle(card, ...outcome) {
  const hadFocus = card.contains(document.activeElement);
  card.classList.add("settled");
  card.querySelector(".outcome")?.remove();
  card.append(Object.assign(element("p", "outcome", ...outcome), { role: "status" }));
  card.tabIndex = -1;
  if (hadFocus) card.focus({ preventScroll: true });
}
