"""Rules that reject a drawn variant because of its numeric keys."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grading.numbers.notation import get_last_digit_exponent
from grading.quantities.keys import NumericKey
from grading.questions import Part


def collect_numeric_keys(parts: Sequence[Part]) -> list[NumericKey]:
    return [key for part in parts for key in part.kind.get_numeric_keys(part.key)]


def find_key_errors(parts: Sequence[Part], original: Sequence[Part]) -> Iterator[str]:
    pairs = list(zip(collect_numeric_keys(parts), collect_numeric_keys(original), strict=True))
    # A count, or a number that the draw has no effect on, may stay the same while the rest of the exercise varies.
    varied = [(key, original_key) for key, original_key in pairs if key.values != original_key.values and not key.exact]
    if _are_all_numeric(parts) and all(key.values == original_key.values for key, original_key in pairs):
        yield from ("the answer is the lesson's own" for key, _ in pairs if not key.exact)
    for key, original_key in varied:
        if any(map(key.contains_0_or_1, key.method_ranges)):
            yield "the key accepts 0 or 1"
        if key.accepts_rounded(original_key.values):
            yield "the key accepts the lesson's own answer"
        if ambiguous_codes := _get_ambiguous_mistakes(key):
            yield from (
                f'the mistake "{code}" cannot be told from the key'
                for code in ambiguous_codes - _get_ambiguous_mistakes(original_key)
            )


def is_newly_saturated(parts: Sequence[Part], original: Sequence[Part]) -> bool:
    """Whether a probability is one unit from 0 or 1, unlike the original's. Odds threefold apart round to 0.9999."""
    pairs = zip(collect_numeric_keys(parts), collect_numeric_keys(original), strict=True)
    return any(_is_saturated(key) and not _is_saturated(original_key) for key, original_key in pairs)


def _is_saturated(key: NumericKey) -> bool:
    if key.maximum != 1 or key.exact:
        return False
    units = (10.0 ** get_last_digit_exponent(value, key.digits, key.decimals) for value in key.values)
    return all(
        key.is_within(unit, accepted_range) or key.is_within(1 - unit, accepted_range)
        for unit, accepted_range in zip(units, key.bands, strict=True)
    )


@dataclass(frozen=True)
class NumericParts:
    """The numeric keys of a question. It omits the others, which can hold tables."""

    keys: list[NumericKey]
    is_complete: bool  # whether every part has one

    @classmethod
    def from_parts(cls, parts: Sequence[Part]) -> NumericParts:
        return cls(collect_numeric_keys(parts), _are_all_numeric(parts))


def leaks_answer(practice: NumericParts, assessed: NumericParts) -> bool:
    """Whether the solution of a practice variant is accepted for every number of an assessed one."""
    pairs = [pair for pair in zip(practice.keys, assessed.keys, strict=False) if not pair[1].exact]
    differs = any(practice_key.values != key.values for practice_key, key in pairs) or assessed.is_complete
    return bool(pairs) and differs and all(key.accepts_rounded(practice_key.values) for practice_key, key in pairs)


def _are_all_numeric(parts: Sequence[Part]) -> bool:
    return all(part.kind.get_numeric_keys(part.key) for part in parts)


def _get_ambiguous_mistakes(key: NumericKey) -> set[str]:
    return {mistake.code for mistake in key.mistakes if key.accepts_rounded(mistake.values)}
