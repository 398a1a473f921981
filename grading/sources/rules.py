"""Rules that reject a draw. Each returns a reason, which the author sees if no draw passes."""

from collections import Counter

from grading.numbers.expressions import evaluate_finite
from grading.sources.base import ConclusionChange
from grading.sources.fit_expressions import SIGNIFICANCE, FitExpressions, ModelExpressions
from grading.sources.statsmodels_fits import is_reproduced_by_statsmodels


class DrawRejectedError(Exception):
    pass


def format_exhausted_message(subject: str, reasons: Counter[str]) -> str:
    causes = "; ".join(f"{reason.rstrip('.')} ({count} times)" for reason, count in reasons.most_common(3))
    return (
        f"None of {reasons.total()} draws of {subject} could be used: {causes}. "
        "Ask for more digits, draw from more values, or try the other of resample and simulate."
    )


def find_design_change(drawn: FitExpressions, original: FitExpressions) -> str | None:
    if list(drawn.estimates) != list(original.estimates) or drawn.model.design.levels != original.model.design.levels:
        return "a level has no rows"
    if drawn.model.needs_start and not original.model.needs_start:
        return "R cannot fit it without starting values"
    # statsmodels never halves a step, so it may stop, or end at means that the family cannot have.
    if (
        drawn.model.can_leave_range
        and not is_reproduced_by_statsmodels(drawn.model)
        and is_reproduced_by_statsmodels(original.model)
    ):
        return "statsmodels does not find the fit"
    return find_effect_change(drawn, original)


def find_effect_change(drawn: ModelExpressions, original: ModelExpressions) -> str | None:
    slopes = original.list_slopes()
    if len(slopes) == 1:
        return find_conclusion_change(drawn, original, slopes[0])
    flipped = [name for name in slopes if drawn.estimates[name] * original.estimates[name] < 0]
    significant = (name for name in flipped if _get_significant_sign(original, name))
    return next((ConclusionChange(f"the sign of {name} changes") for name in significant), None)


def find_conclusion_change(drawn: ModelExpressions, original: ModelExpressions, coefficient: str) -> str | None:
    if coefficient in original.list_slopes() and _get_significant_sign(drawn, coefficient) != _get_significant_sign(
        original, coefficient
    ):
        return ConclusionChange(f"the conclusion about {coefficient} changes")
    return None


def _get_significant_sign(fit: ModelExpressions, coefficient: str) -> int:
    """The sign of a significant effect, or else 0."""
    p_value = evaluate_finite(fit.build_p_value(coefficient))
    return 0 if p_value is None or p_value >= SIGNIFICANCE else 1 if fit.estimates[coefficient] > 0 else -1
