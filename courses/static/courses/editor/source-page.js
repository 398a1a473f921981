// The source view: CodeMirror over the form's text area, with completion, errors in the margin and a toolbar.

import { createSourceEditor, getLineRange, showIssues, startCompletion } from "../../grading/codemirror-source.js";
import { deleteDraft, readDraft, writeDraft } from "../drafts.js";
import { postForm, scheduleSave, showError } from "./autosave.js";
import { findCompletions } from "./completion.js";
import "./preview.js";

const settings = JSON.parse(document.getElementById("source-settings").textContent);
const form = document.querySelector(".source-pane");
const { text: textarea, seen } = form.elements;
const names = { files: settings.files };

// The text is also kept in this browser until the server has stored it, in case the session has expired.
function restoreBackup() {
  const backup = readDraft(form.dataset.backup);
  if (!backup || backup.text === textarea.value) return deleteDraft(form.dataset.backup);
  // With the backup's own fingerprint, so that a change made since then is reported as a conflict.
  [textarea.value, seen.value] = [backup.text, backup.seen ?? "unknown"];
  form.querySelector("[data-restored]").hidden = false;
  scheduleSave(form);
}

const writeBackup = () => writeDraft(form.dataset.backup, { text: textarea.value, seen: seen.value });

function handleChange(text) {
  textarea.value = text;
  writeBackup();
  if (new Blob([text]).size > Number(textarea.dataset.maxBytes)) showError(textarea.dataset.tooLarge);
  else scheduleSave(form);
}

restoreBackup();
const parent = Object.assign(document.createElement("div"), { className: "code-editor" });
textarea.after(parent);
textarea.hidden = true;
const editor = createSourceEditor({
  parent,
  code: textarea.value,
  language: settings.language,
  attributes: { "aria-label": textarea.labels[0].textContent, tabindex: "0", spellcheck: String(settings.language === "markdown") },
  complete: (text, isExplicit) => findCompletions(text, isExplicit, settings.schema, names),
  onChange: handleChange,
});
textarea.labels[0].remove();

function goToLine(lineNumber) {
  editor.dispatch({ selection: { anchor: getLineRange(editor, lineNumber).to }, scrollIntoView: true });
  editor.focus();
}

// Wraps the selection, or `example` if that is empty, and leaves it selected.
function insertMarkup({ before, after = "", example = "", isBlock = false }) {
  const { state } = editor;
  let { from, to } = state.selection.main;
  const line = state.doc.lineAt(to);
  if (isBlock) {
    from = to = line.to;
    const isAfterText = line.number > 1 && state.doc.line(line.number - 1).text.trim();
    [before, after] = [`${line.text.trim() ? "\n\n" : isAfterText ? "\n" : ""}${before}`, `${after}\n`];
  }
  const content = state.sliceDoc(from, to) || example;
  const anchor = from + before.length;
  const changes = { from, to, insert: before + content + after };
  editor.dispatch({ changes, selection: { anchor, head: anchor + content.length }, scrollIntoView: true });
  editor.focus();
}

async function uploadImage(input) {
  const body = new FormData();
  body.set("file", input.files[0]);
  body.set("lesson", input.dataset.lesson);
  const { result } = await postForm(input.dataset.uploadUrl, body).catch(() => ({ result: { error: input.dataset.failed } }));
  input.value = "";
  showError(result.error ?? "");
  if (result.markdown) insertMarkup({ before: "![", example: input.dataset.example, after: result.markdown.slice(2), isBlock: true });
}

form.addEventListener("draft:saved", ({ detail }) => (detail.isOutdated ? writeBackup() : deleteDraft(form.dataset.backup)));

document.addEventListener("draft:previewed", ({ detail }) => {
  Object.assign(names, detail.names);
  showIssues(editor, (detail.issues ?? []).filter((issue) => issue.file === settings.path));
});

document.addEventListener(
  "click",
  (event) => {
    const { dataset } = event.target;
    if (dataset.line) {
      event.preventDefault();
      goToLine(Number(dataset.line));
    } else if (dataset.before) {
      insertMarkup({ ...dataset, isBlock: "block" in dataset });
      if ("complete" in dataset) startCompletion(editor);
    }
  },
  true,
);

form.querySelector("[data-upload-url]")?.addEventListener("change", ({ target }) => target.value && uploadImage(target));

const requestedLine = Number(new URLSearchParams(location.search).get("line"));
if (Number.isInteger(requestedLine) && requestedLine) goToLine(requestedLine);
