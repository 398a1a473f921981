// The initial value of a new field, chosen so that it gives a preview wherever that is possible.

import { computeWithChoices, enterObject, findColumn, listChoices, listColumns, listOfferedKeys } from "./choices.js";
import { suggestFormula } from "./formulas.js";
import { getEntrySchema, getItemSchema, getMapValueSchema, listShapes } from "./schema.js";
import { listNames } from "./store.js";
import { createUniqueName, isMissing } from "./values.js";

export const listEnumValues = (schema, shape, context) => schema["x-enum-by-source"]?.[context.source?.section] ?? shape.values;

function createScalar(schema, shape, context) {
  if (schema["x-widget"] === "formula") return suggestFormula(listColumns(context.source), context.object?.method);
  const provider = schema["x-options"];
  if (provider === "columns") {
    const unused = listColumns(context.source).filter(({ name }) => !Object.values(context.object ?? {}).includes(name));
    return (unused.find(({ type }) => type === "number") ?? unused[0])?.name ?? "";
  }
  const choices = [...listEnumValues(schema, shape, context), ...listChoices(provider, context)];
  const choice = choices.find((value) => value !== "(Intercept)") ?? choices[0];
  if (choice !== undefined) return choice;
  return shape.types.has("string") ? "" : shape.types.has("boolean") ? false : 1;
}

export function createItem(schema, shape, items, context) {
  const item = createDefault(getItemSchema(schema, shape, items.length), context);
  return item?.id === "" ? { ...item, id: createUniqueName("part", items.map((other) => other?.id)) } : item;
}

/** The [key, value] to add to `map`. */
export function createMapEntry(schema, shape, map, context) {
  const provider = schema["x-key-options"];
  const candidates = provider ? listChoices(provider, context) : [..."abcdefghijklmnopqrstuvwxyz"];
  const key = candidates.find((name) => !(name in map)) ?? createUniqueName("name", Object.keys(map));
  const column = ["predictors", "columns"].includes(provider) && findColumn(context.source, key);
  return [key, column ? column.typical_value : createDefault(getMapValueSchema(shape), context)];
}

/** Adds what is required but missing. `inherited` is the context around the object. */
export function completeObject(shape, object, inherited, { isNew = false } = {}) {
  const addField = (key) => {
    const schema = shape.properties[key];
    object[key] ??= schema["x-initial"] ?? createDefault(schema, enterObject(shape, object, inherited));
  };
  const layout = shape["x-layout"] ?? [];
  const isRequired = (key) => shape.required?.includes(key) || (isNew && "x-initial" in shape.properties[key]);
  for (const entry of [...("id" in shape.properties ? ["id"] : []), ...layout, ...Object.keys(shape.properties)]) {
    if (typeof entry === "string") {
      const { "x-options": provider, "x-widget": widget } = shape.properties[entry];
      const isExpected = isNew && layout.includes(entry) && shape.title !== "ScriptSpec" && (["tables", "models"].includes(provider) || widget === "formula");
      if (isRequired(entry) || (isExpected && (provider ? listChoices(provider, inherited).length : object.data))) addField(entry);
    } else if (entry.keys.every((key) => isMissing(object[key]))) {
      const offered = listOfferedKeys(entry, shape, object, inherited);
      const hasChoices = (key) => key !== "data" && listChoices(shape.properties[key]["x-options"], inherited).length;
      const key = entry.none ? isNew && !inherited.source && offered.find(hasChoices) : offered[0];
      if (key) addField(key);
    }
  }
  return object;
}

export function createDefault(schema, context, shape = listShapes(schema)[0]) {
  if (shape.type === "scalar") return createScalar(schema, shape, context);
  if (shape.properties) return completeObject(shape, {}, context, { isNew: true });
  if (shape.type === "array") {
    const items = [];
    while (items.length < (shape.prefixItems?.length ?? shape.minItems ?? 1)) items.push(createItem(schema, shape, items, context));
    return items;
  }
  const map = {};
  const count = schema["x-key-options"] === "predictors" ? listChoices("predictors", context).length : (shape.minProperties ?? 1);
  while (Object.keys(map).length < count) Object.assign(map, Object.fromEntries([createMapEntry(schema, shape, map, context)]));
  return map;
}

/** The [name, value] of a new model, test, script or display. */
export async function createEntry(section) {
  const value = await computeWithChoices(() => createDefault(getEntrySchema(section), {}));
  if (section === "scripts") value.data = listChoices("tables", {}).slice(0, 1);
  return [createUniqueName(section.slice(0, -1), listNames(section)), value];
}
