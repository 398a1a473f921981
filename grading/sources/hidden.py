"""The constructions of hidden data.

Each breaks some valid code: a new response breaks code that rebuilds it from other columns, a subset breaks code that
assumes the row count, and a resample breaks code that assumes unique rows. So a check gets two, and either may pass.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from glmkit.errors import UsageError
from glmkit.models.simulation.responses import resample_response
from grading.sources.base import SourceId, VariantInputs
from grading.sources.datasets import Dataset, DrawnDataset, get_stem
from grading.sources.perturbation import is_lookup_table, perturb_measurements
from grading.sources.resampling import Resampler
from grading.sources.subsets import restore_excluded_rows

# An estimate from half of the rows differs from the full estimate by about one standard error.
SUBSET_FRACTION_RANGE = (0.5, 0.8)
MAX_PRESERVED_LEVEL_COUNT = 20
PREFIX_ATTEMPT_COUNT = 8


class Construction(StrEnum):
    """In order of preference."""

    NEW_RESPONSE = "new-response"
    SUBSET = "subset"
    RESAMPLE = "resample"


@dataclass(frozen=True, slots=True)
class ScriptInputs:
    variant: VariantInputs | None = None  # of the visible data, so that a script draws the same parameters
    key_scripts: Collection[str] = ()  # the scripts whose variables are keys


class HiddenDataset(DrawnDataset):
    def __init__(
        self,
        source: Dataset,
        seed: str,
        simulated: Mapping[str, str],
        resamplers: Mapping[str, Resampler],
        construction: Construction,
        attempt: int,
        scripts: ScriptInputs | None = None,
    ) -> None:
        scripts = scripts or ScriptInputs()
        simulated = simulated if construction is Construction.NEW_RESPONSE else {}
        super().__init__(source, seed, simulated, resamplers, variant=scripts.variant)
        self._construction, self._attempt = construction, attempt
        key_scripts = [SourceId("script", name) for name in scripts.key_scripts]
        self._key_files = {file for script in key_scripts for file in self.get_spec(script).list_files()}
        # A script that computes a key from its own table can give other data only with another seed.
        self._reseeded = {script for script in key_scripts if self.get_spec(script).list_generated_tables()}

    def get_result(self, source_id: SourceId) -> Any:
        is_fixed = self.get_spec(source_id).list_generated_tables() and source_id not in self._reseeded
        return self.source.get_result(source_id) if is_fixed else super().get_result(source_id)

    def _get_variant_inputs(self, source_id: SourceId) -> VariantInputs:
        return replace(self.variant, seed=self._seed) if source_id in self._reseeded else self.variant

    def _get_generated_table(self, generator: SourceId, file: str) -> pd.DataFrame:
        if generator in self._reseeded:
            return super()._get_generated_table(generator, file)
        if (name := get_stem(file)) not in self._tables:  # Sources may name it with or without a suffix.
            self._tables[name] = self._draw_table(file, self._create_rng(file))
        return self._tables[name]

    def _draw_table(self, file: str, rng: np.random.Generator) -> pd.DataFrame:
        if file in self._key_files and file not in self._simulated:
            table = self.source.get_table(file)
            others = [self.source.get_table(other) for other in self._key_files - {file}]
            if self._construction is Construction.NEW_RESPONSE:
                return perturb_measurements(table, {name for other in others for name in other.columns}, rng)
            # Without some of its rows, inner and left joins that agree on the visible data would differ.
            if self._construction is Construction.SUBSET and is_lookup_table(table, others):
                return table
        if self._construction is Construction.SUBSET:
            return draw_subset(self.source.get_table(file), rng, prefer_prefix=self._attempt < PREFIX_ATTEMPT_COUNT)
        try:
            return super()._draw_table(file, rng)
        except UsageError:  # The response is an expression that `simulate` cannot invert, such as I(after - before).
            resampled = resample_response(self._get_simulation_model(file), rng)
            return restore_excluded_rows(resampled, self.source.get_table(file))


def draw_subset(table: pd.DataFrame, rng: np.random.Generator, prefer_prefix: bool) -> pd.DataFrame:
    """Intact rows, each at most once and in their order, with every level of every categorical column.

    With `prefer_prefix`, a table with an equally spaced column keeps its first rows, so that `1:nrow(table)` and lags
    still mean what they did.
    """
    row_count = len(table)
    is_prefix = prefer_prefix and any(_is_equally_spaced(table[name]) for name in table.select_dtypes("number"))
    order = np.arange(row_count) if is_prefix else rng.permutation(row_count)
    is_selected = np.arange(row_count) < round(row_count * rng.uniform(*SUBSET_FRACTION_RANGE))
    for name in table:
        if table[name].nunique() <= min(MAX_PRESERVED_LEVEL_COUNT, row_count / 3):
            is_selected |= ~table[name].take(order).duplicated().to_numpy()
    return table.take(np.sort(order[is_selected])).reset_index(drop=True)


def _is_equally_spaced(column: pd.Series) -> bool:
    steps = np.diff(column.to_numpy(dtype=float, na_value=np.nan))
    return bool(len(steps) and steps[0] and np.allclose(steps, steps[0], rtol=0.02, atol=0))
