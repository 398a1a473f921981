// The control of a scalar field. A field is {schema, path, context, label, isRequired}.

import { listChoices, listColumns, SOURCE_SECTIONS, trackRequests } from "./choices.js";
import { createEntry, listEnumValues } from "./defaults.js";
import { createElement, createSelect, preserveFocus } from "./dom.js";
import { formatFormula, parseFormula, quoteName } from "./formulas.js";
import { createInsertMenu } from "./insertion.js";
import { getFieldId } from "./issues.js";
import { messages } from "./settings.js";
import { getValue, notifyChange, setValue, setValueSilently } from "./store.js";
import { formatScalar, isMissing, parseScalar } from "./values.js";

// These may also be an expression or a drawn value.
const OPEN_PROVIDERS = ["columns", "levels", "terms", "coefficients", "variables", "alternatives"];
const freeTextIds = new Set();

/** Renders now, and again once the choices that `render` asked for have arrived. */
export function renderWithChoices(render) {
  const { value: element, requests } = trackRequests(render);
  if (requests.length) Promise.all(requests).then(() => element.isConnected && preserveFocus(() => element.replaceWith(renderWithChoices(render))));
  return element;
}

function getAttributes({ path, schema }) {
  const id = getFieldId(path);
  return { id, "aria-describedby": schema.description && `${id}-help` };
}

function createTextControl(tag, field, shape, attributes = {}) {
  function oninput({ target: { value } }) {
    setValue(field.path, value === "" && !field.isRequired ? undefined : parseScalar(value, shape.types), { isTyped: true });
  }
  const placeholder = formatScalar(field.schema.default) || undefined;
  const control = createElement(tag, { ...getAttributes(field), placeholder, oninput, ...attributes });
  control.value = formatScalar(readValue(field));
  return control;
}

/** The only item of a list may be written without the list. */
function readValue({ path }) {
  const parent = getValue(path.slice(0, -1));
  return path.at(-1) === 0 && !Array.isArray(parent) ? parent : getValue(path);
}

function createChoiceControl(field, shape, choices) {
  const { schema, path } = field;
  const provider = schema["x-options"];
  const current = readValue(field) ?? schema.default;
  const describeSource = (name) => [name, getValue([provider, name, "formula"])].filter(Boolean).join(": ");
  const getChoiceLabel = (value) => (SOURCE_SECTIONS.includes(provider) ? describeSource(value) : null) ?? schema["x-value-labels"]?.[value] ?? (value === true ? messages.yes : value === false ? messages.no : formatScalar(value));
  const isCurrent = (value) => formatScalar(value) === formatScalar(current);
  const values = isMissing(current) || choices.some(isCurrent) ? choices : [current, ...choices];
  const select = field.select ?? ((value) => setValue(path, value === schema.default && !field.isRequired ? undefined : value));
  const items = values.map((value) => ({ label: getChoiceLabel(value) || "—", value: () => select(value) }));
  const hasBlank = isMissing(current) || (!field.isRequired && isMissing(schema.default));
  if (hasBlank) items.unshift({ label: "—", value: () => select(undefined) });
  if (SOURCE_SECTIONS.includes(provider)) {
    items.push({ label: messages.addNew, value: async () => select(await addSource(provider)) });
  } else if (shape.types.has("string") && (!provider || OPEN_PROVIDERS.includes(provider))) {
    items.push({ label: messages.other, value: () => (freeTextIds.add(getFieldId(path)), notifyChange(true)) });
  }
  return createSelect(items, isMissing(current) ? 0 : values.findIndex(isCurrent) + hasBlank, (apply) => apply(), getAttributes(field));
}

export async function addSource(section) {
  const [name, source] = await createEntry(section);
  setValueSilently([section, name], source);
  return name;
}

function createFormulaControl(field, shape) {
  const id = getFieldId(field.path);
  const input = createTextControl("input", field, shape, { type: "text", class: "is-code", spellcheck: "false", autocapitalize: "off" });
  const names = listColumns(field.context.source).map(({ name }) => quoteName(name));
  function renderPickers() {
    const { response, terms } = parseFormula(input.value);
    const writeFormula = (changes) => setValue(field.path, formatFormula({ response, terms, ...changes }));
    const responses = [...new Set([response, ...names, ""])];
    const selectResponse = (name) => writeFormula({ response: name, terms: terms.filter((term) => term !== name) });
    const checkboxes = names.filter((name) => name !== response).map((name) => {
      const onchange = ({ target }) => writeFormula({ terms: target.checked ? [...terms, name] : terms.filter((term) => term !== name) });
      const checkbox = createElement("input", { type: "checkbox", id: `${id}-term-${encodeURIComponent(name)}`, checked: terms.includes(name), onchange });
      return createElement("label", { class: "check" }, checkbox, name);
    });
    const items = responses.toSorted((a, b) => names.indexOf(a) - names.indexOf(b)).map((name) => ({ label: name || "—", value: name }));
    pickers.replaceChildren(
      createElement("label", { for: `${id}-response` }, messages.response),
      createSelect(items, items.findIndex(({ value }) => value === response), selectResponse, { id: `${id}-response` }),
      createElement("fieldset", {}, createElement("legend", {}, messages.predictors), createElement("div", { class: "term-list" }, checkboxes)),
    );
  }
  const pickers = createElement("div", { class: "formula-pickers", hidden: !names.length });
  input.addEventListener("input", renderPickers);
  renderPickers();
  return createElement("div", {}, input, pickers);
}

export function createScalarControl(field, shape) {
  const { schema, path, context } = field;
  const widget = schema["x-widget"];
  if (widget === "formula") return createFormulaControl(field, shape);
  if (widget === "r" || widget === "python") {
    const textarea = createTextControl("textarea", field, shape, { rows: 8, "data-editor": widget, spellcheck: "false" });
    return createElement("div", { class: "code-answer" }, textarea);
  }
  if (widget === "sentence") return createTextControl("textarea", field, shape, { rows: 1, class: "is-short" });
  if (widget === "markdown") {
    const textarea = createTextControl("textarea", field, shape, { rows: 3 });
    return createElement("div", { class: "markdown-control" }, textarea, createInsertMenu(textarea, path, field.label));
  }
  const isBoolean = shape.types.has("boolean") && (shape.types.size === 1 || widget === "switch");
  const choices = [...(isBoolean ? [true, false] : []), ...listEnumValues(schema, shape, context), ...listChoices(schema["x-options"], context)];
  if ((choices.length || SOURCE_SECTIONS.includes(schema["x-options"])) && !freeTextIds.has(getFieldId(path))) return createChoiceControl(field, shape, choices);
  const isText = shape.types.has("string");
  // After a text is typed, the list of choices returns.
  const onchange = () => freeTextIds.delete(getFieldId(path));
  return createTextControl("input", field, shape, { type: "text", class: isText ? undefined : "is-number", autocomplete: "off", onchange });
}
