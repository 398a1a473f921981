// Exercises and code samples: Submit, Run, the answer preview, variants, and the choice of language.

import { getUnsentFields, restoreDraft, saveDraft, setFields, updateUnsentState } from "./answer-state.js";
import { watchCutoffs } from "./deadlines.js";
import { withStorage } from "./drafts.js";
import {
  UNAVAILABLE_STATUSES, createWarning, fetchAndRender, pollUntilDone, sendHttpRequest, serializeForm, settings, showError,
  trackLatestRequest, updateSubmitButton,
} from "./requests.js";
import { resumeSubmission, submitAnswer, waitUntilSent } from "./submitting.js";

const PREVIEW_DELAY_MILLISECONDS = 250;
const getContainer = (element) => element.closest("[data-draft-key]");
const previewTimers = new WeakMap();
const busyButtons = new WeakSet();

async function runWhileDisabled(button, action) {
  if (busyButtons.has(button)) return;
  busyButtons.add(button);
  button.setAttribute("aria-disabled", "true");
  try {
    await action();
  } finally {
    busyButtons.delete(button);
    button.removeAttribute("aria-disabled");
  }
}

async function runCode(container, button) {
  const body = serializeForm(button.form);
  if (container.dataset.part) body.set("part", container.dataset.part);
  await pollUntilDone(container, await fetchAndRender(container, button.dataset.run, body));
}

async function showPreviews(container) {
  const form = container.querySelector("form");
  const isCurrent = trackLatestRequest(form);
  const { url, query } = container.dataset;
  const response = await sendHttpRequest(`${url}reading/${query}`, serializeForm(form)).catch(() => null);
  const previews = response?.ok ? await response.json() : {};
  if (!isCurrent()) return;
  for (const part of container.querySelectorAll("[data-preview]")) {
    const { read_as: readAs, problem } = previews[part.dataset.preview] ?? {};
    const output = part.querySelector(".answer-preview");
    const text = readAs ? `${settings.readAs} ${readAs}` : (problem ?? "");
    if (output.textContent !== text) output.textContent = text;
    output.classList.toggle("has-problem", Boolean(problem));
  }
}

async function loadNextVariant(container) {
  // Exercises of one group share their data, so they change variant together.
  const group = [...document.querySelectorAll("[data-group]")].filter((member) => member.dataset.group === container.dataset.group);
  await Promise.all(group.map(waitUntilSent));
  const { url, query } = container.dataset;
  const variantResponse = await sendHttpRequest(`${url}another/${query}`, new URLSearchParams()).catch(() => null);
  if (!variantResponse?.ok) return showError(container, settings.failed);
  for (const member of group) {
    const template = document.createElement("template");
    template.innerHTML = await sendHttpRequest(member.dataset.url).then((response) => response.text()).catch(() => "");
    const replacement = template.content.querySelector(".exercise");
    if (!replacement) {
      showError(member, settings.failed);
      continue;
    }
    replacement.querySelector("header > div").replaceWith(member.querySelector("header > div"));
    member.replaceWith(replacement);
    htmx.process(replacement);
    initializeContainer(replacement);
    const unsentFields = getUnsentFields(member);
    if (unsentFields.length) {
      setFields(replacement, unsentFields);
      saveDraft(replacement);
      showError(replacement, settings.carriedOver);
    }
    if (member === container) document.getElementById(`${replacement.id}-title`).focus();
  }
  document.dispatchEvent(new Event("fitmark:changed"));
}

/** Shows an error from loading a hint, a solution or earlier answers, separately from submission errors. */
function showHelpError(trigger, message) {
  const help = trigger.closest(".exercise-help");
  if (!help) return;
  help.append(Object.assign(createWarning(message), { role: "alert" }));
  if (!trigger.matches("details")) return;
  // The htmx trigger fires once, so replace the element with a closed clone to allow a retry.
  trigger.open = false;
  const replacement = trigger.cloneNode(true);
  trigger.replaceWith(replacement);
  htmx.process(replacement);
  replacement.querySelector("summary").focus();
}

function showLanguage(root, language) {
  for (const radio of root.querySelectorAll("input[data-code-language]")) {
    if (radio.value === language) radio.checked = true;
  }
}

function chooseLanguage(radio) {
  // Editors above this one change height, so scroll to keep its position in the viewport.
  const top = radio.getBoundingClientRect().top;
  showLanguage(document, radio.value);
  document.querySelectorAll("[data-draft-key]").forEach(updateUnsentState);
  scrollBy(0, radio.getBoundingClientRect().top - top);
  settings.codeLanguage = radio.value;
  withStorage((storage) => storage.setItem("fitmark-code-language", radio.value));
  if (settings.codeLanguageUrl) sendHttpRequest(settings.codeLanguageUrl, new URLSearchParams({ language: radio.value })).catch(() => null);
}

function initializeContainer(container) {
  if (!container.dataset.latest) showLanguage(container, settings.codeLanguage);
  restoreDraft(container);
  if (container.matches(".sample")) showLanguage(container, settings.codeLanguage);
  resumeSubmission(container);
}

document.addEventListener("submit", (event) => {
  const container = getContainer(event.target);
  if (!container) return;
  event.preventDefault();
  if (container.querySelector("[data-submit]")) submitAnswer(container, event.submitter?.name === "confirm-late");
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-run], [data-another]");
  if (button) runWhileDisabled(button, () => (button.dataset.run ? runCode : loadNextVariant)(getContainer(button), button));
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("input[data-code-language]")) chooseLanguage(target);
  const container = getContainer(target);
  if (!container) return;
  delete container.dataset.token;
  updateSubmitButton(container);
  if (target.matches("textarea[data-editor]")) container.dataset.part = target.closest("[data-part]")?.dataset.part ?? "";
  saveDraft(container);
  if (target.closest("[data-preview]")) {
    clearTimeout(previewTimers.get(container));
    previewTimers.set(container, setTimeout(showPreviews, PREVIEW_DELAY_MILLISECONDS, container));
  }
});

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  target.closest(".exercise-help")?.querySelectorAll(':scope > [role="alert"]').forEach((notice) => notice.remove());
});
document.addEventListener("htmx:sendError", ({ target }) => showHelpError(target, settings.unreachable));
document.addEventListener("htmx:responseError", ({ target, detail }) => {
  showHelpError(target, UNAVAILABLE_STATUSES.includes(detail.xhr.status) ? settings.unreachable : settings.failed);
});

settings.codeLanguage ??= withStorage((storage) => storage.getItem("fitmark-code-language")) ?? "python";
document.querySelectorAll("[data-draft-key]").forEach(initializeContainer);
watchCutoffs();
