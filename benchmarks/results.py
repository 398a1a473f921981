"""Benchmark results: measurements, goals and Markdown table rows."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

HEADINGS = ["what", "result", "memory, MiB", "queries", "beside it", "goal"]
# For ten times the input: linear growth, plus a margin for logarithmic index lookups and noise.
MAX_GROWTH_FACTOR = 12


@dataclass(frozen=True)
class Measurement:
    seconds: float
    memory_mib: float | None = None
    queries: int | None = None
    peer_seconds: float = 0


@dataclass(frozen=True)
class Goal:
    text: str
    is_met: Callable[[Sequence[Measurement]], bool]


@dataclass(frozen=True)
class Row:
    name: str
    result: str
    goals: Mapping[str, bool] = field(default_factory=dict)
    memory: str = ""
    queries: str = ""
    comparison: str = ""

    def get_cells(self) -> list[str]:
        goals = "; ".join(goal if is_met else f"**MISSED: {goal}**" for goal, is_met in self.goals.items())
        return [self.name, self.result, self.memory, self.queries, self.comparison, goals]


def format_table(rows: Sequence[Row]) -> str:
    """Render `rows` as Markdown, omitting empty columns."""
    columns = zip(HEADINGS, *(row.get_cells() for row in rows), strict=True)
    filled_columns = [(heading, "---", *cells) for heading, *cells in columns if any(cells)]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*filled_columns, strict=True))


def require_time_under(seconds: float) -> Goal:
    return Goal(
        f"under {format_durations([seconds])}",
        lambda measurements: all(measurement.seconds < seconds for measurement in measurements),
    )


def require_speedup(ratio: float) -> Goal:
    return Goal(
        f"{ratio:g}× as fast", lambda measurements: all(m.peer_seconds >= ratio * m.seconds for m in measurements)
    )


def limit_slowdown(ratio: float) -> Goal:
    return Goal(
        f"at most {ratio:g}×", lambda measurements: all(m.seconds <= ratio * m.peer_seconds for m in measurements)
    )


def _scales_linearly(measurements: Sequence[Measurement]) -> bool:
    *_, typical, tenfold = measurements
    # Below 1 MiB, allocator noise dominates the measurement.
    is_memory_linear = (tenfold.memory_mib or 0) <= MAX_GROWTH_FACTOR * max(typical.memory_mib or 0, 1)
    return is_memory_linear and tenfold.seconds <= MAX_GROWTH_FACTOR * typical.seconds


SCALES = Goal("scales", _scales_linearly)
FIXED_QUERIES = Goal("fixed queries", lambda measurements: measurements[-1].queries == measurements[-2].queries)


def build_timing_row(name: str, measurements: Sequence[Measurement], *goals: Goal, peer: str = "") -> Row:
    """`measurements` has one element, or one per input size in ascending order."""
    comparison = ""
    if peer:
        is_faster = measurements[-1].seconds < measurements[-1].peer_seconds
        ratios = [
            (measurement.peer_seconds / measurement.seconds) ** (1 if is_faster else -1) for measurement in measurements
        ]
        comparison = (
            f"{peer}, {format_durations([measurement.peer_seconds for measurement in measurements])}: "
            f"{_format_numbers(ratios)}× as "
        )
        comparison += "fast" if is_faster else "long"
    return Row(
        name,
        format_durations([measurement.seconds for measurement in measurements]),
        {goal.text: goal.is_met(measurements) for goal in goals},
        _format_numbers(measurement.memory_mib for measurement in measurements),
        _format_numbers(measurement.queries for measurement in measurements),
        comparison,
    )


def format_durations(seconds: Sequence[float]) -> str:
    return (
        f"{_format_numbers(seconds)} s"
        if max(seconds) >= 1
        else f"{_format_numbers(1000 * duration for duration in seconds)} ms"
    )


def _format_numbers(numbers: Iterable[float | None]) -> str:
    texts = [
        f"{number:,.0f}" if number >= 10 else f"{round(number, 2):.2g}" for number in numbers if number is not None
    ]
    return " / ".join(texts[:1] if len(set(texts)) == 1 else texts)


def time_call(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def time_interleaved(actions: Sequence[Callable[..., object]], inputs: Iterable[object]) -> list[float]:
    """Return the median time of each action. Interleaving keeps their ratio stable under load."""
    rounds = [[time_call(action, argument) for action in actions] for argument in inputs]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def get_percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[len(values) * percent // 100]


NamedMeasurement = tuple[str, Measurement, list[Goal]]


def build_rows_by_size(runs: Iterable[Iterable[NamedMeasurement]]) -> Iterator[Row]:
    """Each run yields the same named measurements for one input size."""
    measurements, goals = defaultdict(list), {}
    for run in runs:
        for name, result, goals[name] in run:
            measurements[name].append(result)
    return (build_timing_row(name, result, *goals[name], SCALES) for name, result in measurements.items())
