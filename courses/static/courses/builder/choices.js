// The names that a field can take: models, columns, coefficients and so on. Some must be fetched first.
// A field's `context` is {source: {section, name}, object, column}: the nearest source, and the object it is in.

import { settings } from "./settings.js";
import { getValue, listNames } from "./store.js";
import { runTask } from "./tasks.js";
import { isObject, mentionsName } from "./values.js";

export const SOURCE_SECTIONS = ["models", "tests", "scripts"];
const ERROR_LIFETIME_MS = 10_000;
const responses = new Map();
let pendingRequests = null;

function fetchCached(task, section, name) {
  const key = JSON.stringify([task, section, name, getValue([section, name]), section === "data" && getValue(["scripts"])]);
  if (!responses.has(key)) {
    const entry = {};
    entry.request = runTask(task, section, name).then((result) => {
      entry.result = result;
      // The cause may be transient, such as a lost connection.
      if (result.errors) setTimeout(() => responses.delete(key), ERROR_LIFETIME_MS);
    });
    responses.set(key, entry);
  }
  const { result, request } = responses.get(key);
  if (!result) pendingRequests?.push(request);
  return result ?? {};
}

/** Calls `compute`, and returns its value with the requests that it lacked the results of. */
export function trackRequests(compute) {
  const outerRequests = pendingRequests;
  const requests = (pendingRequests = []);
  try {
    return { value: compute(), requests };
  } finally {
    pendingRequests = outerRequests;
  }
}

export async function computeWithChoices(compute) {
  for (;;) {
    const { value, requests } = trackRequests(compute);
    if (!requests.length) return value;
    await Promise.all(requests);
  }
}

export const getLibrary = () => fetchCached("library", "models", "");

const getNames = (source, section) => (source?.section === section ? fetchCached("names", section, source.name) : {});

export function listColumns(source) {
  if (!source) return [];
  const table = source.section === "data" ? source.name : [getValue([source.section, source.name, "data"])].flat()[0];
  return typeof table === "string" ? (fetchCached("names", "data", table).columns ?? []) : [];
}

export const findColumn = (source, name) => listColumns(source).find((column) => column.name === name);

/** The source that `object` itself names, if any. */
export function findSource(shape, object) {
  for (const [key, schema] of Object.entries(shape.properties ?? {})) {
    const section = schema["x-options"] === "tables" ? "data" : schema["x-options"];
    const name = isObject(object) && key !== "against" ? [object[key]].flat()[0] : null;
    if (name && typeof name === "string" && [...SOURCE_SECTIONS, "data"].includes(section)) return { section, name };
  }
  return null;
}

export const enterObject = (shape, object, context) => ({ source: findSource(shape, object) ?? context.source, object });

/** The first table is the default: the one that the author came from, or else one that the lesson uses. */
const rankTable = (name) => (name === settings.table ? 2 : Number(mentionsName(SOURCE_SECTIONS.map((section) => getValue([section])), name)));

const PROVIDERS = {
  ...Object.fromEntries(SOURCE_SECTIONS.map((section) => [section, () => listNames(section)])),
  tables: () => [
    ...new Set([
      ...settings.tables.toSorted((a, b) => rankTable(b) - rankTable(a)),
      ...listNames("scripts").flatMap((name) => getValue(["scripts", name, "tables"]) ?? []),
    ]),
  ],
  exercises() {
    const ids = listNames("exercises");
    return ids.slice(0, ids.indexOf(settings.exercise)).filter((id) => getValue(["exercises", id, "variants"]));
  },
  anchors: () => settings.anchors,
  alternatives: () => ["two.sided", "less", "greater"],
  families: () => Object.keys(getLibrary().links ?? {}),
  links: ({ object }) => getLibrary().links?.[object?.family ?? "gaussian"] ?? [],
  methods: () => Object.keys(getLibrary().arguments ?? {}),
  coefficients: ({ source }) => getNames(source, "models").coefficients ?? [],
  terms: ({ source }) => getNames(source, "models").terms ?? [],
  predictors: ({ source }) => getNames(source, "models").predictors ?? [],
  variables: ({ source }) => getNames(source, "scripts").variables ?? [],
  columns: ({ source }) => listColumns(source).map(({ name }) => name),
  levels({ source, object, column }) {
    const description = findColumn(source, column ?? object?.name);
    return description && (description.type !== "number" || !column) ? description.levels : [];
  },
};

export const listChoices = (provider, context) => PROVIDERS[provider]?.(context) ?? [];

/** The keys that a choice of the layout offers, given the object's own source or else the one that it inherits. */
export function listOfferedKeys(choice, shape, object, context) {
  if (!choice.by_source) return choice.keys.filter((key) => key in shape.properties);
  const source = findSource(shape, object);
  return source ? choice.by_source[source.section] : [...choice.by_source[""], ...(choice.by_source[context.source?.section] ?? [])];
}
