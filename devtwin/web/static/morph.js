// Makes the page match a fresh copy of itself, in place, so that focus, scrolling, open menus
// and above all typed text are left as they are.

import { element, settle } from "./dom.js";

// What the browser or our scripts put on an element, and the server knows nothing of.
const OURS = new Set(["open", "aria-busy", "style"]);
// A form's fields and what it says was seen belong together, so neither is changed alone.
const BEGUN = "form[data-typed], form.sheet";

/** `isHeld` says what must stay as it is for now. A changed form for which `isNews` holds says so. */
export function morph(old, fresh, rules) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  const hasChanged = old.matches("form:not(.choices)") && seen(old) !== seen(fresh);
  const isBegun = old.matches(BEGUN);
  if (isBegun && !hasChanged) old.querySelector(".outdated")?.remove();
  if (!isBegun && !old.isEqualNode(fresh) && !rules.isHeld(old)) {
    for (const name of old.getAttributeNames()) {
      if (!fresh.hasAttribute(name) && !OURS.has(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    morphChildren(old, fresh, rules);
  }
  if (hasChanged && (isBegun || rules.isNews(old))) warn(old, "This has changed since it was first shown. Read it again.");
}

const seen = (form) => [...form.querySelectorAll('[name^="seen_"]')].map((field) => field.value).join("\0");

function warn(form, text) {
  if (form.querySelector(".problem")) return;
  const note = form.querySelector(".outdated") ?? form.appendChild(element("p", "outdated notice"));
  note.textContent = text;
}

function morphChildren(old, fresh, rules) {
  const partners = pair([...old.childNodes], [...fresh.childNodes]);
  const paired = new Set(partners.values());
  for (const node of [...old.childNodes]) {
    if (!paired.has(node)) discard(node, rules);
  }
  let place = old.firstChild;
  for (const [node, partner] of partners) {
    while (place && !paired.has(place)) place = place.nextSibling;
    if (partner && partner === place) place = place.nextSibling;
    else old.insertBefore(partner ?? node, place);
    if (partner) morph(partner, node, rules);
  }
}

/** Each fresh node with the old one that has its id, or else the next one of its kind. */
function pair(olds, freshes) {
  const waiting = new Map();
  for (const node of olds.reverse()) {
    if (!waiting.has(kind(node))) waiting.set(kind(node), []);
    waiting.get(kind(node)).push(node);
  }
  return new Map(freshes.map((node) => [node, waiting.get(kind(node))?.pop()]));
}

function kind(node) {
  const id = node.getAttribute?.("id");
  if (id) return `#${id}`;
  return `${node.nodeName} ${/^(OPTION|BUTTON)$/.test(node.nodeName) ? node.value : node.classList?.[0]}`;
}

/** It is gone from the fresh page. What was typed in, judged or aimed at stays all the same. */
function discard(node, rules) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.remove();
  if (node.matches(".settled, .outdated")) return;
  if (node.matches(".group") && node.querySelector(".item")) {
    for (const part of node.querySelectorAll(":scope > :not(header), .count")) discard(part, rules);
    if (!node.querySelector(".item")) node.remove();
    return;
  }
  const typed = node.matches(BEGUN) ? [node] : [...node.querySelectorAll(BEGUN)];
  for (const form of typed) warn(form, "This has changed elsewhere. It stays here because of what you typed.");
  if (typed.length || rules.isHeld(node)) return;
  if (node.matches(".item:is(:hover, :focus-within)")) settle(node, "This has changed elsewhere, and has left this list.");
  else node.remove();
}
