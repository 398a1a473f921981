"""The tables of one variant. Each is drawn, fitted and serialised lazily, at most once."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from grading.core.csv_tables import get_text_columns, parse_csv, serialize_csv
from grading.core.factors import apply_factors, get_factors
from grading.core.schema import add_error_path, create_unknown_name_error
from grading.sources.base import SourceId, SourceInput, SourceSpec, VariantInputs
from grading.sources.registry import SOURCE_SECTIONS
from grading.sources.resampling import Resampler, resample_rows
from grading.sources.subsets import restore_excluded_rows


def get_stem(file: str) -> str:
    return PurePosixPath(file).stem


class Dataset:
    """The author's original tables."""

    def __init__(
        self,
        specs: Mapping[SourceId, SourceSpec],
        tables: Mapping[str, pd.DataFrame],
        variant: VariantInputs | None = None,
    ) -> None:
        self.specs, self.variant = specs, variant or VariantInputs()
        self._original = self  # that of variant 0
        self._generators = {name: key for key, spec in specs.items() for name in spec.list_generated_tables()}
        self.source = self
        self._tables = dict(tables)
        self._csv: dict[str, str] = {}
        self._results: dict[SourceId, Any] = {}

    def create_variant(self, variant: VariantInputs) -> Dataset:
        """The same files, on which scripts run with other inputs."""
        dataset = Dataset(self.specs, self._tables, variant)
        dataset._original = self
        dataset._csv = {name: csv for name, csv in self._csv.items() if name not in self._generators}
        return dataset

    def find_generator(self, file: str) -> SourceId | None:
        """The script whose table this is, or None for a data file."""
        return self._generators.get(get_stem(file)) if self._generators else None

    def get_table(self, file: str) -> pd.DataFrame:
        if generator := self.find_generator(file):
            return self._get_generated_table(generator, file)
        return self._get_file_table(file)

    def _get_generated_table(self, generator: SourceId, file: str) -> pd.DataFrame:
        return self.get_result(generator).get_table(get_stem(file))

    def _get_file_table(self, file: str) -> pd.DataFrame:
        if file not in self._tables:
            raise create_unknown_name_error("table", file, self._tables)
        return self._tables[file]

    def get_csv(self, file: str) -> str:
        if get_stem(file) not in self._csv:
            self._csv[get_stem(file)] = serialize_csv(self.get_table(file))
        return self._csv[get_stem(file)]

    def get_spec(self, source_id: SourceId) -> SourceSpec:
        if source_id not in self.specs:
            names = [other.name for other in self.specs if other.type == source_id.type]
            raise create_unknown_name_error(source_id.type, source_id.name, names)
        return self.specs[source_id]

    def get_result(self, source_id: SourceId) -> Any:
        if source_id not in self._results:
            spec = self.get_spec(source_id)
            with add_error_path(SOURCE_SECTIONS[source_id.type], source_id.name, is_absolute=True):
                tables = {file: self.get_table(file) for file in spec.list_files()}
                self._results[source_id] = spec.compute_result(
                    SourceInput(
                        source_id.name,
                        tables,
                        self._get_variant_inputs(source_id),
                        self.get_csv,
                        lambda: None if self._original is self else self._original.get_result(source_id),
                    )
                )
        return self._results[source_id]

    def _get_variant_inputs(self, source_id: SourceId) -> VariantInputs:
        return self.variant

    def select_resamplers(self, source_ids: Iterable[SourceId]) -> dict[str, Resampler]:
        """By file. Where these sources share a table, one whose unit is larger than a row takes precedence."""
        specs = sorted(map(self.get_spec, source_ids), key=lambda spec: spec.get_resampler() is not resample_rows)
        return {file: spec.get_resampler() for spec in specs for file in spec.list_files()}


class DrawnDataset(Dataset):
    """Each table is the stored one if there is one, or else simulated from the model named for it, or resampled."""

    def __init__(
        self,
        source: Dataset,
        seed: str,
        simulated: Mapping[str, str],
        resamplers: Mapping[str, Resampler],
        stored: Mapping[str, str] | None = None,
        variant: VariantInputs | None = None,
    ) -> None:
        super().__init__(source.specs, {}, variant)
        self._original = source._original
        self.source, self._seed, self._simulated = source, seed, simulated
        self._resamplers = resamplers
        self._csv = {name: csv for name, csv in (stored or {}).items() if name not in self._generators}

    def _get_file_table(self, file: str) -> pd.DataFrame:
        if file not in self._tables:
            is_stored = get_stem(file) in self._csv
            self._tables[file] = (
                self._load_stored_table(file) if is_stored else self._draw_table(file, self._create_rng(file))
            )
        return self._tables[file]

    def _create_rng(self, file: str) -> np.random.Generator:
        return np.random.default_rng(int.from_bytes(hashlib.sha256(f"{self._seed}/{get_stem(file)}".encode()).digest()))

    def _draw_table(self, file: str, rng: np.random.Generator) -> pd.DataFrame:
        if file in self._simulated:
            return restore_excluded_rows(self._get_simulation_model(file).simulate(rng), self.source.get_table(file))
        return self._resamplers.get(file, resample_rows)(self.source.get_table(file), rng)

    def _get_simulation_model(self, file: str) -> Any:
        return self.source.get_result(SourceId("model", self._simulated[file])).model

    def _load_stored_table(self, file: str) -> pd.DataFrame:
        original = self.source.get_table(file)
        return apply_factors(parse_csv(self._csv[get_stem(file)], get_text_columns(original)), get_factors(original))
