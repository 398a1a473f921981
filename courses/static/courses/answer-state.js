// An exercise's form against its last submission: the draft, and whether the verdict belongs to what the form shows.

import { readDraft, writeDraft } from "./drafts.js";

/** By exercise: the serialized answer that the displayed verdict belongs to. */
export const submittedAnswers = new WeakMap();
/** By exercise: the submit request that the server has not yet answered. */
export const pendingRequests = new WeakMap();

const isChoice = (field) => field.type === "radio" || field.type === "checkbox";
const getInputs = (container) => [...container.querySelectorAll('form [name]:not([name="csrfmiddlewaretoken"])')];
const toEntries = (fields) => fields.filter((field) => !isChoice(field) || field.checked).map((field) => [field.name, field.value]);

/** Code in a language that is not selected is no part of the answer. */
export function serializeAnswer(container) {
  const isSelected = ({ dataset, form, name }) => !dataset.editor || form.elements[name.replace(/\w+$/, "language")].value === dataset.editor;
  return JSON.stringify(toEntries(getInputs(container).filter(isSelected)));
}

const isUnsent = (container) => serializeAnswer(container) !== submittedAnswers.get(container);

export function updateUnsentState(container) {
  container.classList.toggle("has-unsent", Boolean(container.dataset.latest) && isUnsent(container));
}

/** The entries that the learner has changed and not submitted. Untouched starter code is left out. */
export function getUnsentFields(container) {
  if (!isUnsent(container)) return [];
  const entries = toEntries(getInputs(container).filter((field) => field.value !== (field.dataset.starter ?? "")));
  return entries.some(([name]) => !name.endsWith(".language")) ? entries : [];
}

export function setFields(container, entries) {
  for (const field of getInputs(container)) {
    const values = entries.filter(([name]) => name === field.name).map(([, value]) => value);
    if (isChoice(field)) field.checked = values.includes(field.value);
    else if (values.length && field.value !== values[0]) {
      field.value = values[0];
      field.dispatchEvent(new Event("input"));
    }
  }
}

export function saveDraft(container) {
  if (!container.dataset.draftKey) return;
  updateUnsentState(container);
  const sentAs = isUnsent(container) ? null : container.dataset.latest;
  const pendingRequest = pendingRequests.get(container);
  const token = sentAs ? undefined : container.dataset.token;
  writeDraft(container.dataset.draftKey, { fields: toEntries(getInputs(container)), token, sentAs, pendingRequest });
}

export function restoreDraft(container) {
  submittedAnswers.set(container, serializeAnswer(container));
  const draft = readDraft(container.dataset.draftKey);
  if (draft?.pendingRequest) pendingRequests.set(container, draft.pendingRequest);
  // A newer answer, sent from another device, is already in the form.
  if (!draft || (draft.sentAs && draft.sentAs !== container.dataset.latest)) return;
  if (draft.token) container.dataset.token = draft.token;
  setFields(container, draft.fields);
  // The server may render a submitted answer in normalised form.
  if (draft.sentAs) submittedAnswers.set(container, serializeAnswer(container));
  updateUnsentState(container);
}
