"""Reuses a model's fit between previews, for as long as its spec and its table are unchanged."""

import hashlib
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from courses.authoring.builder.cache import CACHE
from courses.content.source import LessonSource
from grading.core.factors import get_factors
from grading.sources.base import SourceInput
from grading.sources.models import ModelSpec

# A fit holds several copies of its design matrix and many vectors, some of which it computes after it is cached.
BYTES_PER_DESIGN_CELL = 8 * 8
BYTES_PER_ROW = 8 * 40
FIXED_BYTES = 200_000


class CachedModelSpec(ModelSpec):
    def compute_result(self, source_input: SourceInput) -> Any:
        table = source_input.tables[self.data]
        key = (source_input.name, self.model_dump_json(), _hash_table(table))
        return CACHE.get_or_compute(
            key, partial(super().compute_result, source_input), partial(estimate_fit_bytes, table)
        )


def enable_fit_cache(lesson: LessonSource) -> LessonSource:
    models = {name: CachedModelSpec(**spec.model_dump(exclude_unset=True)) for name, spec in lesson.spec.models.items()}
    return replace(lesson, spec=lesson.spec.model_copy(update={"models": models}))


def estimate_fit_bytes(table: pd.DataFrame, result: Any) -> int:
    row_bytes = BYTES_PER_ROW + BYTES_PER_DESIGN_CELL * len(result.model.params)
    return FIXED_BYTES + int(table.memory_usage(deep=True).sum()) + len(table) * row_bytes


def _hash_table(table: pd.DataFrame) -> str:
    layout = repr([list(table.columns), list(map(str, table.dtypes)), get_factors(table)])
    return hashlib.sha256(layout.encode() + pd.util.hash_pandas_object(table).to_numpy().tobytes()).hexdigest()
