// The live preview of the exercise: stepping through its variants, and trying an answer.

import { createElement, preserveFocus } from "./dom.js";
import { showIssues } from "./issues.js";
import { formatMessage, messages, settings } from "./settings.js";
import { createScheduler, runTask } from "./tasks.js";

const ASSESSED_BASE = 1000;
const pane = document.querySelector("[data-preview-pane]");
const result = pane.querySelector("[data-result]");
const stepper = pane.querySelector("[data-stepper]");
const variantSelect = stepper.querySelector("select");
let shownHtml = "";

const runExerciseTask = (task, fields) => runTask(task, "exercises", settings.exercise, { variant: Number(variantSelect.value), ...fields });

function renderStepper(count) {
  stepper.hidden = !count;
  if (variantSelect.length === 2 * count + 1) return;
  const selected = variantSelect.value;
  const createOptions = (message, base) => Array.from({ length: count }, (_item, index) => new Option(formatMessage(message, index + 1), base + index + 1));
  variantSelect.replaceChildren(new Option(messages.originalData, 0), ...createOptions("practiceVariant", 0), ...createOptions("assessedVariant", ASSESSED_BASE));
  variantSelect.value = selected;
  variantSelect.selectedIndex = Math.max(variantSelect.selectedIndex, 0);
}

async function updatePreview() {
  const response = await runExerciseTask("preview");
  showIssues(response);
  // The last valid preview stays, dimmed, while the form is incomplete.
  result.inert = !response.html;
  if (!response.html) return;
  renderStepper(response.variant_count);
  result.querySelector("[data-verdict]")?.replaceChildren();
  if (response.html === shownHtml) return;
  const isSolutionOpen = result.querySelector('[data-name="solution"]')?.open ?? false;
  preserveFocus(() => (result.innerHTML = shownHtml = response.html));
  result.querySelector('[data-name="solution"]').open = isSolutionOpen;
  // A trial answer is typed: nothing is uploaded from the preview.
  for (const upload of result.querySelectorAll(".file-answer")) upload.inert = true;
  result.dispatchEvent(new Event("fitmark:changed", { bubbles: true }));
}

export const schedulePreview = createScheduler(updatePreview, pane);

variantSelect.addEventListener("change", () => schedulePreview());

stepper.addEventListener("click", ({ target }) => {
  if (!target.dataset.step) return;
  variantSelect.selectedIndex = (variantSelect.selectedIndex + Number(target.dataset.step) + variantSelect.length) % variantSelect.length;
  schedulePreview();
});

result.addEventListener("submit", async (event) => {
  event.preventDefault();
  const verdict = result.querySelector("[data-verdict]");
  if (verdict.querySelector(".is-pending")) return;
  verdict.replaceChildren(createElement("span", { class: "sign is-pending" }));
  const answer = new URLSearchParams([...new FormData(event.target)].filter(([, value]) => typeof value === "string")).toString();
  const response = await runExerciseTask(event.submitter?.value || "grade", { answer });
  verdict.innerHTML = response.html ?? "";
  if (response.errors) showIssues(response);
});
