// The plain values of a YAML file. A float with an integral value stays raw JSON, because a key of 12.0 is not exact.
// So does an integer that a double would round.

const isRaw = (value) => JSON.isRawJSON?.(value) ?? false;

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !isRaw(value);

export const isMissing = (value) => value === undefined || value === null;

export function parseJson(text) {
  return JSON.parse(text, (_key, value, context) => (Number.isInteger(value) && context && (/[.e]/i.test(context.source) || !Number.isSafeInteger(value)) ? JSON.rawJSON(context.source) : value));
}

export const cloneValue = (value) => (value === undefined ? undefined : parseJson(JSON.stringify(value)));

export const formatScalar = (value) => (isMissing(value) ? "" : isRaw(value) ? value.rawJSON : typeof value === "object" ? JSON.stringify(value) : String(value));

/** Text that fits none of `types` stays text, so that the server's error quotes it. */
export function parseScalar(text, types) {
  const trimmed = text.trim();
  if (types.has("boolean") && /^(true|false)$/i.test(trimmed)) return trimmed.toLowerCase() === "true";
  if (!types.has("number") && !types.has("integer")) return text;
  // "1,000" may be 1 or 1000.
  if (/^[-−]?[1-9]\d{0,2},\d{3}$/.test(trimmed)) return text;
  const number = trimmed.replace("−", "-").replace(/^(-?)\./, "$10.").replace(types.has("string") ? /$^/ : ",", ".");
  return /^-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]?\d{1,2})?$/i.test(number) ? parseJson(number) : text;
}

export function createUniqueName(prefix, usedNames, separator = "") {
  for (let number = 1; ; number++) if (!usedNames.includes(`${prefix}${separator}${number}`)) return `${prefix}${separator}${number}`;
}

/** Whether any string in `value` is `name`, or with `isInText` contains it as a word. */
export function mentionsName(value, name, isInText = false) {
  if (typeof value === "string") return isInText ? (value.match(/[\p{L}\p{N}_-]+/gu) ?? []).includes(name) : value === name;
  return typeof value === "object" && value !== null && Object.entries(value).some(([key, child]) => key !== "id" && mentionsName(child, name, isInText));
}
