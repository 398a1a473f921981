"""Chi-squared tests on a table of counts, and the quantities of one cell."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from glmkit.hypothesis_tests import run_test
from glmkit.hypothesis_tests.registry import compute_test
from grading.core.schema import SpecError, create_unknown_name_error
from grading.numbers.builders import build_product, build_sum
from grading.numbers.expressions import Expression
from grading.quantities.hypothesis_tests.analysis import (
    Analysis,
    Method,
    MethodChoice,
    Miscalculation,
    Quantities,
    Request,
    build_square,
)
from grading.quantities.hypothesis_tests.pivots import split_df_mistake
from grading.sources.hypothesis_tests.results import ResolvedTest

type CellIndex = tuple[int, ...]


def compute_chi_squared(statistic: Expression, df: Expression, level: float) -> Quantities:
    p_value, critical_value = ("chi_squared_above", statistic, df), ("qchisq", level, df)
    return {"statistic": statistic, "df": df, "p_value": p_value, "critical_value": critical_value}


def generate_chi_squared_mistakes(key: Quantities, level: float, wrong_dfs: Sequence[int]) -> Iterator[Miscalculation]:
    yield Miscalculation("wrong-tail", {"p_value": ("-", 1.0, key["p_value"])})
    yield Miscalculation("doubled-tail", {"p_value": build_product(2, key["p_value"])})
    yield Miscalculation("doubled-tail", {"critical_value": ("qchisq", (1 + level) / 2, key["df"])}, form="critical")
    for df in filter(None, wrong_dfs):
        yield from split_df_mistake(compute_chi_squared(key["statistic"], float(df), level), str(df))


def analyse_chi_squared(request: Request) -> Analysis:
    test, counts = request.test, request.test.result.data.counts
    cells = [(_get_observed(test, index), _get_expected(test, index)) for index in np.ndindex(counts.shape)]
    df = test.create_leaf("df", test.result.parameters["df"], is_count=True)

    def compute(terms: Iterator[Expression]) -> Quantities:
        return compute_chi_squared(build_sum(terms), df, request.level)

    choice = MethodChoice([Method(compute(_get_contribution(*cell) for cell in cells))], [])
    if counts.shape == (2, 2):
        correction = float(min(0.5, np.abs(counts - test.result.expected).min()))
        yates = compute(("/", build_square(("-", ("abs", ("-", o, e)), correction)), e) for o, e in cells)
        options = {
            True: ("continuity-correction", [Method(yates)]),
            False: ("no-continuity-correction", choice.accepted),
        }
        choice = MethodChoice.from_argument(test.spec.correct, options)

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield from choice.rejected
        wrong_dfs = [counts.size, counts.size - 1, counts.size - 2 if counts.ndim == 1 else 1, int(counts.sum()) - 1]
        for index, method in enumerate(choice.accepted):
            for mistake in generate_chi_squared_mistakes(method.quantities, request.level, wrong_dfs):
                yield Miscalculation(
                    mistake.code, mistake.quantities, minor=mistake.minor, form=f"{mistake.form} {index}"
                )
        yield Miscalculation("divided-by-observed", compute(_get_contribution(e, o) for o, e in cells), minor=True)
        uniform = float(counts.mean())
        yield Miscalculation(
            "equal-expected-counts", compute(_get_contribution(o, uniform) for o, _ in cells), minor=True
        )

    return Analysis([*choice.accepted, Method({"nobs": _get_size(test)})], generate_mistakes())


def analyse_mcnemar(request: Request) -> Analysis:
    test, counts = request.test, request.test.result.data.counts
    df = test.create_leaf("df", test.result.parameters["df"], is_count=True)
    indices = [(row, column) for row, column in np.ndindex(counts.shape) if row < column]
    pairs = [(_get_observed(test, index), _get_observed(test, index[::-1])) for index in indices]

    def create_method(correction: float) -> Method:
        terms = (
            ("/", build_square(("max", 0.0, ("-", ("abs", ("-", b, c)), correction))), ("+", b, c)) for b, c in pairs
        )
        return Method(compute_chi_squared(build_sum(terms), df, request.level))

    choice = MethodChoice([create_method(0.0)], [])
    if len(counts) == 2:
        options = {
            True: ("continuity-correction", [create_method(1.0)]),
            False: ("no-continuity-correction", choice.accepted),
        }
        choice = MethodChoice.from_argument(test.spec.correct, options)
        # The default of statsmodels.
        exact = {"p_value": run_test("binom.test", x=counts[0, 1], n=counts[0, 1] + counts[1, 0]).p_value}
        if test.spec.correct is None:
            choice.accepted.append(Method(exact))
        else:
            choice.rejected.append(Miscalculation("exact-not-approximate", exact, minor=True))

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield from choice.rejected
        yield from generate_chi_squared_mistakes(choice.accepted[0].quantities, request.level, [counts.size - 1])
        for correct in (True, False):
            unpaired = compute_test("chisq.test", test.result.data, {"correct": correct})
            quantities = {"statistic": unpaired.statistic, "p_value": unpaired.p_value}
            yield Miscalculation("unpaired-for-paired", quantities, form=str(correct))

    return Analysis([*choice.accepted, Method({"nobs": _get_size(test)})], generate_mistakes())


def analyse_cell(request: Request) -> Analysis:
    test, index = request.test, _find_cell(request)
    counts, size = test.result.data.counts, _get_size(test)
    observed, expected = _get_observed(test, index), _get_expected(test, index)
    margins = _get_margins(test, index) if counts.ndim == 2 else []
    deviation = ("-", observed, expected)
    variance_ratios = [("-", 1.0, ("/", margin, size)) for margin in margins or [expected]]
    variance = ("*", expected, ("*", *variance_ratios) if margins else variance_ratios[0])
    residuals = {
        "residual": ("/", deviation, ("sqrt", expected)),
        "standardised_residual": ("/", deviation, ("sqrt", variance)),
        "contribution": _get_contribution(observed, expected),
    }
    denominators = dict(zip(("total", "row", "column"), [size, *margins], strict=False))
    fractions = {name: ("/", observed, denominator) for name, denominator in denominators.items()}
    quantities = {"observed": observed, "expected": expected} | residuals
    for name, fraction in fractions.items():
        quantities |= {f"{name}_proportion": fraction, f"{name}_percent": build_product(100, fraction)}

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield Miscalculation("observed-not-expected", {"expected": observed})
        yield Miscalculation("equal-expected-counts", {"expected": float(counts.mean())}, minor=True)
        yield Miscalculation("divided-by-observed", {"contribution": _get_contribution(expected, observed)}, minor=True)
        signed = ("residual", "standardised_residual")
        yield Miscalculation("wrong-sign", {name: ("negate", residuals[name]) for name in signed})
        yield Miscalculation("unscaled-difference", dict.fromkeys(residuals, deviation))
        yield Miscalculation("pearson-residual", dict.fromkeys(residuals, residuals["residual"]))
        yield Miscalculation("adjusted-residual", dict.fromkeys(residuals, residuals["standardised_residual"]))
        yield Miscalculation("squared-residual", dict.fromkeys(signed, residuals["contribution"]), minor=True)
        for name, fraction in fractions.items():
            scaled = (
                ((f"{other}_proportion", fraction), (f"{other}_percent", build_product(100, fraction)))
                for other in fractions
            )
            yield Miscalculation(f"{name}-denominator", dict(chain.from_iterable(scaled)))
        yield Miscalculation("fraction-not-percent", {f"{name}_percent": fractions[name] for name in fractions})

    return Analysis([Method(quantities)], generate_mistakes())


def _find_cell(request: Request) -> CellIndex:
    table = request.test.result.data
    variables = getattr(table, "variables", None)
    if variables is None:
        raise SpecError((), f'"cell" applies to a test on a table of counts, not to {request.test.result.method}.')
    if request.cell.keys() != set(variables):
        raise SpecError((), f'"cell" must give one level of each of: {", ".join(variables)}.')
    for variable, levels in zip(variables, table.levels, strict=True):
        if request.cell[variable] not in levels:
            raise create_unknown_name_error(f"level of {variable}", request.cell[variable], levels)
    return tuple(levels.index(request.cell[variable]) for variable, levels in zip(variables, table.levels, strict=True))


def _get_size(test: ResolvedTest) -> Expression:
    return test.create_leaf("size", test.result.data.size, is_count=True)


def _get_observed(test: ResolvedTest, index: CellIndex) -> Expression:
    return test.create_leaf(f"count {index}", test.result.data.counts[index], is_count=True)


def _get_margins(test: ResolvedTest, index: CellIndex) -> list[Expression]:
    counts, (row, column) = test.result.data.counts, index
    totals = {f"row {row}": counts[row].sum(), f"column {column}": counts[:, column].sum()}
    return [test.create_leaf(label, value, is_count=True) for label, value in totals.items()]


def _get_expected(test: ResolvedTest, index: CellIndex) -> Expression:
    """Under the test's null hypothesis, or under independence if the test has no expected counts."""
    counts = test.result.data.counts
    if test.result.expected is None:
        return test.create_leaf(f"expected {index}", counts[index[0]].sum() * counts[:, index[1]].sum() / counts.sum())
    return test.create_leaf(f"expected {index}", test.result.expected[index])


def _get_contribution(observed: Expression, expected: Expression) -> Expression:
    return ("/", build_square(("-", observed, expected)), expected)
