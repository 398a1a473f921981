// Completion for the source view. It scans the text itself, because YAML is rarely valid while it is being typed.

// By key, the list of names that its value is chosen from.
const NAMES_BY_KEY = {
  model: "models", models: "models", against: "models", test: "tests", script: "scripts", same_as: "exercises",
  data: "files", file: "files",
  ...Object.fromEntries(
    ["coefficient", "ratio", "percent_change", "standard_error", "statistic", "p_value", "variance", "vif", "cumulative_ratio", "count_part", "zero_part"]
      .map((key) => [key, "coefficients"]),
  ),
  ...Object.fromEntries(
    ["formula", "weights", "subset", "where", "name", "column", "columns", "rows", "x", "y", "by", "with", "cluster", "term"]
      .map((key) => [key, "columns"]),
  ),
};
// By key, the list of names that the keys of its mapping are chosen from.
const KEY_NAMES_BY_KEY = { contrast: "coefficients", prediction: "columns", at: "columns", rows: "columns", columns: "columns", factors: "columns", data: "files" };
const TEXT_REFERENCES = [
  [/@exercise +([\w-]*)$/, "exercises"],
  [/::: *show +([\w-]*)$/, "displays"],
  [/\{\{ *(\w*)$/, "values"],
];
const LIST_ITEM = 0;
const BLOCK_KEY = /^([^\s:{["'#][^:{[]*|"[^"]*"|'[^']*'):(?: +|$)/;
const FLOW_TOKEN = /"(?:[^"\\]|\\.)*"|'[^']*'|(?:^|\s)#.*|:(?: +|$)|[{}[\],]|[^]/g;

// Returns the YAML path at the end of `text`, and whether a key is being typed there; or null inside a block scalar.
export function findCursorContext(text) {
  const block = []; // { indent, step }
  const flow = []; // { isMapping, key }
  let scalarIndent = null;
  let isKey = true;
  let word = "";
  const lines = text.split("\n");
  for (const [index, line] of lines.entries()) {
    let indent = line.search(/\S|$/);
    let rest = line.slice(indent);
    const isBlank = !rest || rest.startsWith("#");
    if (index < lines.length - 1 && isBlank) continue;
    if (scalarIndent !== null && indent > scalarIndent) continue;
    scalarIndent = null;
    // An unclosed bracket does not extend past its entry.
    if (flow.length && indent <= block.at(-1)?.indent) flow.length = 0;
    if (!flow.length) {
      const isItem = /^-( |$)/.test(rest);
      // A list may have the same indentation as its key.
      const isClosed = (top) => top.indent > indent || (top.indent === indent && !(isItem && top.step !== LIST_ITEM));
      while (block.length && isClosed(block.at(-1))) block.pop();
      for (let dash; (dash = rest.match(/^-( +|$)/)); ) {
        block.push({ indent, step: LIST_ITEM });
        [indent, rest] = [indent + dash[0].length, rest.slice(dash[0].length)];
      }
      const key = rest.match(BLOCK_KEY);
      if (key) block.push({ indent, step: key[1].replace(/^["']|["']$/g, "") });
      [isKey, rest] = [!key, rest.slice(key?.[0].length ?? 0)];
      if (/^[|>]/.test(rest)) scalarIndent = block.at(-1)?.indent ?? 0;
      if (!/^[{[]/.test(rest)) continue;
    }
    for (const [token] of rest.matchAll(FLOW_TOKEN)) {
      const top = flow.at(-1);
      if (token === "{" || token === "[") flow.push({ isMapping: token === "{", key: null });
      else if (token === "}" || token === "]") flow.pop();
      else if (token === "," && top) top.key = null;
      else if (token.startsWith(":") && top?.isMapping && top.key === null) top.key = word.trim();
      word = /^[{}[\],:]/.test(token) ? "" : word + token;
    }
    isKey = Boolean(flow.at(-1)?.isMapping && flow.at(-1).key === null);
  }
  if (scalarIndent !== null) return null;
  const flowSteps = flow.map(({ isMapping, key }) => (isMapping ? key : LIST_ITEM)).filter((step) => step !== null);
  return { path: [...block.map(({ step }) => step), ...flowSteps], isKey };
}

function findSchemas(root, path) {
  function expandAlternatives(schema) {
    if (typeof schema !== "object" || !schema) return [];
    if (schema.$ref) return expandAlternatives(root.$defs[schema.$ref.split("/").at(-1)]);
    return (schema.anyOf ?? schema.oneOf)?.flatMap(expandAlternatives) ?? [schema];
  }
  const getChildren = (schema, step) =>
    step === LIST_ITEM
      ? [schema.items]
      : [schema.properties?.[step] ?? schema.additionalProperties, ...Object.values(schema.patternProperties ?? {})];
  return path.reduce(
    (schemas, step) => schemas.flatMap((schema) => getChildren(schema, step)).flatMap(expandAlternatives),
    expandAlternatives(root),
  );
}

function listYamlOptions({ path, isKey }, root, names) {
  const schemas = findSchemas(root, path);
  const key = path.findLast((step) => step !== LIST_ITEM);
  const properties = isKey ? schemas.flatMap((schema) => Object.entries(schema.properties ?? {})) : [];
  if (properties.length) return properties.map(([label, { description }]) => ({ label, apply: `${label}: `, info: description }));
  if (isKey && schemas.some((schema) => schema.type === "object")) {
    return (names[KEY_NAMES_BY_KEY[key]] ?? []).map((label) => ({ label, apply: `${label}: ` }));
  }
  const literals = schemas.flatMap((schema) => schema.enum ?? schema.const ?? (schema.type === "boolean" ? [true, false] : []));
  const takesName = schemas.some((schema) => schema.type === "string" && !schema.enum && !schema.const);
  return [...literals, ...((takesName && names[NAMES_BY_KEY[key]]) || [])].map((value) => ({ label: String(value) }));
}

// `names` holds lists such as `columns` and `coefficients`. `isExplicit` is whether the author pressed Ctrl+Space.
export function findCompletions(text, isExplicit, schema, names) {
  const line = text.slice(text.lastIndexOf("\n") + 1);
  for (const [pattern, list] of TEXT_REFERENCES) {
    const match = line.match(pattern);
    if (match) return { prefix: match[1], options: (names[list] ?? []).map((label) => ({ label })) };
  }
  const context = schema && findCursorContext(text);
  const prefix = line.match(/[\p{L}\p{M}\p{N}_.]*$/u)[0];
  if (!context || !(prefix || isExplicit)) return null;
  const options = listYamlOptions(context, schema, names);
  return { prefix, options: [...new Map(options.map((option) => [option.label, option])).values()] };
}
