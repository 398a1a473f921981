"""Selects the hidden data of a code exercise: for each check, up to two samples on which a pasted value fails."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from grading.core.schema import SpecError
from grading.draws.context import BuildContext
from grading.kinds.code.checks import numbers, plots, tables
from grading.kinds.code.keys import Expected, FrameKey, HiddenSample, NumbersKey, PlotKey, TableKey
from grading.kinds.code.tolerances import HIDDEN_TOLERANCE
from grading.sources.hidden import Construction
from grading.sources.rules import format_exhausted_message

SAMPLES_PER_CHECK = 2
# A construction may be impossible for a table, as a subset is for a saturated model.
INITIAL_DRAW_LIMIT = 60
MAX_SCRIPT_DRAWS = 300
MAX_CANDIDATE_COUNT = 40
# A result that is unchanged in this many candidates does not depend on what the construction changes.
INVARIANCE_CANDIDATE_COUNT = 4

# Returns the key of each check by its index, and whether every fit converges in statsmodels too.
type KeyBuilder = Callable[[BuildContext], tuple[dict[int, Expected], bool]]


class Separation(IntEnum):
    """Which copies of the visible result fail on a hidden sample."""

    NONE = 0
    UNROUNDED = 1
    ALL = 2


@dataclass(frozen=True)
class _Candidate:
    context: BuildContext
    keys: dict[int, Expected]
    separations: dict[int, Separation]
    is_stable: bool

    @property
    def quality(self) -> tuple[int, bool]:
        return sum(self.separations.values()), self.is_stable


def select_hidden_samples(
    visible: Mapping[int, Expected], build_keys: KeyBuilder, context: BuildContext, key_scripts: Collection[str] = ()
) -> list[HiddenSample]:
    """In the order in which they are run. `visible` holds the keys of the checks that are run on hidden data."""
    rejections = Counter[str]()
    max_draws = min(MAX_SCRIPT_DRAWS, context.plan.max_draws) if key_scripts else context.plan.max_draws
    for draw_limit in (min(INITIAL_DRAW_LIMIT, max_draws), max_draws):
        candidates: list[_Candidate] = []
        for construction in Construction:
            if all(_count_separating(candidates, index) >= SAMPLES_PER_CHECK for index in visible):
                break
            draws = context.draw_hidden_datasets(build_keys, construction, draw_limit, rejections, key_scripts)
            if best := _select_candidate(visible, draws):
                candidates.append(best)
        if candidates:
            return _assign_checks(candidates, visible)
    raise SpecError((), format_exhausted_message("hidden data", rejections))


def _count_separating(candidates: list[_Candidate], index: int) -> int:
    """The number of candidates that separate this check as well as the best one does."""
    separations = [candidate.separations[index] for candidate in candidates]
    return separations.count(max([Separation.UNROUNDED, *separations]))


def _select_candidate(
    visible: Mapping[int, Expected], draws: Iterable[tuple[BuildContext, tuple[dict[int, Expected], bool]]]
) -> _Candidate | None:
    best: _Candidate | None = None
    varying: set[int] = set()
    for count, (context, (keys, converges)) in enumerate(draws, start=1):
        separations = {index: measure_separation(visible[index], key) for index, key in keys.items()}
        is_stable = converges and not any(_becomes_degenerate(visible[index], key) for index, key in keys.items())
        candidate = _Candidate(context, keys, separations, is_stable)
        best = max(best or candidate, candidate, key=lambda compared: compared.quality)
        varying |= {index for index, key in keys.items() if not _is_unchanged(visible[index], key)}
        required = varying if count >= INVARIANCE_CANDIDATE_COUNT else visible
        is_complete = best.is_stable and all(best.separations[index] is Separation.ALL for index in required)
        if is_complete or count == MAX_CANDIDATE_COUNT:
            break
    return best


def _assign_checks(candidates: list[_Candidate], indices: Iterable[int]) -> list[HiddenSample]:
    """Passing either sample is enough, so a check never gets one that a pasted value passes more easily."""
    assigned: list[dict[int, Expected]] = [{} for _ in candidates]
    for index in indices:
        required = max(Separation.UNROUNDED, *(candidate.separations[index] for candidate in candidates))
        eligible = [pair for pair in zip(candidates, assigned, strict=True) if pair[0].separations[index] is required]
        for candidate, keys in eligible[:SAMPLES_PER_CHECK]:
            keys[index] = candidate.keys[index]
    pairs = zip(candidates, assigned, strict=True)
    return [HiddenSample(candidate.context.get_csv_tables(), keys) for candidate, keys in pairs if keys]


def measure_separation(visible: Expected, hidden: Expected) -> Separation:
    match visible, hidden:
        # A count such as the residual degrees of freedom may be typed in.
        case NumbersKey(), NumbersKey() if visible.numeric.exact:
            is_same = visible.must_vary and visible.numeric.values == hidden.numeric.values
            return Separation.NONE if is_same else Separation.ALL
        case _ if visible == hidden:
            return Separation.NONE
        case NumbersKey(), NumbersKey():
            if numbers.rejects_pasted_result(visible, hidden):
                return Separation.ALL
            is_accepted = numbers.grade_vector(hidden, visible.numeric.values, HIDDEN_TOLERANCE).score
            return Separation.NONE if is_accepted else Separation.UNROUNDED
        case FrameKey(), FrameKey():
            return min(measure_separation(visible.columns[name], column) for name, column in hidden.columns.items())
        case TableKey(), TableKey():
            if tables.accepts_pasted_table(visible, hidden, is_rounded=False):
                return Separation.NONE
            if tables.accepts_pasted_table(visible, hidden, is_rounded=True):
                return Separation.UNROUNDED
        case PlotKey(), PlotKey() if not plots.rejects_pasted_result(visible, hidden):
            return Separation.UNROUNDED
    return Separation.ALL


def _is_unchanged(visible: Expected, hidden: Expected) -> bool:
    """Stricter than `Separation.NONE`, which a result that varies also has in a draw that happens to be close."""
    match visible, hidden:
        case NumbersKey(), NumbersKey():
            before, after = visible.numeric.values, hidden.numeric.values
            return len(before) == len(after) and np.allclose(before, after, rtol=1e-9, atol=0)
        case FrameKey(), FrameKey():
            return any(_is_unchanged(visible.columns[name], column) for name, column in hidden.columns.items())
        case TableKey(), TableKey():
            return measure_separation(visible, hidden) is Separation.NONE
    return visible == hidden


def _becomes_degenerate(visible: Expected, hidden: Expected) -> bool:
    match visible, hidden:
        case NumbersKey(), NumbersKey():
            return numbers.is_degenerate(hidden) and not numbers.is_degenerate(visible)
        case FrameKey(), FrameKey():
            return any(_becomes_degenerate(visible.columns[name], column) for name, column in hidden.columns.items())
    return False
