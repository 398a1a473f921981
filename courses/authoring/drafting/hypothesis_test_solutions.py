"""Generates R and Python code that stores a hypothesis test in `result`."""

import json

from courses.authoring.drafting.hypothesis_test_context import HypothesisTestContext

TABLE_TESTS = ("chisq.test", "fisher.test", "mcnemar.test")
PROPORTION_TESTS = ("prop.test", "binom.test")
SCIPY_GROUP_TESTS = {
    "t.test": "ttest_ind(*groups, equal_var=False)",
    "wilcox.test": "mannwhitneyu(*groups)",
    "oneway.test": "f_oneway(*groups)",
    "kruskal.test": "kruskal(*groups)",
}


def generate_test_solutions(context: HypothesisTestContext) -> dict[str, str]:
    """By language. Empty if base R has no function that takes these data."""
    if not (r_code := _generate_r(context)):
        return {}
    nodes = [*context.formula.right.walk(), *(context.formula.response.walk() if context.formula.response else ())]
    has_only_columns = all(node.kind in ("name", "number") or node.value in ("+", "Pair") for node in nodes)
    if not has_only_columns or not (lines := _generate_python(context)):
        return {"r": r_code}
    selection = f"complete = {context.table}.dropna(subset={json.dumps(context.used_columns)})"
    return {"python": "\n".join(["from scipy import stats", "", selection, *lines, ""]), "r": r_code}


def _generate_r(context: HypothesisTestContext) -> str | None:
    method, formula, table = context.result.method, context.formula, context.table
    if method in TABLE_TESTS:
        counts = context.weights or (formula.response.text if formula.response else "")
        return f"counts <- xtabs({f'{counts} ~'.strip()} {formula.right.text}, {table})\nresult <- {method}(counts)\n"
    if method in PROPORTION_TESTS and formula.response:
        response, has_groups = formula.response, bool(context.right_columns)
        if response.value == "cbind":
            counts = f"xtabs({formula.text}, {table})" if has_groups else f"with({table}, colSums({response.text}))"
        else:
            margins = f"{formula.right.text} + " * has_groups + f"factor({response.text})"
            counts = f"xtabs({f'{context.weights or ""} ~'.strip()} {margins}, {table})"
        success = 1 if response.value == "cbind" else 2
        arguments = f"counts[, {success}], rowSums(counts)" if has_groups else f"counts[{success}], sum(counts)"
        return f"counts <- {counts}\nresult <- {method}({arguments})\n"
    return None if method == "z.test" else f"result <- {method}({formula.text}, data = {table})\n"


def _generate_python(context: HypothesisTestContext) -> list[str] | None:
    method, responses, right = context.result.method, context.response_columns, context.right_columns
    if method in TABLE_TESTS:
        return _generate_python_table_test(context, right, context.weights or next(iter(responses), None))
    if method in PROPORTION_TESTS:
        return _generate_python_table_test(context, [*right, *responses], context.weights)
    columns = ", ".join(f'complete["{name}"]' for name in responses or right)
    if method == "cor.test":
        return [f"result = stats.pearsonr({columns})"]
    if right:
        groups = f'groups = [rows["{responses[0]}"] for _, rows in complete.groupby("{right[0]}")]'
        return [groups, f"result = stats.{SCIPY_GROUP_TESTS[method]}"]
    if method == "wilcox.test":
        return [f"result = stats.wilcoxon({columns})"]
    return [f"result = stats.{f'ttest_rel({columns})' if len(responses) > 1 else f'ttest_1samp({columns}, 0)'}"]


def _generate_python_table_test(
    context: HypothesisTestContext, margins: list[str], weights: str | None
) -> list[str] | None:
    counts = f"counts = complete.groupby({json.dumps(margins)})" + (f'["{weights}"].sum()' if weights else ".size()")
    method = context.result.method
    if len(margins) == 1:
        call = "binomtest(int(counts.iloc[1]), int(counts.sum()))" if method == "binom.test" else "chisquare(counts)"
    else:
        counts += ".unstack(fill_value=0)"
        # SciPy has no McNemar test, and only simulates Fisher's test of a larger table.
        is_two_by_two = all(context.frame[name].nunique() == 2 for name in margins)
        if method == "mcnemar.test" or (method == "fisher.test" and not is_two_by_two):
            return None
        call = "fisher_exact(counts)" if method == "fisher.test" else "chi2_contingency(counts)"
    return [counts, f"result = stats.{call}"]
