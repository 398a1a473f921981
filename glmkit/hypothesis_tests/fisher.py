"""Fisher's exact test."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from scipy import special

from glmkit.descriptive.errors import SampleError
from glmkit.descriptive.tables import ContingencyTable
from glmkit.hypothesis_tests.counts import drop_empty_margins
from glmkit.hypothesis_tests.results import HypothesisTestResult
from glmkit.hypothesis_tests.roots import find_root
from glmkit.hypothesis_tests.tails import TIE_FACTOR, get_tail_probability, select_limits
from glmkit.variables.values import Floats

TITLE = "Fisher's Exact Test for Count Data"
MAX_STEP_COUNT = 1_000_000

type RowTotals = tuple[int, ...]


def run_fisher_test(
    data: ContingencyTable, *, alternative: str = "two.sided", conf_level: float = 0.95
) -> HypothesisTestResult:
    data = drop_empty_margins(data)
    if data.counts.shape != (2, 2):
        if alternative != "two.sided":
            raise SampleError(f'`alternative="{alternative}"` requires a 2 × 2 table.')
        return HypothesisTestResult(TITLE, data, _compute_network_p_value(data.counts), alternative=alternative)
    (a, b), (c, d) = data.counts
    if min(a, d) + min(b, c) > MAX_STEP_COUNT:
        raise _create_size_error()
    shifts = np.arange(-min(a, d), min(b, c) + 1)
    log_weights = -special.gammaln(np.array([a + shifts, b - shifts, c - shifts, d + shifts]) + 1).sum(axis=0)

    def compute_density(odds_ratio: float) -> Floats:
        """The noncentral hypergeometric distribution of the first cell, less its observed count."""
        if odds_ratio == 0:
            return (shifts == shifts[0]).astype(float)
        return special.softmax(log_weights + math.log(odds_ratio) * shifts)

    density, tail = compute_density(1), get_tail_probability(conf_level, alternative)
    extreme = {"less": shifts <= 0, "greater": shifts >= 0, "two.sided": density <= density[shifts == 0] * TIE_FACTOR}
    is_lowest, is_highest = shifts[0] == 0, shifts[-1] == 0
    lower = 0 if is_lowest else _solve_odds_ratio(lambda ratio: compute_density(ratio)[shifts >= 0].sum() - tail)
    upper = math.inf if is_highest else _solve_odds_ratio(lambda x: tail - compute_density(x)[shifts <= 0].sum())
    estimate = 0 if is_lowest else math.inf if is_highest else _solve_odds_ratio(lambda x: compute_density(x) @ shifts)
    return HypothesisTestResult(
        TITLE,
        data,
        min(1.0, float(density[extreme[alternative]].sum())),
        estimates={"odds ratio": float(estimate)},
        null_values={"odds ratio": 1},
        alternative=alternative,
        conf_int=select_limits(lower, upper, alternative, (0, math.inf)),
        conf_level=conf_level,
    )


def _solve_odds_ratio(increasing_function: Callable[[float], float]) -> float:
    if increasing_function(1) >= 0:
        return find_root(increasing_function, 0, 1)
    return 1 / find_root(lambda inverse: increasing_function(1 / inverse), sys.float_info.epsilon, 1)


def _compute_network_p_value(counts: Floats) -> float:
    """Mehta and Patel's network algorithm. A table is a path, one edge per column, of length -sum(log(count!))."""
    table = (counts if len(counts) <= counts.shape[1] else counts.T).astype(int)
    column_totals, start = sorted(table.sum(axis=0).tolist()), tuple(sorted(table.sum(axis=1).tolist()))
    threshold = -float(special.gammaln(table + 1).sum()) + math.log(TIE_FACTOR)
    step_count = 0

    def count_step() -> None:
        nonlocal step_count
        if (step_count := step_count + 1) > MAX_STEP_COUNT:
            raise _create_size_error()

    @cache
    def list_edges(stage: int, node: RowTotals) -> list[tuple[RowTotals, float]]:
        edges = []
        for column in _generate_columns(column_totals[stage], node):
            count_step()
            successor = tuple(sorted(total - count for total, count in zip(node, column, strict=True)))
            edges.append((successor, -sum(math.lgamma(count + 1) for count in column)))
        return edges

    @cache
    def get_length_range(stage: int, node: RowTotals) -> tuple[float, float]:
        if stage == len(column_totals):
            return 0.0, 0.0
        edges = list_edges(stage, node)
        lengths = [length + rest for successor, length in edges for rest in get_length_range(stage + 1, successor)]
        return min(lengths), max(lengths)

    def compute_log_total(stage: int, node: RowTotals) -> float:
        return math.lgamma(sum(node) + 1) - sum(math.lgamma(total + 1) for total in (*node, *column_totals[stage:]))

    p_value, path_counts = 0.0, {(start, 0.0): 1.0}
    for stage in range(len(column_totals)):
        next_counts: dict[tuple[RowTotals, float], float] = defaultdict(float)
        for (node, past), path_count in path_counts.items():
            shortest, longest = get_length_range(stage, node)
            if past + longest <= threshold:
                p_value += path_count * math.exp(past + compute_log_total(stage, node) - compute_log_total(0, start))
            elif past + shortest <= threshold:
                for successor, length in list_edges(stage, node):
                    count_step()
                    next_counts[successor, round(past + length, 10)] += path_count
        path_counts = next_counts
    return min(1.0, p_value)


def _generate_columns(total: int, limits: RowTotals) -> Iterator[RowTotals]:
    if len(limits) == 1:
        yield (total,)
        return
    for count in range(max(0, total - sum(limits[1:])), min(total, limits[0]) + 1):
        yield from ((count, *rest) for rest in _generate_columns(total - count, limits[1:]))


def _create_size_error() -> SampleError:
    return SampleError(f"fisher.test needs more than {MAX_STEP_COUNT} steps for this table. Use chisq.test.")
