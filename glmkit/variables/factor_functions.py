"""The functions that make and recode factors. Parameters have R's names, with _ for a dot."""

import math
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from glmkit.errors import FormulaError
from glmkit.limits import MAX_SEQUENCE_LENGTH
from glmkit.variables.calls import Call, Function
from glmkit.variables.values import (
    Contrast,
    Factor,
    Floats,
    Value,
    as_factor,
    as_label,
    as_numbers,
    as_scalar,
    get_common_length,
    make_unknown_level_error,
)

CONTRAST_NAMES = {
    **dict.fromkeys(["contr.treatment", "treatment", "Treatment"], "contr.treatment"),
    **dict.fromkeys(["contr.sum", "sum", "Sum"], "contr.sum"),
    **dict.fromkeys(["contr.helmert", "helmert", "Helmert"], "contr.helmert"),
    **dict.fromkeys(["contr.poly", "poly", "Poly"], "contr.poly"),
    **dict.fromkeys(["contr.SAS", "SAS"], "contr.SAS"),
}


def factor(
    call: Call, x: Value, levels: Value | None = None, labels: Value | None = None, *, ordered: Value | None = None
) -> Factor:
    source = as_factor(x)
    if levels is None:
        coded = source.require_levels(call.memoize(source.get_used_levels))
    else:
        requested_levels = as_factor(levels).labels()
        if len(set(requested_levels)) < len(requested_levels):
            raise FormulaError("invalid-arguments")
        coded = source.with_levels(requested_levels)
    if labels is not None:
        coded = _apply_labels(coded, as_factor(labels).labels())
    is_ordered = call.node.value.endswith("ordered") or source.is_ordered
    return Factor(coded.codes, coded.levels, is_ordered if ordered is None else bool(as_scalar(ordered)))


def to_factor(call: Call, x: Value) -> Factor:
    return x if isinstance(x, Factor) and not x.is_text else factor(call, x)


def relevel(call: Call, x: Value, ref: Value) -> Factor:
    if not isinstance(x, Factor) or x.is_ordered:
        raise FormulaError("needs-factor")
    reference = as_label(ref)
    # A number is a position, even where the levels themselves are numbers.
    if isinstance(ref, np.ndarray):
        if as_scalar(ref) not in range(1, len(x.levels) + 1):
            raise FormulaError("invalid-arguments")
        reference = x.levels[int(as_scalar(ref)) - 1]
    if reference not in x.levels:
        raise make_unknown_level_error(reference, x.levels)
    reordered = x.with_levels([reference, *(level for level in x.levels if level != reference)])
    return Factor(reordered.codes, reordered.levels)


def set_contrast(
    call: Call,
    object: Value,
    contr: tuple[str, Value | None] | None = None,
    *,
    base: Value | None = None,
    levels: Value | None = None,
) -> Factor:
    """R's C(f, contr.sum) and C(f, base = 2), and patsy's C(f, Sum) and C(f, Treatment("b"))."""
    coded = to_factor(call, object) if levels is None else factor(call, object, levels)
    contrast_alias, reference = contr or ("treatment", None)
    name = CONTRAST_NAMES[contrast_alias]
    label = None if reference is None else as_label(reference)
    if base is not None:
        label = relevel(call, replace(coded, is_ordered=False), base).levels[0]
    elif label is not None and label not in coded.levels:
        # patsy reads a number that is not a level as a position, counted as in Python.
        if not isinstance(reference, np.ndarray) or as_scalar(reference) not in range(-1, len(coded.levels)):
            raise make_unknown_level_error(label, coded.levels)
        label = coded.levels[int(as_scalar(reference))]
    return replace(
        coded,
        contrast=Contrast(
            name, label, numbers_levels=base is not None or contrast_alias in ("contr.treatment", "contr.SAS")
        ),
    )


