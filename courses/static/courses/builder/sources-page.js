// The form of a model, test or script beside its output, in which a click on a number adds a question.

import { flushChanges } from "../editor/autosave.js";
import { listChoices, SOURCE_SECTIONS } from "./choices.js";
import { createEntry } from "./defaults.js";
import { createButton, createElement, preserveFocus } from "./dom.js";
import { renderEntry } from "./fields.js";
import { markInvalidFields, showIssues } from "./issues.js";
import { messages, settings } from "./settings.js";
import { events, getValue, hooks, listNames, mergeSavedDocument, saveChanges, setValueSilently } from "./store.js";
import { createScheduler, postFields, runTask } from "./tasks.js";
import { cloneValue, createUniqueName, mentionsName } from "./values.js";

const TYPING_DELAY_MS = 250;
const SCRIPT_TYPING_DELAY_MS = 900;
const [form, picker, inUseNotice, questionList, pane, result] = ["form", "picker", "in-use", "questions", "preview-pane", "result"].map((name) => document.querySelector(`[data-${name}]`));
const removeButton = document.querySelector("[data-remove-source]");
const pickerSelect = picker.querySelector("select");
// By exercise id.
const notes = new Map();
// `isSuggestion` until the author changes it or asks about it; until then it is not saved.
let current = null;
let questionQueue = Promise.resolve();

const listExercises = () => listNames("exercises").map((id) => getValue(["exercises", id]));
const isInUse = ({ name, isAsked }) => isAsked || mentionsName([listExercises(), getValue(["values"]), getValue(["displays"])], name);

hooks.isTransient = (section, name) => Boolean(current?.isSuggestion) && section === current.section && name === current.name;

// A prompt states its model in words, so changing the model in place would make the key contradict the prompt.
hooks.redirectPath = ([section, _name, ...steps]) => {
  current.isSuggestion = false;
  if (section !== "scripts" && isInUse(current)) {
    const name = createUniqueName(section.slice(0, -1), listNames(section));
    setValueSilently([section, name], cloneValue(getValue([section, current.name])));
    current = { section, name, isFormOutdated: true };
  }
  return [section, current.name, ...steps];
};

function describeSource(section, name) {
  const { method, formula, family } = getValue([section, name]) ?? {};
  return section === "data" ? name : [`${name}:`, method, formula, family, !method && !formula && messages[section]].filter(Boolean).join(" ");
}

function renderPicker() {
  const sources = [...SOURCE_SECTIONS.flatMap((section) => listNames(section).map((name) => [section, name])), ...(current.section === "data" ? listChoices("tables", {}) : []).map((name) => ["data", name])];
  pickerSelect.replaceChildren(...sources.map((source) => new Option(describeSource(...source), JSON.stringify(source))));
  pickerSelect.value = JSON.stringify([current.section, current.name]);
  picker.hidden = sources.length < 2;
  removeButton.hidden = current.section === "data" || Boolean(current.isSuggestion) || isInUse(current);
  inUseNotice.hidden = !["models", "tests"].includes(current.section) || !isInUse(current);
}

function renderForm() {
  const { id } = document.activeElement;
  const oldName = form.dataset.name;
  // The ids of the fields contain the source's name, which a copy changes.
  if (form.contains(document.activeElement) && oldName !== current.name) document.activeElement.id = id.replace(`/${oldName}/`, `/${current.name}/`);
  preserveFocus(() => form.replaceChildren(current.section === "data" ? "" : renderEntry(current.section, current.name)));
  form.dataset.name = current.name;
  current.isFormOutdated = false;
  markInvalidFields();
}

function selectSource(source) {
  if (current?.isSuggestion) setValueSilently([current.section, current.name], undefined);
  current = source;
  result.replaceChildren();
  renderPicker();
  renderForm();
  scheduleOutput();
}

async function addSource(section) {
  if (section === "data") return selectSource({ section, name: listChoices("tables", {})[0] });
  const [, value] = await createEntry(section);
  if (current?.isSuggestion) setValueSilently([current.section, current.name], undefined);
  current = null;
  const name = createUniqueName(section.slice(0, -1), listNames(section));
  setValueSilently([section, name], value);
  selectSource({ section, name, isSuggestion: true });
}

/** Two exercises that ask for the same quantity have the same key here. */
const getQuantityKey = ({ number, interval }) => JSON.stringify([number, interval]);

function markAskedCells() {
  const askedKeys = new Set(listExercises().map(getQuantityKey));
  for (const button of result.querySelectorAll("[data-quantity]")) button.ariaPressed = String(askedKeys.has(button.dataset.quantity));
}

function renderQuestions() {
  const items = listExercises().map(({ id, title }) => {
    const link = createElement("a", { href: `${settings.urls.exercises}${encodeURIComponent(id)}/` }, title || id);
    // Only what was added on this page, which one click restores.
    const button = notes.has(id) && createButton("✕", () => enqueueChange(() => removeQuestion(id)), { class: "link", "aria-label": `${messages.remove}: ${title}` });
    return createElement("li", {}, link, " ", button, notes.get(id) && createElement("p", { class: "helptext" }, notes.get(id)));
  });
  questionList.replaceChildren(...items);
  document.querySelector("[data-no-questions]").hidden = items.length > 0;
  markAskedCells();
}

