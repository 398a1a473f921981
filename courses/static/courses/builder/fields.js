// Generates a form from the schema. A field is {schema, path, context, label, isRequired}.

import { computeWithChoices, enterObject, listChoices, listOfferedKeys, SOURCE_SECTIONS } from "./choices.js";
import { createScalarControl, renderWithChoices } from "./controls.js";
import { createDefault, createItem, createMapEntry } from "./defaults.js";
import { createButton, createElement, createSelect } from "./dom.js";
import { getFieldId } from "./issues.js";
import { findShape, getEntrySchema, getItemSchema, getLabel, getMapValueSchema, getShapeLabel, listShapes } from "./schema.js";
import { messages } from "./settings.js";
import { getValue, setValue } from "./store.js";
import { findSelectedKey, isApplicable, setControllingField, switchKey } from "./switching.js";
import { isMissing, isObject } from "./values.js";

const CONTROLLING_PROVIDERS = [...SOURCE_SECTIONS, "tables", "methods", "families"];
// In a longer list, each item is rendered only when it is opened.
const MAX_UNFOLDED_ITEM_COUNT = 12;
const openIds = new Set();

/** The content is rendered when it is first opened, because the schema is recursive. */
export function createDisclosure(id, summary, renderContent, className = "more") {
  const details = createElement("details", { class: className, open: openIds.has(id) }, createElement("summary", { id }, summary));
  function syncContent() {
    openIds[details.open ? "add" : "delete"](id);
    if (details.open && details.children.length === 1) details.append(...[renderContent()].flat());
  }
  details.addEventListener("toggle", syncContent);
  syncContent();
  return details;
}

export const openDisclosure = (id) => openIds.add(id);

async function setComputedValue(path, compute, focusPath = path) {
  setValue(path, await computeWithChoices(compute));
  document.querySelector(`[data-field="${CSS.escape(getFieldId(focusPath))}"]`)?.querySelector("textarea, input, select")?.focus();
}

const createHelp = ({ schema, path }) => schema.description && createElement("p", { class: "helptext", id: `${getFieldId(path)}-help` }, schema.description);

function createActionButton(field, action, text, onclick, attributes = {}) {
  return createButton(text, onclick, { id: `${getFieldId(field.path)}-${action}`, "aria-label": `${messages[action]}: ${field.label}`, ...attributes });
}

/** `isBare` omits the visible label, where a choice or a row already names the field. */
export function renderField(field, { isBare = false } = {}) {
  const { schema, path, label, context } = field;
  const id = getFieldId(path);
  const value = getValue(path);
  const shapes = listShapes(schema);
  const shape = findShape(shapes, value);
  const selectShape = (other) => setComputedValue(path, () => createDefault(schema, context, other));
  const items = shapes.map((other) => ({ label: getShapeLabel(other), value: other }));
  const shapeSelect = shapes.length > 1 && createSelect(items, shapes.indexOf(shape), selectShape, { id: `${id}-shape`, class: "shape-select", "aria-label": `${messages.shape}: ${label}` });
  if (shape.type === "scalar") {
    const control = renderWithChoices(() => createScalarControl(field, shape));
    const labelElement = createElement("label", { for: id, class: isBare && "visually-hidden" }, label);
    return createElement("div", { class: `field is-${schema["x-widget"] ?? "scalar"}`, "data-field": id }, labelElement, shapeSelect, control, createHelp(field));
  }
  const isOptionalObject = (shape.properties || shape.prefixItems) && !field.isRequired;
  const content = [];
  if (isOptionalObject && isMissing(value)) content.push(createActionButton(field, "add", `+ ${messages.add}`, () => selectShape(shape)));
  else {
    content.push(shape.properties ? renderObject(field, shape) : shape.type === "array" ? renderList(field, shape) : renderMap(field, shape));
    if (isOptionalObject) content.push(createActionButton(field, "remove", messages.remove, () => setValue(path, undefined), { class: "link small" }));
  }
  const legend = createElement("legend", { class: isBare && "visually-hidden" }, label);
  return createElement("fieldset", { class: `field-group${isBare ? " is-bare" : ""}`, "data-field": id }, legend, !isBare && createHelp(field), shapeSelect, content);
}

