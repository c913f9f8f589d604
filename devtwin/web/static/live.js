// Follows what other processes write.

import { root } from "./dom.js";
import { morph } from "./morph.js";
import { disturbedList, isAimedAt, keepingStill } from "./steady.js";

const POLL_MS = 700;
// Even with no write, "5 minutes ago" grows old and claims lapse.
const OLDEST_MS = 60_000;

const page = document.getElementById("page");
const waiting = document.getElementById("waiting");
let token = page.dataset.changeToken;
let fetchedAt = Date.now();
let latest = 0;
/** Refreshes under way that the person has caused. A poll must not overtake one, as more may wait on it. */
let awaited = 0;
/** Whether something that the last refresh had to leave alone can now follow. */
let canCatchUp = () => false;

const isBusy = () => awaited || document.querySelector(".dragged, form[aria-busy]:not(#sync)");

/** Whether a change there is another's doing. What the person does in a card reaches no other but its group's. */
function isNewsAt(place, source) {
  const [card, own] = [place.closest(".item"), source?.closest(".item")];
  if (!card) return !source;
  return card !== own && !(card.matches(".cause") && own?.matches(".grouped"));
}

/** Shows the page as it is now. `source` is the control that the person has used, if they have. */
export async function refresh(source = null) {
  const turn = ++latest;
  const card = source?.closest(".card") ?? document.activeElement.closest(".card");
  const headers = card ? { "Devtwin-Card": card.id.replace("card-", "") } : {};
  if (source) awaited++;
  const [response, html] = await fetch((page.dataset.address || location.pathname) + location.search, { headers })
    .then(async (reply) => [reply, await reply.text()])
    .finally(() => source && awaited--);
  const fresh = new DOMParser().parseFromString(html, "text/html");
  if (turn !== latest || (source ? document.querySelector(".dragged") : isBusy())) return false;
  if (!response.ok && response.status !== 404) return true;
  const list = !source && disturbedList(fresh);
  const held = [];
  const isNews = (each) => isNewsAt(each, source);
  const isHeld = (each) => (each === list || (each.matches("main form") && isAimedAt(each) && isNews(each))) && held.push(each);
  document.title = fresh.title;
  keepingFocus(() => keepingStill(() => morph(page, fresh.getElementById("page"), { isNews, isHeld })));
  const entry = list && list.querySelector(":is(.card, .row, .event):is(:hover, :has([open]))");
  canCatchUp = () => held.some((each) => (each === list ? !entry?.matches(":hover, :has([open])") : !isAimedAt(each)));
  waiting.hidden = !list;
  fetchedAt = Date.now();
  return true;
}

/** What had the focus may be moved, or made anew, or gone. Then the nearest control gets it. */
function keepingFocus(change) {
  const focused = document.activeElement;
  const around = [];
  for (let each = focused; page.contains(each); each = each.parentElement) around.push(each);
  change();
  if (document.activeElement !== document.body) return;
  const kept = around.map((each) => (each.isConnected ? each : document.getElementById(each.id))).find(Boolean);
  // The keys that were meant for a card that has left must not move its neighbour.
  if (kept?.matches(".column") && focused.closest(".card")) kept.tabIndex = -1;
  const controls = "[data-item], button, summary, a[href]";
  (kept?.tabIndex >= 0 || kept === focused || kept?.matches(".column[tabindex]") ? kept : kept?.querySelector(controls))?.focus({ preventScroll: true });
}

async function poll() {
  try {
    if (!document.hidden && !isBusy()) {
      const response = await fetch(`${root}/change-token`);
      const now = await response.text();
      document.getElementById("offline").hidden = response.status !== 403;
      const isDue = now !== token || canCatchUp() || Date.now() - fetchedAt > OLDEST_MS;
      if (response.ok && isDue && !isBusy() && (await refresh())) [token, fetchedAt] = [now, Date.now()];
    }
  } catch {
    document.getElementById("offline").hidden = false;
  }
  setTimeout(poll, POLL_MS);
}

waiting.onclick = () => refresh(waiting);
setTimeout(poll, POLL_MS);
