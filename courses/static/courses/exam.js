// The page of a running exam: autosave for each exercise, the overall save state, and finishing.

import { Autosaver } from "./exam-autosave.js";
import { bar } from "./exam-clock.js";

const containers = [...document.querySelectorAll("[data-save-url]")];
const savers = containers.map((container) => new Autosaver(container, updateSummary));
const hasUnsaved = () => savers.some((saver) => saver.isDirty);
const saveAll = () => Promise.all(savers.map((saver) => saver.save()));

function updateSummary() {
  const hasErrors = savers.some((saver) => saver.error);
  const { unsaved, saving, allSaved } = bar.dataset;
  bar.classList.toggle("has-errors", hasErrors);
  bar.querySelector("[data-summary]").textContent = hasErrors ? unsaved : hasUnsaved() ? saving : allSaved;
}

// Elsewhere a choice of language applies to every editor on the page. Here it would change other exercises' answers.
for (const container of containers) {
  container.addEventListener("input", (event) => event.target.matches("[data-code-language]") && event.stopPropagation());
}

document.getElementById("exam-finish").addEventListener("submit", async (event) => {
  event.preventDefault();
  await saveAll();
  const failed = containers.find((_, index) => savers[index].isDirty);
  if (failed) failed.querySelector("[data-save]").focus();
  else if (confirm(event.target.dataset.question)) event.target.submit();
});

// With an unsaved change the page stays, so that the learner sees which one, and it is saved if time is added.
bar.addEventListener("fitmark:exam-ended", () => saveAll().then(() => hasUnsaved() || location.reload()));
bar.addEventListener("fitmark:exam-reopened", saveAll);
document.addEventListener("visibilitychange", saveAll);
addEventListener("online", saveAll);
addEventListener("beforeunload", (event) => {
  if (!hasUnsaved()) return;
  saveAll();
  event.preventDefault();
});
savers.forEach((saver) => saver.restoreUnsaved());
