// The "Insert" menu of a Markdown field: values, displays and images.

import { createEntry } from "./defaults.js";
import { createElement, createSelect } from "./dom.js";
import { showIssues } from "./issues.js";
import { messages, settings } from "./settings.js";
import { getValue, listNames, notifyChange, setValueSilently } from "./store.js";
import { postFields } from "./tasks.js";

const formatDisplay = (name) => `\n\n::: show ${name} :::\n\n`;

function listValueNames(path) {
  const exercise = getValue(path.slice(0, 2)) ?? {};
  const keyNames = path.at(-1) === "solution" ? (exercise.parts?.map?.((part) => part?.id) ?? ["answer"]) : [];
  return [...keyNames, ...Object.keys({ ...exercise.variants?.draw, ...exercise.values }), ...listNames("values")];
}

async function addDisplay() {
  const [name, display] = await createEntry("displays");
  setValueSilently(["displays", name], display);
  return formatDisplay(name);
}

async function uploadImage() {
  const input = createElement("input", { type: "file", accept: "image/*" });
  await new Promise((resolve) => {
    input.onchange = input.oncancel = resolve;
    input.click();
  });
  if (!input.files.length) return "";
  const result = await postFields(settings.urls.upload, { file: input.files[0], lesson: settings.lesson });
  if (result.errors) showIssues(result);
  return result.markdown ?? "";
}

export function createInsertMenu(textarea, path, label) {
  const items = [
    { label: messages.insert, value: () => "" },
    { label: messages.newDisplay, value: addDisplay },
    { label: messages.newImage, value: uploadImage },
    ...listValueNames(path).map((name) => ({ label: `{{ ${name} }}`, value: () => `{{ ${name} }}` })),
    ...listNames("displays").map((name) => ({ label: `${messages.displays}: ${name}`, value: () => formatDisplay(name) })),
  ];
  async function insertText(createText) {
    menu.selectedIndex = 0;
    const text = await createText();
    if (!text) return;
    // A field that has never had the focus has its caret at the start.
    const position = textarea.selectionEnd || textarea.value.length;
    textarea.setRangeText(position ? text : text.trimStart(), position, position, "end");
    textarea.focus();
    textarea.dispatchEvent(new Event("input"));
    notifyChange(true);
  }
  const menu = createSelect(items, 0, insertText, { class: "insert-menu", "aria-label": `${messages.insert} ${label}` });
  return menu;
}