function renderObject(field, shape) {
  return renderWithChoices(() => {
    const object = isObject(getValue(field.path)) ? getValue(field.path) : {};
    const context = enterObject(shape, object, field.context);
    function createChild(key, isRequired = shape.required?.includes(key)) {
      const schema = shape.properties[key];
      const isControlling = CONTROLLING_PROVIDERS.includes(schema["x-options"]) && listShapes(schema)[0].type === "scalar";
      const select = isControlling ? (value) => setControllingField(field, shape, key, value) : undefined;
      return { schema, path: [...field.path, key], context, label: getLabel(schema, key), isRequired, select };
    }
    const layout = shape["x-layout"] ?? [];
    const layoutKeys = layout.flatMap((entry) => entry.keys ?? entry);
    const isVisible = (key) => !shape.properties[key]["x-hidden"] && (key in object || isApplicable(shape, object, key));
    const otherKeys = Object.keys(shape.properties).filter((key) => !layoutKeys.includes(key) && isVisible(key));
    // A field that is set affects the exercise, so the summary names it. Its position is fixed, so that it never jumps.
    const setLabels = otherKeys.filter((key) => key in object).map((key) => getLabel(shape.properties[key], key));
    const summary = setLabels.length ? `${messages.more}: ${setLabels.join(", ")}` : messages.more;
    return createElement(
      "div",
      { class: "fields" },
      layout.map((entry) => (entry.keys ? renderChoice(field, shape, entry, createChild) : isVisible(entry) && renderField(createChild(entry)))).flat(),
      Object.keys(object).filter((key) => !(key in shape.properties)).map((key) => renderUnknownField([...field.path, key])),
      otherKeys.length > 0 && createDisclosure(`${getFieldId(field.path)}-more`, summary, () => createElement("div", { class: "fields" }, otherKeys.map((key) => renderField(createChild(key))))),
    );
  });
}

function renderUnknownField(path) {
  const button = createActionButton({ path, label: path.at(-1) }, "remove", messages.remove, () => setValue(path, undefined));
  return createElement("div", { class: "field", "data-field": getFieldId(path) }, createElement("code", {}, path.at(-1)), " ", button);
}

function renderChoice(field, shape, choice, createChild) {
  const object = getValue(field.path);
  const selectedKey = findSelectedKey(choice, object);
  const offeredKeys = listOfferedKeys(choice, shape, object, field.context);
  const keys = [...new Set([...(choice.none || !selectedKey ? [undefined] : []), ...offeredKeys, selectedKey])];
  if (!selectedKey && !offeredKeys.length) return [];
  const getKeyLabel = (key) => (key ? (choice.labels?.[key] ?? getLabel(shape.properties[key], key)) : (choice.none ?? "—"));
  const id = `${getFieldId(field.path)}-choice-${choice.keys[0]}`;
  const items = keys.map((key) => ({ label: getKeyLabel(key), value: key }));
  const select = createSelect(items, keys.indexOf(selectedKey), (key) => switchKey(field, shape, choice, key), { id });
  const selected = choice.keys.filter((key) => !isMissing(object?.[key])).map((key, index) => renderField({ ...createChild(key, !index), label: getKeyLabel(key) }, { isBare: !index }));
  return [createElement("div", { class: "choice" }, createElement("div", { class: "field" }, createElement("label", { for: id }, choice.label), select), selected)];
}

/** `replaceRows` receives the indices of the rows to keep, in their new order. */
function renderRow(field, heading, index, count, replaceRows) {
  const indices = [...Array(count).keys()];
  const createMoveButton = (action, text, target) =>
    createActionButton(field, action, text, () => {
      replaceRows(indices.with(index, target).with(target, index));
    }, { disabled: !(target in indices), title: messages[action] });
  const removeButton = createActionButton(field, "remove", "✕", () => replaceRows(indices.toSpliced(index, 1)), { title: messages.remove });
  const buttons = createElement("div", { class: "row-actions" }, count > 1 && [createMoveButton("moveUp", "↑", index - 1), createMoveButton("moveDown", "↓", index + 1)], removeButton);
  const isScalar = findShape(listShapes(field.schema), getValue(field.path)).type === "scalar";
  const renderBody = () => renderField(field, { isBare: true });
  const body = isScalar || count <= MAX_UNFOLDED_ITEM_COUNT ? renderBody() : createDisclosure(`${getFieldId(field.path)}-row`, field.label, renderBody);
  return createElement("div", { class: `row${isScalar ? " is-inline" : ""}` }, createElement("div", { class: "row-heading" }, heading), body, buttons);
}

