// Reads and writes the simple part of a formula: its response, and the columns that are whole terms.

const ONE_SIDED_METHODS = ["chisq.test", "fisher.test", "mcnemar.test", "cor.test"];
const MAX_SUGGESTED_LEVEL_COUNT = 12;

export const quoteName = (name) => (/^[\p{L}.][\p{L}\p{N}._]*$/u.test(name) ? name : `\`${name}\``);

export function parseFormula(formula) {
  const [response, right = ""] = formula.split(/~(.*)/s);
  const terms = [""];
  let depth = 0;
  let isQuoted = false;
  for (const character of right) {
    if (character === "`") isQuoted = !isQuoted;
    if (!isQuoted) depth += (character === "(") - (character === ")");
    if (character === "+" && !depth && !isQuoted) terms.push("");
    else terms[terms.length - 1] += character;
  }
  return { response: response.trim(), terms: terms.map((term) => term.trim()).filter((term) => term && term !== "1") };
}

export const formatFormula = ({ response, terms }) => `${response} ~ ${terms.join(" + ") || "1"}`.trim();

/** A formula that the model, or the test `method`, can be computed from. */
export function suggestFormula(columns, method) {
  const selectNames = (predicate) => columns.filter(predicate).map(({ name }) => quoteName(name));
  const isGrouping = (column) => column.distinct_count > 1 && column.distinct_count <= MAX_SUGGESTED_LEVEL_COUNT;
  const numbers = [
    ...selectNames((column) => column.type === "number" && !isGrouping(column)),
    ...selectNames((column) => column.type === "number" && isGrouping(column)),
  ];
  const groups = [...new Set([...selectNames((column) => column.type !== "number" && isGrouping(column)), ...selectNames(isGrouping)])];
  const binary = selectNames((column) => column.distinct_count === 2);
  if (ONE_SIDED_METHODS.includes(method)) return formatFormula({ response: "", terms: (method === "cor.test" ? numbers : groups).slice(0, 2) });
  if (["prop.test", "binom.test"].includes(method)) return formatFormula({ response: binary[0] ?? "", terms: [] });
  const [response = ""] = numbers;
  const candidates = !method ? [...numbers, ...groups] : ["oneway.test", "kruskal.test"].includes(method) ? groups : binary;
  return formatFormula({ response, terms: candidates.filter((name) => name !== response).slice(0, 1) });
}
