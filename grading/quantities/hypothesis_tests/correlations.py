"""cor.test."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from glmkit import GlmError
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression
from grading.quantities.hypothesis_tests.analysis import (
    Analysis,
    Method,
    MethodChoice,
    Miscalculation,
    Quantities,
    Request,
    build_square,
    select_quantities,
)
from grading.quantities.hypothesis_tests.exact_tests import generate_alternative_mistakes, read_quantities
from grading.quantities.hypothesis_tests.pivots import Pivot

_TEST_MEASURES = ("estimate", "standard_error", "df", "statistic", "p_value", "critical_value")


def analyse_correlation(request: Request) -> Analysis:
    is_pearson = request.test.result.options["correlation"] == "pearson"
    analysis = _analyse_pearson(request) if is_pearson else _analyse_ranks(request)

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield from analysis.mistakes
        yield Miscalculation(
            "squared-correlation", {"estimate": build_square(analysis.methods[0].quantities["estimate"])}
        )
        for name in ("pearson", "spearman", "kendall"):
            with suppress(GlmError):
                quantities = read_quantities(request.test, request.test.rerun(correlation=name))
                if name != request.test.result.options["correlation"]:
                    other = select_quantities(quantities, "estimate", "p_value")
                    yield Miscalculation("other-correlation", other, {"name": name.title()}, minor=True)

    return replace(analysis, mistakes=generate_mistakes())


def _analyse_pearson(request: Request) -> Analysis:
    test, data = request.test, request.test.result.data
    r, size = (
        test.create_summary_leaf("correlation", "", data.correlation),
        test.create_leaf("size", data.size, is_count=True),
    )
    df = ("-", size, 2.0)
    pivot = Pivot(
        r, ("sqrt", ("/", ("-", 1.0, build_square(r)), df)), df, 0, test.result.alternative or "", request.level
    )
    fisher_z = build_product(0.5, ("log", ("/", ("+", 1.0, r), ("-", 1.0, r))))
    fisher = replace(pivot, estimate=fisher_z, standard_error=("^", ("-", size, 3.0), -0.5), df=None)

    def combine(test_quantities: Quantities, on_fisher_scale: Quantities) -> Quantities:
        limits = select_quantities(on_fisher_scale, "lower", "upper")
        return select_quantities(test_quantities, *_TEST_MEASURES) | {
            name: _build_tanh(limits[name]) for name in limits
        }

    method, fisher_method = pivot.list_methods()[0], fisher.list_methods()[0]
    roundings = [combine(each, {}) for each in method.roundings] + [
        combine({}, each) for each in fisher_method.roundings
    ]

    def generate_mistakes() -> Iterator[Miscalculation]:
        for mistake in (*pivot.generate_mistakes(), *pivot.generate_df_mistakes(size, ("-", size, 1.0))):
            yield replace(mistake, quantities=combine(mistake.quantities, {}))
        for mistake in fisher.generate_mistakes():
            yield replace(mistake, quantities=combine({}, mistake.quantities))
        yield Miscalculation("fisher-scale", select_quantities(fisher.compute(), "lower", "upper"), minor=True)
        for df in (pivot.df, None):
            limits = select_quantities(pivot.compute(df=df), "lower", "upper")
            yield Miscalculation("no-fisher-transformation", limits, minor=True, form=str(df is None))

    quantities = combine(method.quantities, fisher_method.quantities) | {"nobs": size}
    return Analysis([Method(quantities, roundings)], generate_mistakes())


def _build_tanh(expression: Expression) -> Expression:
    return ("-", 1.0, ("/", 2.0, ("+", 2.0, ("expm1", build_product(2, expression)))))


def _analyse_ranks(request: Request) -> Analysis:
    test = request.test
    options = {
        is_exact: (code, [Method(read_quantities(test, test.result if is_exact else test.rerun(exact=False)))])
        for is_exact, code in ((True, "exact-not-approximate"), (False, "approximate-not-exact"))
    }
    if test.spec.exact is False:
        options[True] = ("exact-not-approximate", [Method(read_quantities(test, test.rerun(exact=None)))])
    choice = MethodChoice.from_argument(test.spec.exact, options)
    return Analysis(choice.accepted, (*choice.rejected, *generate_alternative_mistakes(request)))