async function changeQuestions(fields) {
  const response = await postFields(settings.urls.questions, fields);
  showIssues(response);
  if (response.errors) return null;
  mergeSavedDocument(response.document);
  document.dispatchEvent(new CustomEvent("draft:saved"));
  return response.id;
}

async function removeQuestion(id) {
  if (await changeQuestions({ remove: id })) notes.delete(id);
}

async function addQuestion({ exercise, displays, variants, needs_prompt: needsPrompt }, source) {
  if (listExercises().some((other) => getQuantityKey(other) === getQuantityKey(exercise))) return;
  const checkExercise = (candidate, variant) => {
    const document = { ...getValue([]), displays: { ...displays, ...getValue(["displays"]) }, exercises: [{ id: "new", ...candidate }] };
    return runTask("preview", "exercises", "new", { document, variant });
  };
  const shouldVary = variants && document.querySelector("[data-variants]").checked;
  const canVary = shouldVary && !(await checkExercise({ ...exercise, variants }, 1)).errors.length;
  if (!canVary) {
    const response = await checkExercise(exercise, 0);
    if (response.errors.length) return showIssues(response);
  }
  if (!(await flushChanges())) return;
  const id = await changeQuestions({ question: JSON.stringify({ exercise: canVary ? { ...exercise, variants } : exercise, displays, source }) });
  if (!id) return;
  notes.set(id, [needsPrompt && messages.needsPrompt, shouldVary && !canVary && messages.sameData].filter(Boolean).join(" "));
  document.querySelector("[data-announcement]").textContent = `${exercise.title}. ${notes.get(id)}`;
}

/** Changes run in the order of the clicks. */
function enqueueChange(change) {
  const queue = (questionQueue = questionQueue.then(change).then(() => {
    renderQuestions();
    renderPicker();
    if (queue === questionQueue) questionList.ariaBusy = "false";
  }));
  questionList.ariaBusy = "true";
}

function createCellButton(text, cell, source) {
  function onclick({ target }) {
    target.ariaPressed = "true";
    current.isSuggestion = false;
    current.isAsked = true;
    saveChanges();
    enqueueChange(() => addQuestion(cell, source));
  }
  const { title } = cell.exercise;
  return createButton(text, onclick, { class: "cell", title, "aria-label": `${title}: ${text}`, "data-quantity": getQuantityKey(cell.exercise) });
}

async function updateOutput() {
  const source = current;
  const { section, name } = source;
  const entry = section === "data" ? undefined : { section, name, base: cloneValue(getValue([section, name])) };
  const response = await runTask("output", section, name);
  // The output of a source that was edited during the request has outdated prompts. Another update is scheduled.
  if (source !== current || (entry && JSON.stringify(entry.base) !== JSON.stringify(getValue([section, name])))) return;
  showIssues(response);
  result.classList.toggle("is-outdated", !response.blocks);
  if (!response.blocks) return;
  const blocks = response.blocks.map(({ command, segments }) =>
    createElement("pre", { class: "r-output" }, command && createElement("span", { class: "command" }, `> ${command}\n`), segments.map(({ text, cell }) => (cell ? createCellButton(text, cell, entry) : text))),
  );
  const plots = response.plots.map((png, index) => createElement("img", { src: `data:image/png;base64,${png}`, alt: `${messages.displays} ${index + 1}` }));
  result.replaceChildren(...blocks, ...plots);
  result.inert = false;
  markAskedCells();
  result.dispatchEvent(new Event("fitmark:changed", { bubbles: true }));
}

const scheduleOutput = createScheduler(updateOutput, pane);

events.addEventListener("change", ({ detail: { isStructural } }) => {
  // The numbers on the page carry the prompt of the previous model.
  result.inert = true;
  if (isStructural || current.isFormOutdated) renderForm();
  renderPicker();
  scheduleOutput(isStructural ? 0 : current.section === "scripts" ? SCRIPT_TYPING_DELAY_MS : TYPING_DELAY_MS);
});

// Publishing, or following a link, waits for the questions that are still being added.
for (const type of ["click", "submit"]) {
  addEventListener(type, async (event) => {
    const link = type === "click" && event.target.closest("a[href]");
    if (questionList.ariaBusy !== "true" || (type === "click" && !link)) return;
    event.preventDefault();
    event.stopPropagation();
    await questionQueue;
    if (link) location.href = link.href;
    else event.target.requestSubmit(event.submitter);
  }, true);
}

pickerSelect.addEventListener("change", () => {
  const [section, name] = JSON.parse(pickerSelect.value);
  selectSource({ section, name });
});

for (const button of document.querySelectorAll("[data-add]")) button.addEventListener("click", () => addSource(button.dataset.add));

function selectInitialSource() {
  const existing = SOURCE_SECTIONS.flatMap((section) => listNames(section).map((name) => ({ section, name })));
  const initial = existing.findLast(({ section, name }) => !settings.table || mentionsName(getValue([section, name]), settings.table));
  pane.ariaBusy = "true";
  if (initial) selectSource(initial);
  else addSource(settings.tables.length ? "models" : "scripts");
}

removeButton.addEventListener("click", async () => {
  if (!confirm(removeButton.dataset.question)) return;
  removeButton.hidden = true;
  setValueSilently([current.section, current.name], undefined);
  saveChanges();
  // A suggested analysis may reuse the name, and would then hide the removal from the next save.
  await flushChanges();
  selectInitialSource();
});

renderQuestions();
selectInitialSource();
