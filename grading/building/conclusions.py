"""`conclusions: vary`: steer the draws so that the right option is the lesson's own in about half of the variants."""

import random
from collections import Counter
from collections.abc import Sequence

from grading.kinds.interpretation.spec import InterpretationKey
from grading.kinds.options import OptionsKey
from grading.questions import Part
from grading.sources.rules import DrawRejectedError

# After this many draws of a variant, any conclusion is accepted.
MAX_STEERED_DRAWS = 40
# A strong effect survives every resample, so after this many draws every second one has the effect removed.
_MAX_UNSHUFFLED_DRAWS = 4
# Steering a choice stops if it has failed in this many variants and succeeded in none.
_MAX_FAILURE_COUNT = 3

type MemberParts = Sequence[Sequence[Part]]  # for each exercise of a group


class ConclusionBalancer:
    def __init__(self, original: MemberParts, seed: str) -> None:
        self._original, self._seed = _list_conclusions(original), seed
        self._failure_counts: Counter[int] = Counter()
        self._varied: set[int] = set()

    def _select_target(self, variant: int) -> tuple[int, bool] | None:
        """The index of a choice, and whether its right option should differ from the lesson's."""
        indices = [
            index
            for index in range(len(self._original))
            if index in self._varied or self._failure_counts[index] < _MAX_FAILURE_COUNT
        ]
        if not indices:
            return None
        # Of two consecutive variants exactly one differs, so that even a small pool has both conclusions.
        pair, position = divmod(variant - 1, 2)
        rng = random.Random(f"{self._seed}/conclusion/{pair}")
        differing_position = rng.randrange(2)
        # The site compares variants 0, 1 and 1001 to tell whether an answer is the same for everybody.
        return rng.choice(indices), position == (differing_position if pair else 0)

    def should_shuffle(self, variant: int, attempt: int) -> bool:
        target = self._select_target(variant)
        return bool(target and target[1] and _MAX_UNSHUFFLED_DRAWS <= attempt < MAX_STEERED_DRAWS and attempt % 2 == 0)

    def check_draw(self, variant: int, attempt: int, drawn: MemberParts) -> None:
        """Raise DrawRejectedError unless the draw has its variant's conclusion."""
        if (target := self._select_target(variant)) is None:
            return
        index, should_differ = target
        differs = _list_conclusions(drawn)[index] != self._original[index]
        if differs != should_differ and attempt < MAX_STEERED_DRAWS:
            raise DrawRejectedError("the conclusion is not the one assigned to this variant")
        if differs:
            self._varied.add(index)
        elif should_differ:
            self._failure_counts[index] += 1


def _list_conclusions(members: MemberParts) -> list[frozenset[str]]:
    """The right options of each choice that has a condition."""
    keys = [
        key
        for parts in members
        for part in parts
        for key in ([blank.key for blank in part.key.blanks] if isinstance(part.key, InterpretationKey) else [part.key])
    ]
    return [
        frozenset(key.correct_ids)
        for key in keys
        if isinstance(key, OptionsKey) and any(option.conditional for option in key.options)
    ]
