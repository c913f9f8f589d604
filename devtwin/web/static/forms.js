// Sends forms without leaving the page, so that a refusal never costs what was typed.

import { refresh } from "./live.js";

const NOTICE_MS = 4000;
const FILTER_MS = 200;
const LABELS = { body: "description" };

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function toast(className, ...children) {
  const shown = element("div", `toast ${className}`, ...children);
  shown.onclick = () => getSelection().isCollapsed && shown.remove();
  document.getElementById("toasts").replaceChildren(shown);
  // A failure stays until it is clicked, as it may name a command to copy.
  if (!className) setTimeout(() => shown.remove(), Math.max(NOTICE_MS, 70 * shown.textContent.length));
}

function isTyped(form) {
  return [...form.elements].some((field) => {
    if (field.options) return [...field.options].some((o) => o.selected !== o.defaultSelected);
    return field.type === "checkbox" ? field.checked !== field.defaultChecked
      : "defaultValue" in field && field.value !== field.defaultValue;
  });
}

async function post(form, submitter) {
  try {
    const body = new URLSearchParams(new FormData(form, submitter));
    const response = await fetch(form.action, { method: "POST", body });
    const isJson = response.headers.get("content-type").includes("json");
    return { ok: response.ok, ...(isJson ? await response.json() : { message: await response.text() }) };
  } catch {
    return { message: "The server does not answer, so this may not have been saved." };
  }
}

function explanation({ message, remedy }) {
  const advice = remedy ? [element("p", "", "In a terminal: ", element("code", "", remedy))] : [];
  return [element("p", "", message), ...advice];
}

/** Shows what stands there now, and offers to write all the same. */
function showProblem(form, submitter, answer) {
  const problem = element("div", "problem", ...explanation(answer));
  problem.role = "alert";
  for (const [name, text] of Object.entries(answer.shown ?? {})) {
    problem.append(element("p", "eyebrow", `Their ${LABELS[name] ?? name}`), element("pre", "", text || "(empty)"));
  }
  const seen = Object.entries(answer.now ?? {});
  if (seen.length) {
    const insist = Object.assign(element("button", "small", "Save mine anyway"), { type: "button" });
    insist.onclick = () => {
      for (const [name, text] of seen) form.elements[`seen_${name}`].value = text;
      form.requestSubmit(submitter);
    };
    problem.append(insist);
  }
  form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

async function send(form, submitter) {
  form.querySelector(".problem")?.remove();
  form.ariaBusy = "true";
  const texts = [...form.querySelectorAll("input, textarea")];
  for (const field of texts) field.readOnly = true;
  const answer = await post(form, submitter);
  for (const field of texts) field.readOnly = false;
  form.closest("details")?.removeAttribute("open");
  if (answer.ok) delete form.dataset.typed;
  if (answer.location) {
    sessionStorage.setItem("notice", answer.notice);
    return location.assign(document.body.dataset.root + answer.location);
  }
  if (answer.ok) {
    form.reset();
    toast("", answer.notice);
  } else if (form.matches("[data-typed], .sheet")) {
    form.dataset.typed = "";
    showProblem(form, submitter, answer);
  } else {
    toast("failure", ...explanation(answer));
  }
  await refresh().catch(() => {});
  form.ariaBusy = null;
}

async function filter(form) {
  const given = [...new FormData(form)].filter(([, value]) => value);
  const address = form.action + (given.length ? `?${new URLSearchParams(given)}` : "");
  history.replaceState(null, "", address);
  await refresh(address);
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.matches("[data-filters]")) {
    event.preventDefault();
    filter(form);
  } else if (form.method === "post") {
    event.preventDefault();
    const question = submitter?.dataset.confirm;
    if (!form.ariaBusy && (!question || confirm(question))) send(form, submitter);
  }
});

let filtering;
document.addEventListener("input", ({ target: { form } }) => {
  if (form?.matches("[data-filters]")) {
    clearTimeout(filtering);
    filtering = setTimeout(filter, FILTER_MS, form);
  } else if (form?.method === "post") {
    form.toggleAttribute("data-typed", isTyped(form));
  }
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector("form[data-typed]")) event.preventDefault();
});

// The browser's Back may bring back a form as it was while it was being sent.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

if (sessionStorage.getItem("notice")) toast("", sessionStorage.getItem("notice"));
sessionStorage.removeItem("notice");
