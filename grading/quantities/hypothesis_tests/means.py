"""t tests, z tests and one-way analysis of variance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from glmkit.hypothesis_tests.samples import Sample
from grading.numbers.builders import build_sum
from grading.numbers.expressions import Expression, evaluate
from grading.quantities.hypothesis_tests.analysis import (
    Analysis,
    Method,
    MethodChoice,
    Miscalculation,
    Quantities,
    Request,
    build_square,
    negate_effect,
    select_quantities,
)
from grading.quantities.hypothesis_tests.pivots import INTERVAL_MEASURES, Pivot, split_df_mistake
from grading.sources.hypothesis_tests.results import ResolvedTest


@dataclass(frozen=True)
class Group:
    size: Expression
    mean: Expression
    sd: Expression

    @property
    def df(self) -> Expression:
        return ("-", self.size, 1.0)

    @property
    def standard_error(self) -> Expression:
        return ("/", self.sd, ("sqrt", self.size))

    def divide_by_n(self) -> Group:
        return replace(self, sd=("*", self.sd, ("sqrt", ("/", self.df, self.size))))


def analyse_location(request: Request) -> Analysis:
    test, data = request.test, request.test.result.data
    options, groups = test.result.options, _create_groups(test, data.get_independent_samples())
    if (sigma := options.get("sigma")) is not None:
        sigmas = np.broadcast_to(sigma, len(groups)).tolist()
        groups = [replace(group, sd=float(sd)) for group, sd in zip(groups, sigmas, strict=True)]
    has_order = len(data.groups) == 2
    # A null value other than zero fixes the direction of the difference.
    is_order_open = has_order and test.spec.order is None and not options["mu"]
    hypothesis = Pivot(0.0, 0.0, None, options["mu"], options["alternative"], request.level, is_order_open)
    is_t_test, is_pooled = test.result.method == "t.test", bool(options.get("var_equal"))

    def create_pivot(groups: Sequence[Group], is_pooled: bool = is_pooled) -> Pivot:
        pivot = _create_pivot(hypothesis, groups, is_pooled)
        return pivot if is_t_test else replace(pivot, df=None)

    pivot, descriptions = create_pivot(groups), _describe_groups(groups, options["mu"])
    choice = MethodChoice(pivot.list_methods(), [])
    if is_t_test and len(groups) == 2:
        welch, pooled = create_pivot(groups, False), create_pivot(groups, True)
        # A printed table has only integer degrees of freedom.
        in_table = welch.compute(df=float(math.floor(evaluate(welch.df) + 1e-9)))
        welch_methods = [*welch.list_methods(), Method(select_quantities(in_table, "p_value", *INTERVAL_MEASURES))]
        choices = {False: ("welch-not-pooled", welch_methods), True: ("pooled-not-welch", pooled.list_methods())}
        choice = MethodChoice.from_argument(test.spec.var_equal, choices)

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield from choice.rejected
        yield from pivot.generate_mistakes()
        yield from _generate_error_mistakes(pivot, groups)
        sizes = build_sum(group.size for group in groups)
        if is_t_test:
            yield from pivot.generate_df_mistakes(sizes, ("-", sizes, 1.0), ("-", sizes, 2.0))
        else:
            yield Miscalculation("t-not-normal", _create_pivot(hypothesis, groups, False).compute(), minor=True)
        if sigma is None:
            divided = [group.divide_by_n() for group in groups]
            quantities = create_pivot(divided).compute() | _describe_groups(divided, options["mu"])
            yield Miscalculation("divided-by-n", quantities, minor=True)
        elif not any(math.isnan(sample.sd) for sample in data.get_independent_samples()):
            estimated = create_pivot(_create_groups(test, data.get_independent_samples()))
            yield Miscalculation("sample-sd-not-sigma", estimated.compute(), minor=True)
        if is_t_test and len(groups) == 2:
            smaller_df = pivot.compute(df=("min", groups[0].df, groups[1].df))
            yield Miscalculation("conservative-df", smaller_df, minor=True)
        if has_order and data.is_paired:
            for pooled in (False, True):
                unpaired = create_pivot(_create_groups(test, data.groups), pooled).compute()
                yield Miscalculation("unpaired-for-paired", unpaired, form=str(pooled))
        elif has_order and (differences := _subtract_samples(*data.groups)):
            paired = create_pivot(_create_groups(test, [differences])).compute()
            yield Miscalculation("paired-for-unpaired", paired, minor=True)
        for index, group in enumerate(_create_groups(test, data.groups) if has_order else ()):
            yield Miscalculation("one-group", {"estimate": group.mean}, form=str(index))

    methods = [*choice.accepted, Method(descriptions)]
    return Analysis(methods, generate_mistakes(), negate_effect if has_order else None, is_order_open)


def _create_groups(test: ResolvedTest, samples: Sequence[Sample]) -> list[Group]:
    return [
        Group(
            test.create_leaf(f"size {sample.label}", sample.size, is_count=True),
            test.create_summary_leaf("mean", sample.label, sample.mean),
            test.create_summary_leaf("sd", sample.label, sample.sd),
        )
        for sample in samples
    ]


def _subtract_samples(first: Sample, second: Sample) -> Sample | None:
    if first.values is None or second.values is None or first.size != second.size:
        return None
    return Sample.from_values("differences", first.values - second.values)


def _get_pooled_variance(groups: Sequence[Group]) -> Expression:
    return ("/", _get_within_sum_of_squares(groups), build_sum(group.df for group in groups))


def _get_within_sum_of_squares(groups: Sequence[Group]) -> Expression:
    return build_sum(("*", group.df, build_square(group.sd)) for group in groups)


def _create_pivot(hypothesis: Pivot, groups: Sequence[Group], is_pooled: bool) -> Pivot:
    if len(groups) == 1:
        return replace(hypothesis, estimate=groups[0].mean, standard_error=groups[0].standard_error, df=groups[0].df)
    error: Expression
    if is_pooled:
        size_factor = ("sqrt", build_sum(("/", 1.0, group.size) for group in groups))
        error, df = ("*", ("sqrt", _get_pooled_variance(groups)), size_factor), build_sum(group.df for group in groups)
    else:
        variances = [build_square(group.standard_error) for group in groups]
        error = ("sqrt", build_sum(variances))
        terms = (("/", build_square(variance), group.df) for variance, group in zip(variances, groups, strict=True))
        df = ("/", build_square(build_sum(variances)), build_sum(terms))
    return replace(hypothesis, estimate=("-", groups[0].mean, groups[1].mean), standard_error=error, df=df)


def _describe_groups(groups: Sequence[Group], null: float) -> Quantities:
    size = build_sum(group.size for group in groups)
    if len(groups) == 1:
        return {"nobs": size, "sd": groups[0].sd, "cohens_d": ("/", ("-", groups[0].mean, float(null)), groups[0].sd)}
    pooled_sd, difference = ("sqrt", _get_pooled_variance(groups)), ("-", groups[0].mean, groups[1].mean)
    return {"nobs": size, "pooled_sd": pooled_sd, "cohens_d": ("/", ("-", difference, float(null)), pooled_sd)}


def _generate_error_mistakes(pivot: Pivot, groups: Sequence[Group]) -> Iterator[Miscalculation]:
    if len(groups) == 1:
        (group,) = groups
        yield Miscalculation("sd-for-se", pivot.compute(standard_error=group.sd))
        yield Miscalculation("n-not-rooted", pivot.compute(standard_error=("/", group.sd, group.size)))
        yield Miscalculation("se-for-sd", {"sd": group.standard_error})
        return
    variance = _get_pooled_variance(groups)
    yield Miscalculation("sd-for-se", pivot.compute(standard_error=("sqrt", variance)), form="pooled")
    yield Miscalculation(
        "sd-for-se", pivot.compute(standard_error=("sqrt", build_sum(build_square(g.sd) for g in groups)))
    )
    yield Miscalculation("errors-added", pivot.compute(standard_error=build_sum(g.standard_error for g in groups)))
    yield Miscalculation("no-square-root", {"pooled_sd": variance})
    yield Miscalculation("sds-averaged", {"pooled_sd": ("/", build_sum(group.sd for group in groups), 2.0)}, minor=True)


def analyse_oneway(request: Request) -> Analysis:
    test = request.test
    groups = _create_groups(test, test.result.data.groups)
    size, df = build_sum(group.size for group in groups), test.create_leaf("df", len(groups) - 1, is_count=True)
    grand_mean = ("/", build_sum(("*", group.size, group.mean) for group in groups), size)
    between = build_sum(("*", group.size, build_square(("-", group.mean, grand_mean))) for group in groups)
    within, residual_df = _get_within_sum_of_squares(groups), ("-", size, float(len(groups)))
    table = {"ss_between": between, "ss_within": within}
    table |= {"ms_between": ("/", between, df), "ms_within": ("/", within, residual_df)}
    ratio = ("/", table["ms_between"], table["ms_within"])

    def compute(statistic: Expression, df: Expression, residual_df: Expression) -> Quantities:
        p_value, critical_value = ("f_above", statistic, df, residual_df), ("qf", request.level, df, residual_df)
        quantities = {"statistic": statistic, "df": df, "df_residual": residual_df}
        return quantities | {"p_value": p_value, "critical_value": critical_value}

    options = {True: ("pooled-not-welch", [Method(compute(ratio, df, residual_df))])}
    if all(sample.sd > 0 for sample in test.result.data.groups):
        welch = test.rerun(var_equal=False)
        leaves = test.create_leaf("F", welch.statistic), test.create_leaf("denom df", welch.parameters["denom df"])
        options = {False: ("welch-not-pooled", [Method(compute(leaves[0], df, leaves[1]))]), **options}
    choice = MethodChoice.from_argument(test.spec.var_equal, options)

    def generate_mistakes() -> Iterator[Miscalculation]:
        key = choice.accepted[0].quantities
        statistic, key_df = key["statistic"], key["df_residual"]
        yield from choice.rejected
        yield Miscalculation("wrong-tail", {"p_value": ("-", 1.0, key["p_value"])})
        yield Miscalculation("upside-down", compute(("/", 1.0, statistic), df, key_df))
        yield Miscalculation("not-divided-by-df", compute(("/", between, within), df, key_df))
        yield Miscalculation("not-divided-by-df", {"ms_between": between, "ms_within": within}, form="sums")
        yield Miscalculation("divided-by-df", {"ss_between": table["ms_between"], "ss_within": table["ms_within"]})
        yield from split_df_mistake(compute(statistic, key_df, df), "exchanged")
        yield from split_df_mistake(compute(statistic, ("+", df, 1.0), key_df), "groups")
        yield from split_df_mistake(compute(statistic, df, ("-", size, 1.0)), "total")

    return Analysis([*choice.accepted, Method(table | {"nobs": size})], generate_mistakes())
