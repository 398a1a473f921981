// Saves one exercise of an exam as it is edited. courses/assessment/exams/autosave.py decides which save is newer.

import { setFields } from "./answer-state.js";
import { deleteDraft, readDraft, writeDraft } from "./drafts.js";
import { bar, getRemainingMilliseconds, syncClock } from "./exam-clock.js";
import { createWarning, sendHttpRequest, serializeForm, settings } from "./requests.js";

const DEBOUNCE_MILLISECONDS = 1000;
const MAX_DELAY_MILLISECONDS = 5000;
// This close to the deadline, every change is sent at once.
const FINAL_MILLISECONDS = 10_000;
const RETRY_MILLISECONDS = 2000;
const REQUEST_TIMEOUT_MILLISECONDS = 15_000;
const messages = bar.dataset;

/** Looking at the other language's untouched starter code must not replace the learner's answer with it. */
function serializeAnswers(form) {
  const body = serializeForm(form);
  body.delete("csrfmiddlewaretoken");
  const edited = [...form.querySelectorAll("textarea[data-editor]")].filter(({ value, dataset }) => value.trim() && value.trim() !== dataset.starter?.trim());
  for (const [name, editors] of Map.groupBy(edited, (editor) => editor.name.replace(/\w+$/, "language"))) {
    if (editors.length === 1) body.set(name, editors[0].dataset.editor);
  }
  return body.toString();
}

const createButton = (textContent, onclick) => Object.assign(document.createElement("button"), { type: "button", textContent, onclick });

export class Autosaver {
  error = "";
  #container;
  #onChange;
  #savedBody;
  #writer = String(crypto.getRandomValues(new Uint32Array(1))[0] + 1);
  #previousWriter = null;
  #baseRevision;
  #revision;
  #hasConflict = false;
  #timer;
  #firstChangeAt = null;
  #queue = Promise.resolve();

  constructor(container, onChange) {
    this.#container = container;
    this.#onChange = onChange;
    this.#baseRevision = this.#revision = Number(container.dataset.revision);
    this.#savedBody = this.#serialize();
    container.addEventListener("input", () => this.#scheduleSave());
    container.addEventListener("submit", () => this.save());
  }

  get isDirty() {
    return this.#serialize() !== this.#savedBody;
  }

  /** Resends a change that the last page could not save, with that page's base, so that a newer answer is detected. */
  restoreUnsaved() {
    const draft = readDraft(this.#container.dataset.saveUrl);
    if (draft) setFields(this.#container, [...new URLSearchParams(draft.body)]);
    if (!this.isDirty) return this.#updateState();
    this.#baseRevision = draft.baseRevision;
    this.#previousWriter = draft.writer;
    this.save();
  }

  /** Resolves when the current content has been sent. Requests go one at a time. */
  save() {
    clearTimeout(this.#timer);
    this.#firstChangeAt = null;
    return (this.#queue = this.#queue.then(() => this.#send()));
  }

  #serialize() {
    return serializeAnswers(this.#container.querySelector("form"));
  }

  #scheduleSave() {
    this.#updateState();
    this.#firstChangeAt ??= performance.now();
    const untilMaxDelay = this.#firstChangeAt + MAX_DELAY_MILLISECONDS - performance.now();
    const delay = Math.min(DEBOUNCE_MILLISECONDS, untilMaxDelay, getRemainingMilliseconds() - FINAL_MILLISECONDS);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), Math.max(0, delay));
  }

  async #send() {
    if (this.#hasConflict) return;
    if (!this.isDirty) return this.#setError("");
    const body = this.#serialize();
    const revision = ++this.#revision;
    const query = new URLSearchParams({ writer: this.#writer, base: this.#baseRevision, revision });
    const sentAt = performance.now();
    // Until the response arrives, the server may hold either body.
    this.#savedBody = null;
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MILLISECONDS);
    const response = await sendHttpRequest(`${this.#container.dataset.saveUrl}?${query}`, new URLSearchParams(body), signal).catch(() => null);
    const result = await response?.json().catch(() => null);
    if (!result) {
      this.#timer = setTimeout(() => this.save(), RETRY_MILLISECONDS * (1 + Math.random()));
      return this.#setError(response?.type === "opaqueredirect" || response?.status === 403 ? messages.signedOut : settings.offline);
    }
    // The stored revision is an earlier state of the restored change: its response was lost, or it raced with the reload.
    const isOwnConflict = response.status === 409 && result.writer === this.#previousWriter;
    this.#previousWriter = null;
    if (isOwnConflict) return void this.#overwrite(result.revision);
    if (response.ok) [this.#savedBody, this.#baseRevision] = [body, revision];
    this.#setError(result.error ?? "");
    if (response.status === 409) this.#showConflict(result.revision);
    if ("remaining" in result) syncClock(result.remaining, sentAt);
  }

  #overwrite(storedRevision) {
    this.#hasConflict = false;
    this.#baseRevision = storedRevision;
    this.#revision = Math.max(this.#revision, storedRevision);
    this.save();
  }

  #showConflict(storedRevision) {
    this.#hasConflict = true;
    const keepAnswer = () => this.#overwrite(storedRevision);
    const discardAnswer = () => {
      this.#savedBody = this.#serialize();
      this.#updateState();
      location.reload();
    };
    this.#container.querySelector("[data-save-error]").append(createButton(messages.keep, keepAnswer), createButton(messages.discard, discardAnswer));
  }

  #setError(error) {
    const region = this.#container.querySelector("[data-save-error]");
    if (region.textContent !== error) region.replaceChildren(...(error ? [createWarning(error)] : []));
    this.error = error;
    this.#updateState();
  }

  #updateState() {
    const { isDirty } = this;
    const key = this.#container.dataset.saveUrl;
    if (isDirty) writeDraft(key, { body: this.#serialize(), writer: this.#writer, baseRevision: this.#baseRevision });
    else deleteDraft(key);
    const status = isDirty ? messages.saving : this.#baseRevision ? messages.saved : "";
    this.#container.querySelector("[data-save-status]").textContent = this.error ? "" : status;
    this.#onChange();
  }
}
