// Follows what other processes write.

import { morph } from "./morph.js";

const POLL_MS = 700;
// Even with no write, "5 minutes ago" grows old and claims lapse.
const OLDEST_MS = 60_000;

const page = document.getElementById("page");
let pulse = page.dataset.pulse;
let fetchedAt = Date.now();
let latest = 0;

/** Shows the page at that address in place of this one. Says whether it could. */
export async function refresh(address = location.href) {
  const turn = ++latest;
  const response = await fetch(address);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || turn !== latest) return false;
  const focused = document.activeElement;
  morph(page, fresh.getElementById("page"));
  document.title = fresh.title;
  fetchedAt = Date.now();
  if (document.activeElement !== focused) {
    // It was moved, or as with a card in another column, made anew.
    (focused.isConnected ? focused : document.getElementById(focused.id))?.focus();
  }
  return true;
}

async function poll() {
  try {
    if (!document.hidden && !document.querySelector(".dragged")) {
      const response = await fetch(`${document.body.dataset.root}/pulse`);
      const now = await response.text();
      document.getElementById("offline").hidden = response.status !== 403;
      if (response.ok && (now !== pulse || Date.now() - fetchedAt > OLDEST_MS)) {
        await refresh();
        [pulse, fetchedAt] = [now, Date.now()];
      }
    }
  } catch {
    document.getElementById("offline").hidden = false;
  }
  setTimeout(poll, POLL_MS);
}

setTimeout(poll, POLL_MS);
