"""Counts for the column charts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

MAX_ATTEMPT_BIN = 6
SCORE_LABELS = ("0", "1–24", "25–49", "50–74", "75–99", "100")


@dataclass(frozen=True)
class Bin:
    label: str
    count: int


def bin_scores(fractions: Iterable[float]) -> list[Bin]:
    """0 and 1 have their own bins, because most scores are one or the other."""
    counts = Counter(0 if fraction <= 0 else 5 if fraction >= 1 else 1 + int(fraction * 4) for fraction in fractions)
    return [Bin(label, counts[index]) for index, label in enumerate(SCORE_LABELS)]


def bin_attempts(attempts: Iterable[int]) -> list[Bin]:
    counts = Counter(min(number, MAX_ATTEMPT_BIN) for number in attempts)
    exact = [Bin(str(number), counts[number]) for number in range(1, MAX_ATTEMPT_BIN)]
    return [*exact, Bin(f"{MAX_ATTEMPT_BIN}+", counts[MAX_ATTEMPT_BIN])]
