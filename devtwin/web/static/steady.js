// Nothing moves under the pointer or the focus, so a click lands on what it was aimed at.

const CONTROL = "button, a, input, textarea, select, summary, form, .item";
const LISTED = ".card, .row, .event";
// Longer than a double click, and than it takes to notice that something has moved.
const REACTION_MS = 600;
const SAME_SPOT_PX = 8;

const main = document.getElementById("main");
let usedKeysLast = false;
let pointerY = 0;
let pressed = null;

const underPointer = () => [...main.querySelectorAll(":hover")].at(-1);
const top = (element) => element.getBoundingClientRect().top;

export const isAimedAt = (element) => element.matches(":hover, :focus-within");

/** The list in which the card or row that is aimed at would change its place, if there is one. */
export function disturbedList(fresh) {
  const entry = (main.querySelector(".menu[open]") ?? underPointer())?.closest(LISTED);
  const list = entry?.closest("[data-list]");
  if (!list) return null;
  const placeOf = (each) => each && `${each.parentNode.id} ${[...each.parentNode.children].indexOf(each)}`;
  return placeOf(entry) === placeOf(fresh.getElementById(entry.id)) ? null : list;
}

/** What has to stay where it is, the best choice first. */
function anchors() {
  const hovered = underPointer();
  const cards = hovered?.closest("#groups") ? [...main.querySelectorAll(".item")] : [];
  const nearest = cards.find((card) => card.getBoundingClientRect().bottom > pointerY);
  const aimed = [hovered?.closest(CONTROL), hovered?.closest("form"), nearest];
  const focused = main.contains(document.activeElement) ? [document.activeElement] : [];
  return (usedKeysLast ? [...focused, ...aimed] : [...aimed, ...focused]).filter(
    (each) => each && !each.closest("[data-list], #inbox #side") && top(each) > -each.offsetHeight && top(each) < innerHeight,
  );
}

/** Makes a change to the page, and scrolls by as much as that moved what is aimed at. */
export function keepingStill(change) {
  const forms = () => [...main.querySelectorAll(".item form")];
  const before = new Map([...anchors(), ...forms()].map((each) => [each, top(each)]));
  const candidates = anchors();
  change();
  main.style.marginTop = document.body.style.minHeight = "";
  const anchor = candidates.find((each) => each.isConnected && each.checkVisibility());
  if (anchor) {
    // Where the page cannot scroll that far, it gets room to.
    const wanted = top(anchor) + scrollY - before.get(anchor);
    if (wanted < 0) main.style.marginTop = `${-wanted}px`;
    document.body.style.minHeight = `${Math.max(wanted, 0) + innerHeight}px`;
    scrollTo(scrollX, wanted);
  }
  // A finger, or a pointer on its way, gives no warning. So what has moved takes no click at once.
  for (const form of forms().filter((each) => !(Math.abs(top(each) - before.get(each)) < 2))) {
    form.animate({ pointerEvents: ["none", "none"] }, REACTION_MS);
  }
}

addEventListener("keydown", () => { [usedKeysLast, pressed] = [true, null]; }, true);
addEventListener("pointermove", (event) => { [usedKeysLast, pointerY] = [false, event.clientY]; }, true);

// The second click of a double click must not reach whatever the first one brought there.
addEventListener("click", (event) => {
  if (!event.detail) return;
  const { clientX: x, clientY: y, timeStamp: time } = event;
  if (pressed && time - pressed.time < REACTION_MS && Math.hypot(x - pressed.x, y - pressed.y) < SAME_SPOT_PX) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    pressed = event.target.closest("button") ? { x, y, time } : null;
  }
}, true);
