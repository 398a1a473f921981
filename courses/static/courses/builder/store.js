// The lesson's exercises.yaml as the page edits it. Only the entries that differ from the saved ones are sent.
// In a path, a string step into a list selects the item with that id.

import { scheduleSave } from "../editor/autosave.js";
import { settings } from "./settings.js";
import { cloneValue, isMissing, isObject, parseJson } from "./values.js";

const SECTIONS = ["models", "tests", "scripts", "values", "displays", "exercises"];
const MAX_UNDO_COUNT = 100;
const form = document.getElementById("entries");
const snapshots = [];
let lesson = parseJson(settings.document);
let savedLesson = cloneValue(lesson);
let sentChanges = [];
let lastTypedPath = null;

/** `change` events, whose `detail.isStructural` says whether the form must be rendered again. */
export const events = new EventTarget();
/** `redirectPath` may return another path to write to. `isTransient` entries are not saved. */
export const hooks = { redirectPath: (path) => path, isTransient: () => false };

const findKey = (container, step) => (Array.isArray(container) && typeof step === "string" ? container.findIndex((item) => item?.id === step) : step);
const getChild = (container, step) => (Object.hasOwn(Object(container), findKey(container, step)) ? container[findKey(container, step)] : undefined);

export const getValue = (path, root = lesson) => path.reduce(getChild, root);

export function listNames(section, root = lesson) {
  const entries = root[section];
  return Array.isArray(entries) ? entries.map((item) => item?.id).filter((id) => typeof id === "string") : Object.keys(isObject(entries) ? entries : {});
}

function writeValue(container, [step, ...otherSteps], value) {
  const key = findKey(container, step);
  if (!otherSteps.length) {
    if (value === undefined && !Array.isArray(container)) delete container[key];
    else container[key] = value ?? "";
    return;
  }
  const isIndex = typeof otherSteps[0] === "number";
  // A list of one item may be written as that item.
  if (isIndex && !Array.isArray(container[key])) container[key] = isMissing(container[key]) ? [] : [container[key]];
  else if (!isObject(container[key]) && !Array.isArray(container[key])) container[key] = {};
  writeValue(container[key], otherSteps, value);
}

export function saveChanges() {
  if (listChanges().length || sentChanges.length) scheduleSave(form);
}

export function notifyChange(isStructural) {
  saveChanges();
  events.dispatchEvent(new CustomEvent("change", { detail: { isStructural } }));
}

/** Deletes the key if `value` is undefined. Consecutive typing in one field is one step for `undoChange`. */
export function setValue(path, value, { isTyped = false } = {}) {
  if (!isTyped || lastTypedPath !== path.join()) snapshots.push(JSON.stringify(lesson));
  snapshots.splice(0, snapshots.length - MAX_UNDO_COUNT);
  lastTypedPath = isTyped ? path.join() : null;
  writeValue(lesson, hooks.redirectPath(path), value);
  notifyChange(!isTyped);
}

export const setValueSilently = (path, value) => writeValue(lesson, path, value);

export const canUndo = () => snapshots.length > 0;

export function undoChange() {
  lesson = parseJson(snapshots.pop());
  lastTypedPath = null;
  notifyChange(true);
}

/** Takes the exercises and displays from a document that the server has changed. */
export function mergeSavedDocument(text) {
  for (const root of [lesson, savedLesson]) {
    const { exercises, displays } = parseJson(text);
    Object.assign(root, { exercises, displays });
  }
}

function listChanges() {
  return SECTIONS.flatMap((section) =>
    [...new Set([...listNames(section, savedLesson), ...listNames(section)])]
      .map((name) => ({ section, name, base: getValue([section, name], savedLesson), value: getValue([section, name]) }))
      .filter(({ name, base, value }) => !hooks.isTransient(section, name) && JSON.stringify(base) !== JSON.stringify(value)),
  );
}

form.addEventListener("formdata", ({ formData }) => {
  sentChanges = cloneValue(listChanges());
  formData.set("changes", JSON.stringify(sentChanges));
});

form.addEventListener("draft:saved", () => {
  for (const { section, name, value } of sentChanges) writeValue(savedLesson, [section, name], value);
  sentChanges = [];
});
