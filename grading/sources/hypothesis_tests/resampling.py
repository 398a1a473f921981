"""Resampling of tables whose rows are not the independent units of a test."""

from functools import partial

import numpy as np
import pandas as pd

from glmkit.formula.parser import parse_formula
from glmkit.formula.syntax import Node
from glmkit.hypothesis_tests.formulas import read_numbers, read_samples
from grading.sources.hypothesis_tests.spec import HypothesisTestSpec
from grading.sources.resampling import Resampler


def create_test_resampler(spec: HypothesisTestSpec) -> Resampler | None:
    """None if each row is one unit."""
    if spec.formula is None:
        return None
    parsed = parse_formula(spec.formula)
    response = parsed.response
    if spec.weights:
        return partial(resample_counts, spec.weights)
    if response is None:
        return None
    if response.kind == "name" and spec.method in ("chisq.test", "fisher.test", "mcnemar.test"):
        return partial(resample_counts, response.value)
    if response.value == "cbind" and len(response.operands) == 2 and response.operands[0].kind == "name":
        return partial(resample_successes, response)
    return partial(resample_pairs, spec) if spec.paired and parsed.right.text != "1" else None


def resample_counts(column: str, table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Resamples the individuals that a frequency table counts."""
    counts = table[column].fillna(0).to_numpy(dtype=float)
    return table.assign(**{column: rng.multinomial(int(counts.sum()), counts / counts.sum())})


def resample_successes(response: Node, table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """For `cbind(successes, failures)` or `cbind(successes, trials - successes)`. Each row keeps its trials."""
    successes, failures = (np.nan_to_num(read_numbers(node, table)) for node in response.operands)
    trials = (successes + failures).astype(int)
    drawn = rng.binomial(trials, successes / np.maximum(trials, 1))
    columns = zip(response.operands, (drawn, trials - drawn), strict=True)
    return table.assign(**{node.value: counts for node, counts in columns if node.kind == "name"})


def resample_pairs(spec: HypothesisTestSpec, table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """For pairs that span two rows. A column that identifies the pairs is kept, so repeated pairs get distinct ids."""
    selected = spec.apply_subset(table.reset_index(drop=True))
    pairs = selected.index.to_numpy()[read_samples(spec.formula or "", selected, paired=True).pair_rows]
    rows = np.arange(len(table))
    rows[pairs] = pairs[rng.integers(len(pairs), size=len(pairs))]
    drawn = table.take(rows).reset_index(drop=True)
    for name in table:
        first, second = (table[name].take(indices).reset_index(drop=True) for indices in pairs.T)
        if first.is_unique and first.equals(second):
            drawn[name] = table[name].array
    return drawn
