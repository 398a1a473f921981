"""Tests and intervals from an estimate and its standard error, with the t or the normal distribution."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from glmkit.hypothesis_tests.tails import get_tail_probability
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression, evaluate_finite
from grading.numbers.notation import get_last_digit_exponent
from grading.quantities.hypothesis_tests.analysis import Method, Miscalculation, Quantities, select_quantities
from grading.quantities.limits import COMMON_LEVELS, T_TABLE_DECIMALS, TEXTBOOK_CRITICAL_VALUES

Z_TABLE_DECIMALS = 2
Z_TABLE_AREA_DECIMALS = 4
CAREFUL_DIGITS = 4
INTERVAL_MEASURES = ("critical_value", "margin_of_error", "lower", "upper")


@dataclass(frozen=True)
class Pivot:
    estimate: Expression
    standard_error: Expression
    df: Expression | None  # None for the normal distribution
    null: float
    alternative: str
    level: float
    is_order_open: bool = False
    null_error: Expression | None = None  # the standard error under the null hypothesis, if that is another
    correction: Expression | None = None  # for continuity
    table_value: Expression | None = None  # replaces the critical value
    statistic_decimals: int | None = None
    area_decimals: int | None = None

    def compute(self, **changes: object) -> Quantities:
        if changes:
            return replace(self, **changes).compute()  # type: ignore[arg-type]
        statistic, critical_value = self._get_statistic(), self.table_value or self.get_critical_value()
        margin = ("*", critical_value, self.standard_error)
        margin = ("+", margin, self.correction) if self.correction else margin
        quantities = {
            "estimate": self.estimate,
            "standard_error": self.standard_error,
            "df": self.df,
            "statistic": statistic,
            "p_value": self._get_p_value(statistic),
            "critical_value": critical_value,
            "margin_of_error": margin,
            "lower": None if self.alternative == "less" else ("-", self.estimate, margin),
            "upper": None if self.alternative == "greater" else ("+", self.estimate, margin),
        }
        return {name: expression for name, expression in quantities.items() if expression is not None}

    def get_critical_value(self) -> Expression:
        probability = 1 - get_tail_probability(self.level, self.alternative)
        return ("qnorm", probability) if self.df is None else ("qt", probability, self.df)

    def _get_statistic(self) -> Expression:
        deviation = ("-", self.estimate, float(self.null)) if self.null else self.estimate
        if self.correction:
            deviation = ("-" if _is_positive(deviation) else "+", deviation, self.correction)
        return ("/", deviation, self.null_error or self.standard_error)

    def _get_p_value(self, statistic: Expression) -> Expression:
        if self.statistic_decimals is not None:
            statistic = ("round", statistic, float(self.statistic_decimals))
        if self.alternative == "two.sided":
            quantile: Expression = ("negate", ("abs", statistic))
        elif self.is_order_open:
            # An earlier answer is right with either sign, and must not carry forward into the other tail.
            is_small = _is_positive(statistic) == (self.alternative == "greater")
            quantile = ("negate", ("abs", statistic)) if is_small else ("abs", statistic)
        else:
            quantile = statistic if self.alternative == "less" else ("negate", statistic)
        area: Expression = ("pnorm", quantile) if self.df is None else ("pt", quantile, self.df)
        area = area if self.area_decimals is None else ("round", area, float(self.area_decimals))
        return build_product(2 if self.alternative == "two.sided" else 1, area)

    def list_methods(self) -> list[Method]:
        """By software, and from printed tables."""
        critical_value = self.get_critical_value()
        roundings = [
            select_quantities(
                self.compute(table_value=_build_rounded(critical_value, T_TABLE_DECIMALS)), *INTERVAL_MEASURES
            ),
            select_quantities(self.compute(statistic_decimals=T_TABLE_DECIMALS), "p_value"),
        ]
        if error := evaluate_finite(self.standard_error):
            rounded_error = _build_rounded(self.standard_error, -get_last_digit_exponent(error, CAREFUL_DIGITS, None))
            roundings.append(
                select_quantities(self.compute(standard_error=rounded_error), "statistic", "lower", "upper")
            )
        methods = [Method(self.compute(), roundings)]
        if self.alternative == "less":
            methods.append(Method({"critical_value": ("negate", critical_value)}))
        if self.df is None:
            in_table = self.compute(statistic_decimals=Z_TABLE_DECIMALS, area_decimals=Z_TABLE_AREA_DECIMALS)
            exact_area = self.compute(statistic_decimals=Z_TABLE_DECIMALS)
            areas = [
                select_quantities(each, "p_value")
                for each in (exact_area, in_table)
                if evaluate_finite(each["p_value"])
            ]
            methods += map(Method, areas)
            methods += [Method(quantities) for quantities in self._compute_textbook_intervals()]
        return methods

    def _compute_textbook_intervals(self) -> Iterator[Quantities]:
        table_value = _build_rounded(replace(self, df=None).get_critical_value(), Z_TABLE_DECIMALS)
        yield select_quantities(self.compute(table_value=table_value), *INTERVAL_MEASURES)
        if self.alternative == "two.sided" and (multiplier := TEXTBOOK_CRITICAL_VALUES.get(self.level)):
            yield select_quantities(self.compute(table_value=multiplier), "margin_of_error", "lower", "upper")

    def generate_mistakes(self) -> Iterator[Miscalculation]:
        quantities = self.compute()
        for level in COMMON_LEVELS:
            yield Miscalculation("wrong-level", self.compute(level=level), {"level": round(100 * level)})
        if self.alternative == "two.sided":
            one_sided = self.compute(table_value=replace(self, alternative="less").get_critical_value())
            yield Miscalculation("one-sided-critical-value", one_sided)
        else:
            yield Miscalculation("two-sided", self.compute(alternative="two.sided"))
        yield from generate_tail_mistakes(quantities["p_value"], self.alternative)
        if self.df is not None:
            yield Miscalculation("normal-not-t", self.compute(df=None), minor=True)
            for index, textbook in enumerate(self._compute_textbook_intervals()):
                yield Miscalculation("normal-not-t", textbook, minor=True, form=f"textbook {index}")
        one_error = select_quantities(self.compute(table_value=1.0), "margin_of_error", "lower", "upper")
        yield Miscalculation("one-standard-error", one_error)
        yield Miscalculation("interval-width", {"margin_of_error": build_product(2, quantities["margin_of_error"])})
        yield Miscalculation("null-ignored", self.compute(null=0))
        yield Miscalculation("variance", {"standard_error": ("^", self.standard_error, 2.0)})
        yield Miscalculation("wrong-sign", {"statistic": ("negate", quantities["statistic"])})
        yield Miscalculation("rounded-early", self.compute(statistic_decimals=Z_TABLE_DECIMALS), minor=True)

    def generate_df_mistakes(self, *wrong_dfs: Expression) -> Iterator[Miscalculation]:
        for index, df in enumerate(wrong_dfs):
            yield from split_df_mistake(self.compute(df=df), str(index))


def split_df_mistake(quantities: Quantities, form: str) -> Iterator[Miscalculation]:
    """The message of "wrong-df" confirms the statistic, so it suits only a p-value."""
    yield Miscalculation("wrong-df", select_quantities(quantities, "p_value"), minor=True, form=form)
    others = select_quantities(quantities, "df", "df_residual", *INTERVAL_MEASURES)
    yield Miscalculation("miscounted-df", others, minor=True, form=form)


def generate_tail_mistakes(p_value: Expression, alternative: str) -> Iterator[Miscalculation]:
    if alternative == "two.sided":
        yield Miscalculation("one-sided", {"p_value": build_product(0.5, p_value)})
        yield Miscalculation("wrong-tail", {"p_value": ("-", 1.0, build_product(0.5, p_value))}, form="one tail")
    yield Miscalculation("wrong-tail", {"p_value": ("-", 1.0, p_value)}, form="complement")


def _is_positive(expression: Expression) -> bool:
    return (evaluate_finite(expression) or 0) > 0


def _build_rounded(expression: Expression, decimals: int) -> Expression:
    return ("round", expression, float(decimals))
