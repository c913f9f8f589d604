// Sends forms without leaving the page, so that a refusal never costs what was typed.

import { button, element, root, settle } from "./dom.js";
import { refresh } from "./live.js";

const NOTICE_MS = 4000;
const UNDO_MS = 12_000;
const FILTER_MS = 200;
const LABELS = { body: "description" };

/** The fields that were typed in, even if they were then put back as they were. */
const touched = new WeakSet();
/** Of each form whose reply was lost: the token by which the server knows it again. */
const tokens = new WeakMap();
let latestUndo = null;
let sending = Promise.resolve();

/** Resolves once the form being sent, if any, is answered and the page shows its effect. */
export const whenSent = () => sending;

export const undoLatest = () => latestUndo?.isConnected && latestUndo.click();

function toast(className, children, ms = 0) {
  const shown = element("div", `toast ${className}`, ...children);
  shown.onclick = ({ target }) => target.closest("button, a") || (getSelection().isCollapsed && shown.remove());
  document.getElementById("toasts").replaceChildren(shown);
  const fade = () => (shown.matches(":hover, :focus-within") ? setTimeout(fade, NOTICE_MS) : shown.remove());
  // A failure stays until it is clicked, as it may name a command to copy.
  if (ms) setTimeout(fade, Math.max(ms, 70 * shown.textContent.length));
}

function outcome({ notice, undo }) {
  if (undo) latestUndo = offered(undo);
  return [element("span", "", notice), ...(undo ? [latestUndo] : [])];
}

const announce = (answer) => toast("", outcome(answer), answer.undo ? UNDO_MS : NOTICE_MS);

/** A link, or a button that makes one write. */
function offered({ label, path, fields, afterwards }) {
  if (!fields) return Object.assign(element("a", "button small", label), { href: root + path });
  const made = button(label, async () => {
    if (made.ariaBusy) return;
    made.ariaBusy = "true";
    const answer = await post(made, root + path, new URLSearchParams(fields));
    made.ariaBusy = null;
    if (!answer.ok) return toast("failure", explanation(answer));
    if (answer.location) return leave(made.form, answer);
    const place = made.closest(".item") ?? made;
    made.closest(".problem")?.remove();
    announce(answer);
    await refresh(place).catch(() => {});
    afterwards?.();
  });
  return made;
}

/** Goes to the page of what was written, and says there what was done. */
function leave(form, answer) {
  form.ariaBusy = "true";
  delete form.dataset.typed;
  sessionStorage.setItem("answer", JSON.stringify(answer));
  location.assign(root + answer.location);
}

/** Where the token of a new task, record or comment is kept, so that a reload or another tab finds it. */
async function storageKey(sender, address, body) {
  if (!sender.matches("[data-creates]")) return null;
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`${address}?${body}`));
  return new Uint32Array(hash).join("-");
}

async function post(sender, address, body) {
  const key = await storageKey(sender, address, body);
  if (!tokens.has(sender)) tokens.set(sender, (key && localStorage.getItem(key)) ?? crypto.randomUUID());
  if (key) localStorage.setItem(key, tokens.get(sender));
  body.set("token", tokens.get(sender));
  try {
    const response = await fetch(address, { method: "POST", body });
    const isJson = response.headers.get("content-type").includes("json");
    const answer = isJson ? await response.json() : { message: await response.text() };
    for (const [name, token] of Object.entries(localStorage)) if (token === tokens.get(sender)) localStorage.removeItem(name);
    tokens.delete(sender);
    return { ok: response.ok, ...answer };
  } catch {
    return { message: "The server did not answer, so this may not have been saved. Sending it again is safe." };
  }
}

function explanation({ message, remedy, offer, preview }) {
  const advice = offer ? [offered(offer)] : remedy ? [element("p", "", "In a terminal: ", element("code", "", remedy))] : [];
  return [element("p", "", message), ...(preview ? [element("pre", "", preview)] : []), ...advice];
}

