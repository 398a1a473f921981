// The form of one exercise, with the entries that it uses, beside its preview.

import { computeWithChoices } from "./choices.js";
import { createDefault } from "./defaults.js";
import { createButton, createElement, preserveFocus } from "./dom.js";
import { createDisclosure, openDisclosure, renderEntry } from "./fields.js";
import { markInvalidFields } from "./issues.js";
import { schedulePreview } from "./preview.js";
import { getEntrySchema, listShapes } from "./schema.js";
import { messages, settings } from "./settings.js";
import { canUndo, events, getValue, listNames, notifyChange, setValue, setValueSilently, undoChange } from "./store.js";
import { mentionsName } from "./values.js";

const TYPING_DELAY_MS = 120;
const SECTIONS = ["displays", "values", "models", "tests", "scripts"];
const path = ["exercises", settings.exercise];
const container = document.querySelector("[data-form]");
const undoButton = document.querySelector("[data-undo]");
const getEntryId = (section, name) => `entry-${section}-${name}`;
const initialEntries = new Set(SECTIONS.flatMap((section) => listNames(section).map((name) => getEntryId(section, name))));
const knownEntries = new Set(initialEntries);

const usesEntry = (value, section, name) => mentionsName(value, name, ["displays", "values"].includes(section));

function renderUsedEntries() {
  const users = [getValue(path)];
  const otherExercises = getValue(["exercises"]).filter((exercise) => exercise !== users[0]);
  return SECTIONS.flatMap((section) =>
    listNames(section)
      // One that was added here stays listed, so that it can be removed once nothing uses it.
      .filter((name) => usesEntry(users, section, name) || !initialEntries.has(getEntryId(section, name)))
      .map((name) => {
        const id = getEntryId(section, name);
        const isUnused = !usesEntry([users, otherExercises], section, name);
        const removeButton = isUnused && createButton(messages.remove, () => setValue([section, name], undefined), { class: "link small" });
        users.push(getValue([section, name]));
        if (!knownEntries.has(id)) {
          openDisclosure(id);
          requestAnimationFrame(() => document.getElementById(id)?.parentElement.scrollIntoView({ block: "center" }));
        }
        knownEntries.add(id);
        const notice = usesEntry(otherExercises, section, name) && createElement("p", { class: "notice small" }, messages.shared);
        return createDisclosure(id, `${messages[section]}: ${name}`, () => [notice || "", renderEntry(section, name), removeButton || ""], "entry");
      }),
  );
}

function renderForm() {
  preserveFocus(() => container.replaceChildren(renderEntry(...path), ...renderUsedEntries()));
  markInvalidFields();
}

/** A new exercise has an empty mapping or list under its kind. */
async function fillEmptyKind() {
  const [shape] = listShapes(getEntrySchema("exercises"));
  const { keys } = shape["x-layout"].find((entry) => entry.keys);
  const kind = keys.find((key) => ["{}", "[]"].includes(JSON.stringify(getValue([...path, key]))));
  if (!kind) return;
  setValueSilently([...path, kind], await computeWithChoices(() => createDefault(shape.properties[kind], {})));
  notifyChange(true);
}

events.addEventListener("change", ({ detail: { isStructural } }) => {
  undoButton.disabled = !canUndo();
  if (isStructural) renderForm();
  schedulePreview(isStructural ? 0 : TYPING_DELAY_MS);
});
undoButton.addEventListener("click", undoChange);
renderForm();
fillEmptyKind().then(() => schedulePreview());
