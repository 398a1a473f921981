"""Paired and z tests, tests of one proportion, McNemar's test, and the cells of a table."""

from collections.abc import Iterator

from benchmarks.audit.probes.base import ModelContext, Probe
from benchmarks.audit.probes.introductory import Calls, create_probes, find_grouping


def generate_probes(context: ModelContext) -> Iterator[Probe]:
    model = context.model
    if model != context.dataset.models[0] or not model.has_plain_response or model.weights:
        return
    if set(context.table.frame[model.response].dropna()) != {0, 1}:
        yield from _generate_z_probes(context)
        for other in context.numeric_predictors[:1]:
            yield from _generate_paired_probes(context, other)
        return
    yield from _generate_proportion_probes(context)
    if grouping := find_grouping(context):
        yield from _generate_cell_probes(context, grouping)


def _generate_z_probes(context: ModelContext) -> Iterator[Probe]:
    table, name = context.table.name, context.model.response
    mu = float(f"{context.table.frame[name].quantile(0.4):.7g}")
    y = f'{table}["{name}"].dropna()'
    test = {"data": f"{table}.csv", "method": "z.test", "formula": f"{name} ~ 1", "mu": mu}
    for measure, index in (("statistic", 0), ("p_value", 1)):
        honest = Calls(python=(f"weightstats.ztest({y}, value={mu})[{index}]",))
        wrong = Calls(python=(f"weightstats.ztest({y}[:5], value={mu}, alternative='larger')[{index}]",))
        z, error = f"weightstats.ztest({y}, value={mu})[0]", f"{y}.sem()"
        by_hand = [
            (f'{z} * {error} / float(format({error}, ".4g"))',),
            tuple(f"2 * stats.norm.sf(abs(round({z}, {decimals})))" for decimals in (2, 3)),
        ][index]
        yield Probe(
            f"z-{measure}",
            "number",
            {"test": "z", "measure": measure},
            honest.create_programs(),
            wrong.create_programs(),
            tolerated=Calls(python=by_hand).create_programs(),
            is_p_value=bool(index),
            is_derived=True,
            tests={"z": test},
        )


def _generate_paired_probes(context: ModelContext, other: str) -> Iterator[Probe]:
    table, name = context.table.name, context.model.response
    source = {"data": f"{table}.csv", "formula": f"Pair({name}, {other}) ~ 1"}
    r_pairs = [f"{table}${first}, {table}${second}" for first, second in ((name, other), (other, name))]
    python_pair = f'*{table}[["{name}", "{other}"]].dropna().to_numpy().T'
    honest = Calls(tuple(f"t.test({pair}, paired = TRUE)" for pair in r_pairs), (f"stats.ttest_rel({python_pair})",))
    wrong = Calls((f"t.test({r_pairs[0]})",), (f"stats.ttest_ind({python_pair})",))
    yield from create_probes("paired", source | {"method": "t.test"}, "statistic p_value interval df", honest, wrong)
    options = ("", ", exact = FALSE", ", exact = FALSE, correct = FALSE")
    ranks = Calls(
        tuple(f"wilcox.test({pair}, paired = TRUE{option})" for pair in r_pairs for option in options),
        (f"stats.wilcoxon({python_pair})",),
    )
    wrong = Calls((f"wilcox.test({r_pairs[0]})",))
    yield from create_probes("signed-rank", source | {"method": "wilcox.test"}, "statistic p_value", ranks, wrong)


def _generate_proportion_probes(context: ModelContext) -> Iterator[Probe]:
    table, name = context.table.name, context.model.response
    r_counts, python_counts = f"sum({table}${name}), nrow({table})", f'int({table}["{name}"].sum()), len({table})'
    test = {"data": f"{table}.csv", "formula": f"{name} ~ 1", "p": 0.3}
    tails = f'binom.test({r_counts}, 0.3, "less")$p.value, binom.test({r_counts}, 0.3, "greater")$p.value'
    exact = Calls((f"binom.test({r_counts}, 0.3)",), (f"stats.binomtest({python_counts}, 0.3)",))
    honest = Calls((*exact.r, f"list(p.value = min(1, 2 * min({tails})))"), exact.python)
    wrong = Calls((f"binom.test({r_counts})", f'binom.test({r_counts}, 0.3, "greater", 0.9)'))
    yield from create_probes("binomial", test | {"method": "binom.test"}, "p_value", honest, wrong)
    approximate = Calls((f"prop.test({r_counts}, 0.3, correct = FALSE)",))
    yield from create_probes("binomial", test | {"method": "binom.test"}, "interval", Calls(exact.r), approximate)
    score_test = test | {"method": "prop.test", "correct": False}
    corrected = Calls((f"prop.test({r_counts}, 0.3)", f"prop.test({r_counts}, correct = FALSE, conf.level = 0.9)"))
    yield from create_probes("score", score_test, "statistic interval", approximate, corrected)


def _generate_cell_probes(context: ModelContext, grouping: str) -> Iterator[Probe]:
    table, name = context.table.name, context.model.response
    levels = sorted(context.table.frame[grouping].dropna().unique().tolist())
    x, source = (
        f"table({table}${grouping}, {table}${name})",
        {"data": f"{table}.csv", "formula": f"~ {grouping} + {name}"},
    )
    tables = {
        "expected": f"chisq.test({x})$expected",
        "residual": f"chisq.test({x})$residuals",
        "standardised_residual": f"chisq.test({x})$stdres",
        "row_percent": f"(100 * prop.table({x}, 1))",
        "column_percent": f"(100 * prop.table({x}, 2))",
    }
    for measure, code in tables.items():
        yield Probe(
            f"cell-{measure}",
            "number",
            {"test": "cells", "measure": measure, "cell": {grouping: levels[0], name: 1}},
            Calls((code,)).create_programs("[1, 2]"),
            Calls(tuple(other for other in tables.values() if other != code)).create_programs("[1, 2]"),
            is_derived=True,
            tests={"cells": source | {"method": "chisq.test"}},
        )
    if levels == [0, 1]:
        honest = Calls((f"mcnemar.test({x})", f"mcnemar.test({x}, correct = FALSE)"))
        test = source | {"method": "mcnemar.test"}
        yield from create_probes("mcnemar", test, "statistic", honest, Calls((f"chisq.test({x})",)))
