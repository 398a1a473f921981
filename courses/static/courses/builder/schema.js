// Reads the JSON Schema that courses/authoring/builder/form_schema.py annotates.

import { messages, settings } from "./settings.js";
import { isMissing, isObject } from "./values.js";

const CONTAINER_TYPES = ["object", "array"];

const dereference = (schema) => (schema.$ref ? settings.schema.$defs[schema.$ref.split("/").at(-1)] : schema);

function flattenUnion(schema) {
  const resolved = dereference(schema);
  const members = resolved.anyOf ?? resolved.oneOf;
  return members ? members.flatMap(flattenUnion) : resolved.type === "null" ? [] : [resolved];
}

/** The shapes that a value can have. All scalar types form one, {type: "scalar", types, values}. */
export function listShapes(schema) {
  const members = flattenUnion(schema);
  const scalars = members.filter(({ type }) => !CONTAINER_TYPES.includes(type));
  const getValues = (member) => member.enum ?? ("const" in member ? [member.const] : []);
  const scalar = {
    type: "scalar",
    types: new Set(scalars.filter((member) => !getValues(member).length).map(({ type }) => type ?? "string")),
    values: scalars.flatMap(getValues),
  };
  return [...(scalars.length ? [scalar] : []), ...members.filter(({ type }) => CONTAINER_TYPES.includes(type))];
}

export function findShape(shapes, value) {
  if (isMissing(value)) return shapes[0];
  const type = Array.isArray(value) ? "array" : isObject(value) ? "object" : "scalar";
  const countMatches = (shape) =>
    type === "array"
      ? Number(Array.isArray(value[0]) === flattenUnion(shape.items ?? {}).every((item) => item.type === "array"))
      : Object.keys(shape.properties ?? {}).filter((key) => key in value).length - (shape.required ?? []).filter((key) => !(key in value)).length / 10;
  return shapes.filter((shape) => shape.type === type).toSorted((a, b) => countMatches(b) - countMatches(a))[0] ?? shapes[0];
}

export const getMapValueSchema = (shape) => (isObject(shape.additionalProperties) ? shape.additionalProperties : Object.values(shape.patternProperties ?? {})[0]) ?? {};

export function getEntrySchema(section) {
  const shape = settings.schema.properties[section];
  return shape.items ?? getMapValueSchema(shape);
}

export const humanizeKey = (key) => (key.length > 2 ? key[0].toUpperCase() + key.slice(1).replaceAll("_", " ") : key);

export const getLabel = (schema, key) => schema["x-label"] ?? humanizeKey(key);

export function getShapeLabel(shape) {
  if (shape.type !== "object") return shape.type === "array" ? messages.list : messages.scalar;
  return humanizeKey((shape.title ?? "").replace(/Spec$/, "").replace(/(?<=.)([A-Z])/g, " $1").toLowerCase());
}

/** The schema of a list's item, which inherits the list's widget and options. */
export function getItemSchema(schema, shape, index) {
  return { ...(shape.prefixItems?.[index] ?? shape.items), "x-widget": schema["x-widget"], "x-options": schema["x-options"] };
}
