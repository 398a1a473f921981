"""Summaries of a column, of a table or of a model's data."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from glmkit.descriptive import CORRELATION_METHODS, SUMMARIES, compute_correlation, compute_quantile, compute_summary
from glmkit.descriptive.quantiles import QUARTILE_METHODS
from glmkit.descriptive.samples import drop_incomplete_rows
from glmkit.formula.parser import parse_formula
from glmkit.hypothesis_tests.formulas import read_numbers
from grading.core.schema import Cell, SpecError, create_unknown_name_error
from grading.numbers.builders import Count, build_product
from grading.numbers.expressions import Expression, substitute
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.estimates import resolve_number
from grading.quantities.methods import combine_methods
from grading.quantities.spec import INTERVAL_TYPES, QuantitySpec
from grading.sources.fit_expressions import compute_tolerance_scale
from grading.sources.tables import TableResult, create_summary_leaf

# R's and NumPy's default, then those of Minitab and SPSS, of SAS, and of textbooks.
ACCEPTED_QUANTILE_METHODS = ("type7", "type6", "type2", "type1", *QUARTILE_METHODS)
_QUARTILE_PROBABILITIES = {"lower_quartile": 0.25, "upper_quartile": 0.75}


@dataclass(frozen=True)
class Selection:
    """The rows of one column that a summary covers."""

    spec: QuantitySpec
    scope: Scope
    table: pd.DataFrame
    name: str
    where: dict[str, Cell]

    @cached_property
    def column(self) -> pd.Series:
        return read_column(self.table, self.name)

    @cached_property
    def is_selected(self) -> np.ndarray:
        matches = (read_column(self.table, name).to_numpy() == cell for name, cell in self.where.items())
        return np.logical_and.reduce([self.column.notna().to_numpy(), *matches])

    @cached_property
    def values(self) -> np.ndarray:
        if self.column.dtype.kind not in "biuf":
            raise SpecError(("name",), f'"{self.name}" holds text, so it has only a count, a proportion or a percent.')
        return self.column.to_numpy(dtype=float, na_value=np.nan)[self.is_selected]

    @property
    def is_integer(self) -> bool:
        # A missing value makes a column of integers floating-point.
        return self.column.dtype.kind in "biuf" and bool((self.column.dropna().astype(float) % 1 == 0).all())

    def create_leaf(self, label: str, value: float, *, is_count: bool = False) -> Expression:
        label = f"{self.spec.source_id}: {label} of {self.name} where {self.where}"
        return ("name", label, Count(value) if is_count else float(value))

    def count_rows(self) -> Expression:
        return self.create_leaf("count", self.is_selected.sum(), is_count=True)

    def summarise(self, summary: str) -> Expression:
        return create_summary_leaf(summary, compute_summary(self.values, summary))


def read_column(table: pd.DataFrame, name: str) -> pd.Series:
    """`name` may also be an expression of a formula, such as `after - before` or `mpg > 20`."""
    if name in table.columns:
        return table[name]
    if re.fullmatch(r"[\w. ]*", name):
        raise create_unknown_name_error("column", name, table.columns)
    return pd.Series(read_numbers(parse_formula(f"~ I({name})").right, table))


def derive_column(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.column and spec.source_id
    source, summary = scope.get_result(spec.source_id), spec.column.summary or ""
    table = source.table if isinstance(source, TableResult) else source.model.data
    where = {name: scope.resolve_cell(cell) for name, cell in spec.column.where.items()}
    selection = Selection(spec, scope, table, str(scope.resolve_cell(spec.column.name)), where)
    if spec.column.row is not None:
        return _derive_cell(selection, int(resolve_number(scope, spec.column.row)))
    row_count, minimum = selection.is_selected.sum(), max(1, SUMMARIES.get(summary, SUMMARIES["mean"]).min_size)
    if row_count < minimum:
        message = f"`where={where}` matches {row_count} rows; `summary={summary}` requires at least {minimum}."
        raise SpecError(("where",), message)
    derive_summary = _SUMMARY_DERIVERS[summary]
    derivation = derive_summary(selection, summary)

    def generate_mistakes() -> Iterator[MistakeRule]:
        if where:
            yield MistakeRule("all-rows", derive_summary(replace(selection, where={}), summary).expression)
        yield from derivation.mistake_rules

    return replace(
        derivation, mistake_rules=generate_mistakes(), tolerance_scale=_get_tolerance_scale(selection, summary)
    )


def _get_tolerance_scale(selection: Selection, summary: str) -> float:
    """Absolute tolerances shrink with a column in tiny units."""
    if _SUMMARY_DERIVERS[summary] is _derive_frequency or summary in ("correlation", "spearman", "kendall"):
        return 1.0
    scale = compute_tolerance_scale(float(np.ptp(selection.values)))
    return scale**2 if summary in ("variance", "covariance") else scale


def _derive_cell(selection: Selection, row_number: int) -> Derivation:
    if not 1 <= row_number <= len(selection.column):
        raise SpecError(("row",), f"The table has {len(selection.column)} rows.")
    cell = selection.column.iloc[row_number - 1]
    if selection.column.dtype.kind not in "biuf":
        return Derivation(str(cell))
    leaf = selection.create_leaf(f"row {row_number}", cell, is_count=selection.is_integer)
    return Derivation(leaf, is_integer=selection.is_integer)


def _derive_total(selection: Selection, summary: str) -> Derivation:
    """A sum, an extreme or their range, which are integers in a column of integers."""
    value = selection.create_leaf(summary, compute_summary(selection.values, summary), is_count=selection.is_integer)
    return Derivation(value, is_integer=selection.is_integer)


def _derive_centre(selection: Selection, summary: str) -> Derivation:
    def generate_mistakes() -> Iterator[MistakeRule]:
        values = selection.values
        if summary == "mean":
            yield MistakeRule("median-not-mean", selection.summarise("median"), minor=True)
            return
        yield MistakeRule("mean-not-median", selection.summarise("mean"), minor=True)
        middle = [(len(values) - 1) // 2, len(values) // 2]
        yield MistakeRule("not-sorted", float(values[middle].mean()), minor=True)
        for index in middle:
            yield MistakeRule("one-middle-value", float(np.sort(values)[index]), minor=True, form=str(index))

    return Derivation(selection.summarise(summary), generate_mistakes())


def _derive_spread(selection: Selection, summary: str) -> Derivation:
    size, sd = selection.count_rows(), selection.summarise("sd")
    spreads = {"variance": ("^", sd, 2.0), "sd": sd, "standard_error": ("/", sd, ("sqrt", size))}
    value, df_ratio = spreads[summary], ("/", ("-", size, 1.0), size)
    mistakes = {
        "variance": [
            MistakeRule("standard-deviation", sd),
            MistakeRule("not-divided-by-df", ("*", value, ("-", size, 1.0))),
        ],
        "sd": [MistakeRule("no-square-root", spreads["variance"]), MistakeRule("se-for-sd", spreads["standard_error"])],
        "standard_error": [
            MistakeRule("sd-for-se", sd),
            MistakeRule("n-not-rooted", ("/", sd, size)),
            MistakeRule("variance", ("^", value, 2.0)),
        ],
    }[summary]
    divided = ("*", value, df_ratio if summary == "variance" else ("sqrt", df_ratio))
    # The same by way of the variance, so that an earlier answer for that carries forward too.
    from_variance = ("sqrt", spreads["variance"])
    routes = [] if summary == "variance" else [substitute(value, {sd: from_variance})]
    return Derivation(value, [*mistakes, MistakeRule("divided-by-n", divided, minor=True)], routes, minimum=0)


def _derive_quantile(selection: Selection, summary: str) -> Derivation:
    spec, values = selection.spec, selection.values
    assert spec.column
    probability = _QUARTILE_PROBABILITIES.get(summary, 0.75)
    if spec.column.probability is not None:
        probability = resolve_number(selection.scope, spec.column.probability)

    def create_quantile(probability: float, method: str) -> Expression:
        return selection.create_leaf(f"quantile {probability}", compute_quantile(values, probability, method))

    def derive(method: str) -> Derivation:
        quantile = create_quantile(probability, method)
        if summary != "iqr":
            return Derivation(quantile, [MistakeRule("other-tail-quantile", create_quantile(1 - probability, method))])
        iqr = ("-", quantile, create_quantile(0.25, method))
        return Derivation(iqr, [MistakeRule("range-not-iqr", float(np.ptp(values)))], minimum=0)

    methods = [
        name for name in ACCEPTED_QUANTILE_METHODS if probability in (0.25, 0.75) or name not in QUARTILE_METHODS
    ]
    if probability == 0.5:
        methods = ["type7"]  # The median has one definition.
    if spec.method not in (*INTERVAL_TYPES, *methods):
        methods.append(spec.method)
    return combine_methods({name: derive(name) for name in methods}, spec.method)


def _derive_frequency(selection: Selection, summary: str) -> Derivation:
    spec, column, is_selected = selection.spec.column, selection.column, selection.is_selected
    assert spec
    if spec.equals is None and summary == "count":
        return Derivation(selection.count_rows(), minimum=0, is_integer=True)
    level = True if spec.equals is None else selection.scope.resolve_cell(spec.equals)
    levels = column.dropna().unique().tolist()
    if spec.equals is None and not set(levels) <= {0, 1}:
        raise SpecError(("name",), f'"{selection.name}" is not logical or 0 and 1. Name a level with "equals".')
    if spec.equals is not None and level not in levels:
        raise create_unknown_name_error(f"level of {selection.name}", level, levels[:30])
    is_match = (column.astype(object) == level).to_numpy()
    count = selection.create_leaf(f"count {level}", (is_match & is_selected).sum(), is_count=True)
    if summary == "count":
        return Derivation(count, minimum=0, is_integer=True)
    fraction, scale = ("/", count, selection.count_rows()), 100 if summary == "percent" else 1
    fractions: dict[str, Expression] = {"complement-proportion": ("-", 1.0, fraction)}
    if selection.where:
        fractions["condition-reversed"] = ("/", count, float(is_match.sum()))
        fractions["total-denominator"] = ("/", count, float(column.count()))
    mistakes = [MistakeRule(code, build_product(scale, other)) for code, other in fractions.items()]
    mistakes.append(MistakeRule("count-not-proportion", count))
    if summary == "percent":
        return Derivation(
            build_product(100, fraction),
            [*mistakes, MistakeRule("fraction-not-percent", fraction)],
            minimum=0,
            unit="percent",
        )
    return Derivation(fraction, mistakes, minimum=0, maximum=1)


def _derive_association(selection: Selection, summary: str) -> Derivation:
    assert selection.spec.column and selection.spec.column.other
    other = replace(selection, name=str(selection.scope.resolve_cell(selection.spec.column.other)))
    rows = replace(selection, table=selection.table[selection.is_selected & other.is_selected], where={})
    columns = {selection.name: rows.values, f"with {other.name}": replace(rows, name=other.name).values}
    x, y = drop_incomplete_rows(dict(columns), min_size=2)
    covariance = selection.create_leaf(f"covariance with {other.name}", np.cov(x, y)[0, 1])
    if summary == "covariance":
        mistakes = [MistakeRule("divided-by-n", build_product(1 - 1 / len(x), covariance), minor=True)]
        return Derivation(covariance, [*mistakes, MistakeRule("wrong-sign", ("negate", covariance))])
    method = "pearson" if summary == "correlation" else summary
    value = create_summary_leaf("correlation", compute_correlation(x, y, method))

    def generate_mistakes() -> Iterator[MistakeRule]:
        yield MistakeRule("squared-correlation", ("^", value, 2.0))
        yield MistakeRule("wrong-sign", ("negate", value))
        yield MistakeRule("covariance-not-correlation", covariance)
        for name in CORRELATION_METHODS:
            yield MistakeRule("other-correlation", compute_correlation(x, y, name), {"name": name.title()}, minor=True)

    return Derivation(value, generate_mistakes())


_SUMMARY_DERIVERS: dict[str, Callable[[Selection, str], Derivation]] = {
    **dict.fromkeys(("sum", "min", "max", "range"), _derive_total),
    **dict.fromkeys(("mean", "median"), _derive_centre),
    **dict.fromkeys(("variance", "sd", "standard_error"), _derive_spread),
    **dict.fromkeys((*_QUARTILE_PROBABILITIES, "quantile", "iqr"), _derive_quantile),
    **dict.fromkeys(("count", "proportion", "percent"), _derive_frequency),
    **dict.fromkeys(("correlation", "spearman", "kendall", "covariance"), _derive_association),
}
