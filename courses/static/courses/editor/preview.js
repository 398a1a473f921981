// Fills the draft's preview pane, and refreshes it after each save. It dispatches `draft:previewed` with the result.

import { postForm } from "./autosave.js";

const pane = document.querySelector("[data-preview-url]");
const issueList = pane.querySelector(".issue-list");
const page = pane.querySelector("[data-page]");
const placeholder = page.querySelector("[data-placeholder]");
let isRunning = false;
let isOutdated = false;

async function fetchPreview() {
  try {
    let result = {};
    do {
      const body = new URLSearchParams({ file: pane.dataset.path, job: result.job ?? "" });
      ({ result } = await postForm(pane.dataset.previewUrl, body));
    } while (result.job);
    return result;
  } catch {
    return { error: pane.dataset.unreachable };
  }
}

function createIssueItem({ file, line, message, source_url: sourceUrl }) {
  const item = document.createElement("li");
  if (file) {
    const link = Object.assign(document.createElement(sourceUrl ? "a" : "strong"), { href: sourceUrl });
    link.textContent = line ? `${file}:${line}` : file;
    if (file === pane.dataset.path) link.dataset.line = line;
    item.append(link, " ");
  }
  item.append(message);
  return item;
}

function showPreview({ error, issues = [{ message: error }], html }) {
  issueList.replaceChildren(...issues.map(createIssueItem));
  issueList.hidden = !issues.length;
  placeholder.textContent = issues.length ? "" : placeholder.dataset.valid;
  if (!html) return; // The last page that could be rendered stays.
  page.innerHTML = html;
  for (const link of page.querySelectorAll("a[data-exercise]")) {
    link.href = `${pane.dataset.exercisesUrl}${encodeURIComponent(link.dataset.exercise)}/`;
  }
  page.dispatchEvent(new Event("fitmark:changed", { bubbles: true }));
}

async function refreshPreview() {
  isOutdated = true;
  if (isRunning) return;
  isRunning = true;
  pane.ariaBusy = "true";
  while (isOutdated) {
    isOutdated = false;
    const result = await fetchPreview();
    showPreview(result);
    pane.dispatchEvent(new CustomEvent("draft:previewed", { bubbles: true, detail: result }));
  }
  isRunning = false;
  pane.ariaBusy = "false";
}

document.addEventListener("draft:saved", refreshPreview);
refreshPreview();
