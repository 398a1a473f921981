"""The keys of vector checks on mixed, ordinal, multinomial and two-part models."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from grading.core.schema import SpecError
from grading.kinds.code.keys import NumbersKey, Vector
from grading.kinds.code.tolerances import MAX_CONVERGENCE_ERROR, make_exact_ranges
from grading.numbers.expressions import Expression
from grading.quantities.assembly import DEFAULT_DIGITS
from grading.quantities.keys import Mistake, NumericKey
from grading.sources.extended_models.base import ExtendedExpressions

SUBJECTS = ("coefficients", "ratios", "standard_errors")


def build_parameter_vector(fit: ExtendedExpressions, subject: str) -> NumbersKey:
    if subject not in SUBJECTS:
        message = f'The model "{fit.name}" has no vector of {subject}. It has: {", ".join(SUBJECTS)}.'
        raise SpecError(("of",), message)
    names, slopes = list(fit.estimates), fit.list_slopes()
    get_leaf = fit.get_standard_error if subject == "standard_errors" else fit.get_coefficient

    def transform(values: Iterable[float]) -> Vector:
        with np.errstate(over="ignore"):
            return tuple(sorted(np.exp(list(values)).tolist() if subject == "ratios" else values))

    def read_values(selected: list[str], substitution: Mapping[Expression, Expression]) -> list[float]:
        return [substitution.get(leaf := get_leaf(name), leaf[2]) for name in selected]

    # coef() of an ordinal model omits its thresholds, and exp() of an intercept is no ratio.
    selections = [names, slopes] if slopes and (subject == "ratios" or fit.model.family == "ordinal") else [names]
    values = read_values(names, {})
    conventions = [
        transform(read_values(selected, substitution))
        for selected in selections
        for substitution in ({}, *fit.list_default_fits())
    ]
    conventions += [transform([*values, extra]) for extra in fit.list_extra_parameters(subject == "standard_errors")]

    def generate_mistakes() -> Iterator[tuple[str, Vector, Mapping[str, object]]]:
        for selected in selections:
            for mistake in (*fit.generate_misread_coefficients(), *fit.generate_mistaken_fits()):
                if all(get_leaf(name) in mistake.substitution for name in selected):
                    yield mistake.code, transform(read_values(selected, mistake.substitution)), mistake.parameters
            original = np.sort(read_values(selected, {}))
            with np.errstate(over="ignore"):
                code, wrong = {
                    "coefficients": ("exponentiated", np.exp(original)),
                    "ratios": ("not-exponentiated", original),
                    "standard_errors": ("variance", original**2),
                }[subject]
            yield code, tuple(wrong.tolist()), {}

    mistakes = tuple(
        Mistake(code, vector, make_exact_ranges(vector), dict(parameters))
        for code, vector, parameters in generate_mistakes()
        if all(map(math.isfinite, vector))
        and not any(len(vector) == len(other) and np.allclose(vector, other, 1e-6, 0) for other in conventions)
    )
    expected = transform(values)
    errors = np.array([fit.errors[name] for name in names])[np.argsort(values)] * (
        expected if subject == "ratios" else 1
    )
    link = "identity" if subject == "coefficients" else "log"
    return NumbersKey(
        "vector",
        NumericKey(expected, make_exact_ranges(expected), mistakes, digits=DEFAULT_DIGITS, link=link),
        tuple(dict.fromkeys(vector for vector in conventions if vector != expected)),
        any_order=True,
        uncertainties=() if subject == "standard_errors" else tuple(errors.tolist()),
        convergence_error=MAX_CONVERGENCE_ERROR,
    )