def cut(
    call: Call,
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value | bool = False,
    right: Value | bool = True,
    dig_lab: Value | float = 3,
    ordered_result: Value | bool = False,
) -> Value:
    numbers = as_numbers(x)
    edges = call.memoize(lambda: _compute_breaks(numbers, as_numbers(breaks)))
    closes_right, includes_end = bool(as_scalar(right)), bool(as_scalar(include_lowest))
    codes = np.searchsorted(edges, numbers, side="left" if closes_right else "right") - 1
    if includes_end:
        codes[numbers == edges[0 if closes_right else -1]] = 0 if closes_right else len(edges) - 2
    codes[codes >= len(edges) - 1] = -1
    if labels is not None and not isinstance(labels, Factor) and not as_numbers(labels).any():
        return np.where(codes < 0, np.nan, codes + 1)
    names = _format_intervals(edges, int(np.clip(as_scalar(dig_lab), 1, 15)), closes_right, includes_end)
    intervals = Factor(codes, names, is_ordered=bool(as_scalar(ordered_result)))
    return intervals if labels is None else _apply_labels(intervals, as_factor(labels).labels())


def interaction(
    call: Call, *values: Value, drop: Value | bool = False, sep: Value | None = None, lex_order: Value | bool = False
) -> Value:
    if as_scalar(lex_order):
        raise FormulaError("invalid-arguments")
    get_common_length(*values)
    factors = [as_factor(value) for value in values]
    factor_levels = [f.levels if f is value else f.get_used_levels() for f, value in zip(factors, values, strict=True)]
    if math.prod(map(len, factor_levels)) > MAX_SEQUENCE_LENGTH:
        raise FormulaError("invalid-arguments")

    def cross_factors(levels: list[tuple[str, ...]]) -> Factor:
        codes, stride = np.zeros(1, dtype=np.intp), 1
        for source, source_levels in zip(factors, levels, strict=True):
            part = source.require_levels(source_levels).codes
            codes, stride = np.where((codes < 0) | (part < 0), -1, codes + stride * part), stride * len(source_levels)
        separator = "." if sep is None else as_label(sep)
        return Factor(codes, tuple(separator.join(reversed(cell)) for cell in product(*reversed(levels))))

    levels, used = call.memoize(lambda: (factor_levels, cross_factors(factor_levels).get_used_levels()))
    return cross_factors(levels).require_levels(used) if as_scalar(drop) else cross_factors(levels)


def _apply_labels(coded: Factor, labels: list[str]) -> Factor:
    if len(labels) == 1 and len(coded.levels) > 1:
        labels = [f"{labels[0]}{index + 1}" for index in range(len(coded.levels))]
    if len(labels) != len(coded.levels):
        raise FormulaError("invalid-arguments")
    return replace(coded, levels=tuple(labels)).with_levels(tuple(dict.fromkeys(labels)))


def _compute_breaks(numbers: Floats, breaks: Floats) -> Floats:
    if len(breaks) == 1:
        finite = numbers[np.isfinite(numbers)]
        if not 2 <= breaks[0] <= MAX_SEQUENCE_LENGTH or not len(finite):
            raise FormulaError("invalid-arguments")
        margin = np.ptp(finite) / 1000
        breaks = np.linspace(finite.min(), finite.max(), int(breaks[0]) + 1)
        breaks[[0, -1]] += [-margin, margin]
    edges = np.sort(breaks)
    if len(edges) > MAX_SEQUENCE_LENGTH + 1 or not (np.diff(edges) > 0).all():
        raise FormulaError("invalid-arguments")
    return edges


def _format_intervals(edges: Floats, min_digits: int, closes_right: bool, includes_end: bool) -> tuple[str, ...]:
    for digits in range(min_digits, 18):
        bounds = [f"{edge + 0.0:.{digits}g}".replace("inf", "Inf") for edge in edges]
        if len(set(bounds)) == len(bounds):
            break
    if bounds[0] == "-Inf" and bounds[-1] == "Inf":
        bounds[-1] = " Inf"  # R pads the two infinities to one width
    names = [f"({low},{high}]" if closes_right else f"[{low},{high})" for low, high in pairwise(bounds)]
    if includes_end:
        end = 0 if closes_right else -1
        names[end] = f"[{names[end][1:-1]}]"
    return tuple(names)


FACTOR_FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(["factor", "ordered", "as.ordered", "droplevels"], factor),
    "as.factor": to_factor,
    "relevel": relevel,
    "C": set_contrast,
    "cut": cut,
    "interaction": interaction,
}
