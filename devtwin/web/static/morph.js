// Makes the page match a fresh copy of itself, in place, so that focus, scrolling, open menus
// and above all typed text are left as they are.

const TYPED = "form[data-typed]";
// What the browser or our scripts put on an element, and the server knows nothing of.
const OURS = new Set(["open", "aria-busy"]);

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else if (old.matches(TYPED)) {
    // Its hidden fields stay too: they say what the writer saw.
    old.querySelector(".orphaned")?.remove();
  } else if (!old.isEqualNode(fresh)) {
    for (const name of old.getAttributeNames()) {
      if (!fresh.hasAttribute(name) && !OURS.has(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    morphChildren(old, fresh);
  }
}

function morphChildren(old, fresh) {
  const partners = pair([...old.childNodes], [...fresh.childNodes]);
  const paired = new Set(partners.values());
  for (const node of [...old.childNodes]) {
    if (!paired.has(node)) discard(node);
  }
  let place = old.firstChild;
  for (const [node, partner] of partners) {
    while (place && !paired.has(place)) place = place.nextSibling;
    if (partner && partner === place) place = place.nextSibling;
    else old.insertBefore(partner ?? node, place);
    if (partner) morph(partner, node);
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
  if (node.id) return `#${node.id}`;
  return `${node.nodeName} ${node.nodeName === "OPTION" ? node.value : node.classList?.[0]}`;
}

/** Someone else has dealt with it. If there is typed text in it, that much stays. */
function discard(node) {
  const typed = node.querySelectorAll ? [...node.querySelectorAll(TYPED)] : [];
  if (node.matches?.(TYPED)) typed.push(node);
  if (!typed.length) return node.remove();
  for (const item of node.querySelectorAll(".item, .pager")) {
    if (!item.querySelector(TYPED)) item.remove();
  }
  for (const form of typed.filter((each) => !each.querySelector(".orphaned"))) {
    const note = document.createElement("p");
    note.className = "orphaned notice";
    note.textContent = "This has changed elsewhere. It stays here because of what you typed.";
    form.prepend(note);
  }
}