function renderList(field, shape) {
  const { schema, path, context } = field;
  const getItems = () => (Array.isArray(getValue(path)) ? getValue(path) : isMissing(getValue(path)) ? [] : [getValue(path)]);
  const items = getItems();
  const createItemField = (index) => ({ schema: getItemSchema(schema, shape, index), path: [...path, index], context, label: `${field.label} ${index + 1}`, isRequired: true });
  if (shape.prefixItems) return createElement("div", { class: "tuple" }, shape.prefixItems.map((_item, index) => renderField(createItemField(index), { isBare: true })));
  const replaceRows = (indices) => setValue(path, indices.length || field.isRequired ? indices.map((index) => getItems()[index]) : undefined);
  const addItem = () => setComputedValue(path, () => [...getItems(), createItem(schema, shape, items, context)], [...path, items.length]);
  return createElement(
    "div",
    { class: "rows" },
    items.map((_item, index) => renderRow(createItemField(index), `${index + 1}.`, index, items.length, replaceRows)),
    createActionButton(field, "add", `+ ${messages.add}`, addItem, { disabled: items.length >= shape.maxItems }),
  );
}

function renderMap(field, shape) {
  const { schema, path, context } = field;
  const getMap = () => (isObject(getValue(path)) ? getValue(path) : {});
  const keys = Object.keys(getMap());
  const keyProvider = schema["x-key-options"];
  const hasColumnKeys = ["predictors", "columns"].includes(keyProvider);
  function createKeyControl(key, index) {
    const attributes = { id: `${getFieldId(path)}-key-${index}`, "aria-label": `${messages.name}: ${field.label} ${index + 1}` };
    const renameKey = (name) => setValue(path, Object.fromEntries(Object.entries(getMap()).map(([other, value]) => [other === key ? name : other, value])));
    const names = listChoices(keyProvider, context).filter((name) => name === key || !keys.includes(name));
    const items = [...new Set([key, ...names])].map((name) => ({ label: name, value: name }));
    if (names.length) return createSelect(items, 0, renameKey, attributes);
    function onchange({ target }) {
      const name = target.value.trim();
      target.setCustomValidity(name !== key && keys.includes(name) ? messages.duplicateName : "");
      // After the focus has moved to the next field, so that the new form restores it there.
      if (target.reportValidity()) setTimeout(() => renameKey(name || key));
    }
    return createElement("input", { ...attributes, type: "text", class: "is-code", value: key, onchange });
  }
  const replaceRows = (indices) => setValue(path, indices.length || field.isRequired ? Object.fromEntries(indices.map((index) => [keys[index], getMap()[keys[index]]])) : undefined);
  async function addEntry() {
    const [key, value] = await computeWithChoices(() => createMapEntry(schema, shape, getMap(), context));
    await setComputedValue(path, () => ({ ...getMap(), [key]: value }), [...path, key]);
  }
  const rows = keys.map((key, index) => {
    const valueSchema = { ...getMapValueSchema(shape), "x-options": hasColumnKeys ? "levels" : undefined };
    const row = { schema: valueSchema, path: [...path, key], context: { ...context, column: key }, label: `${field.label}: ${key}`, isRequired: true };
    return renderRow(row, renderWithChoices(() => createKeyControl(key, index)), index, keys.length, replaceRows);
  });
  return createElement("div", { class: "rows" }, rows, createActionButton(field, "add", `+ ${messages.add}`, addEntry, { disabled: keys.length >= shape.maxProperties }));
}

export function renderEntry(section, name) {
  const field = { schema: getEntrySchema(section), path: [section, name], context: {}, label: name, isRequired: true };
  return renderField(field, { isBare: true });
}
