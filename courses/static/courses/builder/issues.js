// Shows the errors and warnings of a task above its result, and at the fields that they concern.

import { createElement } from "./dom.js";
import { formatMessage, messages } from "./settings.js";
import { getValue } from "./store.js";

const container = document.querySelector("[data-issues]");
let issues = [];

export const getFieldId = (path) => `field-${path.map((step) => encodeURIComponent(step)).join("/")}`;

function findField(path) {
  for (let length = path.length; length > 2; length--) {
    const field = document.querySelector(`[data-field="${CSS.escape(getFieldId(path.slice(0, length)))}"]`);
    if (field) return field;
  }
  return null;
}

function formatIssue({ path, message, tone }) {
  if (getValue(path) === "" && tone === "bad") return messages.required;
  const isLineOfText = typeof path.at(-1) === "number" && typeof getValue(path.slice(0, -1)) === "string";
  return isLineOfText ? `${formatMessage("line", path.at(-1) + 1)} ${message}` : message;
}

/** Call it after the form is rendered again. */
export function markInvalidFields() {
  document.querySelectorAll(".field-issue").forEach((element) => element.remove());
  for (const issue of issues) findField(issue.path)?.append(createElement("p", { class: `field-issue ${issue.tone}` }, formatIssue(issue)));
}

export function showIssues({ errors = [], warnings = [] }) {
  issues = [...errors.map((issue) => ({ ...issue, tone: "bad" })), ...warnings.map((issue) => ({ ...issue, tone: "warn" }))];
  const notices = [...new Map(issues.map((issue) => [formatIssue(issue), issue.tone]))].map(([text, tone]) => createElement("p", { class: `notice ${tone}` }, text));
  // A screen reader would announce an unchanged message after every key.
  if (notices.map((notice) => notice.textContent).join("") !== container.textContent) container.replaceChildren(...notices);
  markInvalidFields();
}
