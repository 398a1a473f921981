"""prop.test."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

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
    map_methods,
    map_mistakes,
    negate_effect,
    select_quantities,
)
from grading.quantities.hypothesis_tests.counts import analyse_chi_squared
from grading.quantities.hypothesis_tests.pivots import Pivot
from grading.sources.tables import create_summary_leaf


def analyse_proportions(request: Request) -> Analysis:
    test, result = request.test, request.test.result
    if result.conf_int is None:
        return analyse_chi_squared(request)
    counts = result.data.counts
    sizes = [test.create_leaf(f"size {index}", row.sum(), is_count=True) for index, row in enumerate(counts)]
    estimates = [test.create_summary_leaf("proportion", str(i), row[0] / row.sum()) for i, row in enumerate(counts)]
    is_single = len(counts) == 1
    error = ("sqrt", build_sum(map(_get_variance, estimates, sizes, strict=True)))
    if is_single:
        estimate, null = estimates[0], result.null_values["p"]
        null_proportion = null
    else:
        estimate, null = ("-", *estimates), 0.0
        null_proportion = create_summary_leaf("proportion", counts[:, 0].sum() / counts.sum())
    null_error = ("sqrt", build_sum(_get_variance(null_proportion, size) for size in sizes))
    is_order_open = not is_single and test.spec.order is None
    pivot = Pivot(estimate, error, None, null, result.alternative or "", request.level, is_order_open, null_error)
    correction = ("min", build_sum(("/", 0.5, size) for size in sizes), ("abs", ("-", estimate, null)))

    def convert(quantities: Quantities, correction: Expression = 0.0, is_wilson: bool = is_single) -> Quantities:
        """R reports the square of z, and Wilson's interval for one proportion."""
        converted = {name: quantities[name] for name in quantities.keys() - {"statistic", "df"}}
        if "statistic" in quantities:
            converted |= {"z": quantities["statistic"], "statistic": build_square(quantities["statistic"])}
        for name, sign in (("lower", "-"), ("upper", "+")):
            if is_wilson and converted.pop(name, None) and (z := quantities.get("critical_value")):
                converted[name] = _get_wilson_limit(estimate, sizes[0], z, correction, sign)
        return converted

    plain = map_methods(convert, pivot.list_methods())
    corrected = convert(pivot.compute(correction=correction), correction)
    if not test.spec.correct:  # These are computed by hand, where no correction is usual.
        corrected = {name: corrected[name] for name in corrected.keys() - {"z", "margin_of_error"}}
    options = {True: ("continuity-correction", [Method(corrected)]), False: ("no-continuity-correction", plain)}
    choice = MethodChoice.from_argument(False if request.is_wald else test.spec.correct, options)
    convert_wald = partial(convert, is_wilson=False)
    if is_single:
        wald = map_methods(convert_wald, replace(pivot, null_error=None).list_methods())
        if request.is_wald:
            choice = MethodChoice(
                wald, [*choice.rejected, Miscalculation("wilson-not-wald", plain[0].quantities, minor=True)]
            )
        elif test.spec.correct is None:
            choice.accepted.extend(wald)
        else:
            limits = select_quantities(wald[0].quantities, "lower", "upper")
            choice.rejected.append(Miscalculation("wald-not-wilson", limits, minor=True))
    descriptions = {"nobs": build_sum(sizes), "null_standard_error": null_error}
    descriptions |= {"df": test.create_leaf("df", 1, is_count=True)} | (
        {} if is_single else {"pooled_proportion": null_proportion}
    )

    def generate_mistakes() -> Iterator[Miscalculation]:
        yield from choice.rejected
        yield from map_mistakes(convert_wald, pivot.generate_mistakes())
        if not request.is_wald:
            # The same mistakes in a call of prop.test, with its defaults.
            in_r = replace(pivot, correction=correction if test.spec.correct is not False else None)
            for mistake in map_mistakes(partial(convert, correction=in_r.correction or 0.0), in_r.generate_mistakes()):
                yield replace(mistake, form=f"{mistake.form} prop.test")
        yield Miscalculation("square-root", {"statistic": pivot.compute()["statistic"]})
        yield Miscalculation("squared-statistic", {"z": plain[0].quantities["statistic"]})
        estimated = convert_wald(pivot.compute(null_error=None)) | {"null_standard_error": error}
        test_measures = select_quantities(estimated, "statistic", "z", "p_value", "null_standard_error")
        yield Miscalculation("estimated-error-in-test", test_measures, minor=True)
        yield Miscalculation(
            "null-error-in-interval", convert_wald(pivot.compute(standard_error=null_error)), minor=True
        )
        if is_single:
            sd = ("sqrt", _get_variance(estimate, 1.0))
            yield Miscalculation("sd-for-se", convert_wald(pivot.compute(standard_error=sd, null_error=None)))
            yield Miscalculation("complement-proportion", {"estimate": ("-", 1.0, estimate)})
        for index, proportion in enumerate(() if is_single else estimates):
            yield Miscalculation("one-group", {"estimate": proportion}, form=str(index))

    reverse = None if is_single else partial(negate_effect, signed=("z", "estimate"))
    return Analysis([*choice.accepted, Method(descriptions)], generate_mistakes(), reverse, is_order_open)


def _get_variance(proportion: Expression, size: Expression) -> Expression:
    return ("/", ("*", proportion, ("-", 1.0, proportion)), size)


def _get_wilson_limit(
    estimate: Expression, size: Expression, z: Expression, correction: Expression, sign: str
) -> Expression:
    shifted = ("min", 1.0, ("max", 0.0, (sign, estimate, correction)))
    adjustment = ("/", build_square(z), build_product(2, size))
    margin = ("*", z, ("sqrt", ("+", _get_variance(shifted, size), ("/", adjustment, build_product(2, size)))))
    return ("/", (sign, ("+", shifted, adjustment), margin), ("+", 1.0, build_product(2, adjustment)))
