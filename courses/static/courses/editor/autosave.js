// Saves each form[data-autosave] to the draft as it changes. courses/authoring/editing/responses.py is the server's part.

import { getCsrfToken } from "../forms.js";

const DEBOUNCE_MS = 600;
const RETRY_DELAY_MS = 3000;
const status = document.querySelector("[data-save-status]");
const errorNotice = document.querySelector("[data-save-error]");
const overwriteButton = errorNotice.querySelector("[data-overwrite]");
const unsavedForms = new Set();
let timer;
let activeSave = null;

export function showError(message, overwrite = null) {
  errorNotice.hidden = !message;
  errorNotice.firstElementChild.textContent = message;
  overwriteButton.hidden = !overwrite;
  overwriteButton.onclick = overwrite;
}

export async function postForm(url, body) {
  // With the token in the header, the request bypasses the idempotency middleware.
  body.delete("csrfmiddlewaretoken");
  const headers = { Accept: "application/json", "X-CSRFToken": getCsrfToken() };
  // An expired session redirects to the sign-in page, whose JSON response would pass for success.
  const response = await fetch(url, { method: "POST", body, headers, redirect: "error" });
  return { ok: response.ok, result: await response.json() };
}

async function saveForm(form) {
  unsavedForms.delete(form);
  let response;
  try {
    response = await postForm(form.getAttribute("action") ?? location.href, new FormData(form));
  } catch {
    unsavedForms.add(form);
    status.textContent = status.dataset.offline;
    clearTimeout(timer);
    timer = setTimeout(flushChanges, RETRY_DELAY_MS);
    return false;
  }
  const { ok, result } = response;
  const seen = form.elements.seen ?? {};
  if (!ok) {
    unsavedForms.add(form);
    status.textContent = "";
    const overwrite = () => {
      seen.value = result.seen;
      flushChanges();
    };
    showError(result.error, result.seen && overwrite);
    return false;
  }
  seen.value = result.seen;
  showError("");
  const detail = { ...result, isOutdated: unsavedForms.has(form) };
  form.dispatchEvent(new CustomEvent("draft:saved", { bubbles: true, detail }));
  return true;
}

async function saveForms() {
  // A form that changes during its request is added to the set again, and so is visited again.
  for (const form of unsavedForms) if (!(await saveForm(form))) return false;
  return true;
}

// Resolves to whether everything is saved.
export function flushChanges() {
  clearTimeout(timer);
  activeSave ??= saveForms().finally(() => (activeSave = null));
  return activeSave;
}

export function scheduleSave(form) {
  unsavedForms.add(form);
  status.textContent = status.dataset.saving;
  clearTimeout(timer);
  timer = setTimeout(flushChanges, Number(form.dataset.autosave) || DEBOUNCE_MS);
}

export const hasUnsavedChanges = () => unsavedForms.size > 0 || activeSave !== null;

document.addEventListener("input", ({ target }) => {
  if (target.name && target.type !== "file" && target.form?.matches("[data-autosave]")) scheduleSave(target.form);
});

document.addEventListener("draft:saved", () => {
  if (!unsavedForms.size) status.textContent = status.dataset.saved;
  document.querySelector("[data-draft-actions]").hidden = false;
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([target], [download])");
  if (!link || !hasUnsavedChanges() || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  await flushChanges();
  location.href = link.href;
});

document.addEventListener(
  "submit",
  async (event) => {
    const { target: form, submitter } = event;
    if (!hasUnsavedChanges()) return;
    event.preventDefault();
    event.stopPropagation();
    // A form ignores requestSubmit() while its submit event is being dispatched.
    if (await flushChanges()) setTimeout(() => form.requestSubmit(submitter));
  },
  true,
);

addEventListener("beforeunload", (event) => {
  if (hasUnsavedChanges()) event.preventDefault();
});