/** Shows what stands there now, and offers to write all the same. */
function showProblem(form, submitter, answer) {
  const problem = Object.assign(element("div", "problem", ...explanation(answer)), { role: "alert" });
  for (const [name, text] of Object.entries(answer.shown ?? {})) {
    problem.append(element("p", "eyebrow", `Their ${LABELS[name] ?? name}`), element("pre", "", text || "(empty)"));
  }
  const clashes = Object.entries(answer.now ?? {});
  const resend = (keepTheirs) => () => {
    for (const [name, text] of clashes) {
      form.elements[`seen_${name}`].value = text;
      if (keepTheirs) form.elements[name].value = text;
    }
    form.requestSubmit(submitter);
  };
  const choices = clashes.length ? [button("Save mine anyway", resend(false))] : [];
  if (clashes.length && clashes.every(([name]) => form.elements[name])) choices.push(button("Keep theirs", resend(true)));
  if (choices.length) problem.append(element("p", "actions", ...choices));
  form.querySelector(".outdated")?.remove();
  form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

/** A field that the person left alone is not sent, so whatever others wrote there stays. */
function contents(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  for (const field of form.querySelectorAll("input, textarea, select")) {
    const seen = `seen_${field.name}`;
    if (body.has(seen) && !touched.has(field)) [field.name, seen].forEach((name) => body.delete(name));
  }
  return body;
}

function clear(form) {
  form.reset();
  delete form.dataset.typed;
  form.querySelector(".outdated")?.remove();
  for (const field of form.elements) touched.delete(field);
}

/** Returns what puts the form's text back, so that an Undo to mend a typo does not cost the rest. */
function retyping({ id, elements }) {
  const typed = [...elements].filter((field) => touched.has(field) && /^text/.test(field.type)).map(({ name, value }) => [name, value]);
  return () => {
    for (const [name, value] of typed) {
      const field = document.getElementById(id)?.elements[name];
      if (field && !field.value) Object.assign(field, { value }).dispatchEvent(new Event("input", { bubbles: true }));
    }
  };
}

async function send(form, submitter) {
  const body = contents(form, submitter);
  if (form.querySelector(".problem:focus-within")) (submitter ?? form.querySelector("button")).focus();
  form.querySelector(".problem")?.remove();
  form.ariaBusy = "true";
  const texts = [...form.querySelectorAll("input, textarea")];
  for (const field of texts) field.readOnly = true;
  const answer = await post(form, form.action, body);
  for (const field of texts) field.readOnly = false;
  const menu = form.closest(".menu[open]");
  menu?.querySelector("summary").focus();
  menu?.removeAttribute("open");
  if (answer.location) return leave(form, answer);
  if (answer.undo) answer.undo.afterwards = retyping(form);
  const card = answer.ok && form.closest(".item");
  if (card) settle(card, ...outcome(answer));
  if (answer.ok) document.querySelector(".toast")?.remove();
  if (answer.ok) {
    clear(form);
  } else if (form.matches("[data-typed], .sheet")) {
    form.dataset.typed = "";
    showProblem(form, submitter, answer);
    // No refresh changes this form, so it need not wait for one to be sent again.
    form.ariaBusy = null;
    return;
  } else {
    toast("failure", explanation(answer));
  }
  if (answer.ok && !card) announce(answer);
  // What a sync brings was written by others.
  await refresh(form.matches("#sync") ? null : form).catch(() => {});
  // A card that still waits for something has no room for the outcome.
  if (card && !card.matches(".settled")) announce(answer);
  form.ariaBusy = null;
}

function isTyped(form) {
  return [...form.elements].some((field) => {
    if (field.options) return [...field.options].some((o) => o.selected !== o.defaultSelected);
    return field.type === "checkbox" ? field.checked !== field.defaultChecked
      : "defaultValue" in field && field.value !== field.defaultValue;
  });
}

async function filter(form) {
  const given = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", form.action + (given.length ? `?${new URLSearchParams(given)}` : ""));
  await refresh(form);
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.matches("[data-filters]")) {
    event.preventDefault();
    filter(form);
  } else if (form.method === "post") {
    event.preventDefault();
    if (!form.ariaBusy) sending = send(form, submitter);
  }
});

let filtering;
document.addEventListener("input", ({ target: field, target: { form } }) => {
  if (form?.matches("[data-filters]")) {
    clearTimeout(filtering);
    filtering = setTimeout(filter, FILTER_MS, form);
  } else if (form?.method === "post") {
    touched.add(field);
    form.toggleAttribute("data-typed", isTyped(form));
  }
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector("form[data-typed]")) event.preventDefault();
});

// The browser's Back may bring back a form as it was when it was sent.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && document.querySelector("form[aria-busy]")) location.reload();
});

if (sessionStorage.getItem("answer")) announce(JSON.parse(sessionStorage.getItem("answer")));
sessionStorage.removeItem("answer");
