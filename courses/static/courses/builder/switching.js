// Changes that affect several fields of an object: another answer kind, source or quantity.

import { computeWithChoices, enterObject, getLibrary, listChoices, listColumns, listOfferedKeys, SOURCE_SECTIONS } from "./choices.js";
import { addSource } from "./controls.js";
import { completeObject, createDefault } from "./defaults.js";
import { suggestFormula } from "./formulas.js";
import { listShapes } from "./schema.js";
import { getValue, setValue } from "./store.js";
import { cloneValue, isMissing } from "./values.js";

const TEST_KEYS = ["method", "data", "formula", "subset", "order"];
// The values that a choice has replaced, by path, so that choosing that key again restores them.
const replacedValues = new Map();

export const findSelectedKey = (choice, object) => choice.keys.find((key) => !isMissing(object?.[key]));

export function isApplicable(shape, object, key) {
  if (shape.title === "HypothesisTestSource" && !TEST_KEYS.includes(key)) {
    return getLibrary().arguments?.[object.method]?.[object.data ? "formula" : "summary_statistics"].includes(key);
  }
  return shape.properties[key]["x-requires"]?.some((sibling) => !isMissing(object[sibling])) ?? true;
}

/** Removes the fields that no longer apply, and adds those that now do. */
function repairObject(shape, object, context) {
  for (const choice of shape["x-layout"].filter((entry) => entry.by_source)) {
    const key = findSelectedKey(choice, object);
    const { "x-options": provider, "x-enum-by-source": enums } = shape.properties[key] ?? {};
    const inner = enterObject(shape, object, context);
    const names = enums?.[inner.source?.section] ?? listChoices(provider, inner);
    const isUnknown = typeof object[key] === "string" && names.length && !names.includes(object[key]);
    if (isUnknown || !listOfferedKeys(choice, shape, object, context).includes(key)) delete object[key];
  }
  completeObject(shape, object, context);
  for (const key of Object.keys(object)) if (key in shape.properties && !isApplicable(shape, object, key)) delete object[key];
  return object;
}

function convertValue(shape, oldKey, oldValue, newKey) {
  const getTitle = (key) => listShapes(shape.properties[key])[0].title;
  const [oldSchema, newSchema] = [shape.properties[oldKey], shape.properties[newKey]];
  if (newKey === "parts") return [{ id: "part1", prompt: "", [oldKey]: oldValue }];
  if (oldKey === "parts") return oldValue[0]?.[newKey];
  const hasSameOptions = newSchema["x-options"] && newSchema["x-options"] === oldSchema["x-options"];
  return hasSameOptions || (getTitle(newKey)?.endsWith("Spec") && getTitle(newKey) === getTitle(oldKey)) ? oldValue : undefined;
}

/** Replaces the key of `choice` that the object has by `newKey`, in the same position. */
export async function switchKey({ path, context }, shape, choice, newKey) {
  const provider = shape.properties[newKey]?.["x-options"];
  if (SOURCE_SECTIONS.includes(provider) && !listChoices(provider, context).length) await addSource(provider);
  const object = await computeWithChoices(() => {
    const old = cloneValue(getValue(path)) ?? {};
    const oldKey = findSelectedKey(choice, old);
    const getMemoryKey = (key) => JSON.stringify([path, key, enterObject(shape, choice.none ? {} : old, context).source]);
    if (oldKey) replacedValues.set(getMemoryKey(oldKey), cloneValue(old[oldKey]));
    const entries = Object.entries(old).filter(([key]) => !choice.keys.includes(key));
    if (newKey) {
      const remembered = cloneValue(replacedValues.get(getMemoryKey(newKey)));
      const converted = oldKey && convertValue(shape, oldKey, old[oldKey], newKey);
      const value = (newKey === "parts" ? (remembered ?? converted) : (converted ?? remembered)) ?? createDefault(shape.properties[newKey], enterObject(shape, old, context));
      entries.splice(oldKey ? Object.keys(old).indexOf(oldKey) : entries.length, 0, [newKey, value]);
    }
    return repairObject(shape, Object.fromEntries(entries), context);
  });
  setValue(path, object);
}

/** Sets a field on which its siblings depend: a source, a test's method or a model's family. */
export async function setControllingField({ path, context }, shape, key, value) {
  const object = await computeWithChoices(() => {
    const changed = { ...cloneValue(getValue(path)), [key]: value };
    if (value === undefined) delete changed[key];
    if (key === "family") delete changed.link;
    else if (shape.properties.formula?.["x-widget"] === "formula") {
      const columns = changed.data ? listColumns({ section: "data", name: changed.data }) : [];
      if (changed.data) changed.formula = suggestFormula(columns, changed.method);
      else delete changed.formula;
    }
    return repairObject(shape, changed, context);
  });
  setValue(path, object);
}
