"""Keeps the key of a large table small.

A model, design, vector or plot check expects several numbers for each row, on each hidden sample too. Such a check is
stored as its spec, and is built again from the stored table when an answer is graded.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from grading.core.csv_tables import get_text_columns, parse_csv
from grading.core.factors import FactorsByTable, apply_factors
from grading.draws.context import BuildContext
from grading.kinds.code.check_keys import build_check_key
from grading.kinds.code.keys import DeferredKey, Expected, MatrixKey, ModelKey, NumbersKey, PlotKey
from grading.kinds.code.spec import CheckSpec
from grading.sources.base import SourceId
from grading.sources.datasets import Dataset, get_stem
from grading.sources.models import ModelSpec

MAX_STORED_ROW_COUNT = 500


@dataclass(frozen=True)
class _EmptyPlan:
    """A deferred check uses one model and the drawn values, and nothing else of its lesson."""

    values: Mapping[str, Any] = field(default_factory=dict)
    seed: str = ""
    max_draws: int = 0
    given_names: tuple[tuple[str, ...], ...] = ()
    script: str | None = None
    varies_conclusions: bool = False

    def get_simulation_models(self, used: Iterable[Any]) -> dict[str, str]:
        return {}


def defer_large_key(key: Expected, check: CheckSpec, context: BuildContext) -> Expected:
    # A plot may be placed by a script's variables, which are not stored.
    if _count_rows(key) <= MAX_STORED_ROW_COUNT or check.script_key or (check.plot and context.plan.script):
        return key
    model = context.dataset.get_spec(SourceId("model", _get_model_name(check)))
    assert isinstance(model, ModelSpec)
    check_json, model_json = (
        spec.model_dump(mode="json", by_alias=True, exclude_unset=True) for spec in (check, model)
    )
    return DeferredKey(
        check_json, model_json, get_text_columns(context.dataset.get_table(model.data)), dict(context.draw)
    )


def resolve_key(key: Expected, tables: Mapping[str, str], factors: FactorsByTable) -> Expected:
    """`key` itself unless it is deferred."""
    if not isinstance(key, DeferredKey):
        return key
    check, model = CheckSpec.model_validate(key.check), ModelSpec.model_validate(key.model)
    stem = get_stem(model.data)
    table = apply_factors(parse_csv(tables[stem], key.text_columns), factors.get(stem, {}))
    dataset = Dataset({SourceId("model", _get_model_name(check)): model}, {model.data: table})
    return build_check_key(check, BuildContext(_EmptyPlan(), dataset, key.draw))


def _get_model_name(check: CheckSpec) -> str:
    return check.model or str(getattr(check, check.check_type).model)


def _count_rows(key: Expected) -> int:
    match key:
        case ModelKey():
            return len(key.response)
        case MatrixKey():
            return len(key.rows)
        case NumbersKey(any_order=True):
            return len(key.numeric.values)
        case PlotKey(points=(x, _)):
            return len(x)
    return 0
