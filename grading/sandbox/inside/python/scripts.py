"""Runs an author's script, and serializes its variables with the type information that keys and tables need."""

import functools
import random
import types
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from ..runtime import MAX_TEXT_LENGTH, Json
from . import backend, console
from .values import is_text_vector, serialize_value

_create_generator = np.random.default_rng


def run_script(job: Json, namespace: dict[str, Any]) -> Json:
    report: Json = {}

    def reject_draw(reason: object = "") -> NoReturn:
        report["rejection"] = str(reason)[:MAX_TEXT_LENGTH]
        raise SystemExit

    namespace |= job["parameters"] | {"reject_draw": reject_draw}
    vars(np.random)["default_rng"] = _create_seeded_generator
    random_state = _get_random_state()
    status = console.execute_code(job["code"], namespace)
    report["is_random"] = _get_random_state() != random_state
    report["variables"] = {
        name: _serialize_variable(value)
        for name, value in namespace.items()
        if (_is_data(name, value) if job["exports_all"] else name in job["variables"])
    }
    return status | {"plots": backend.collector.plots, "script": report}


@functools.wraps(_create_generator)
def _create_seeded_generator(seed: Any = None) -> np.random.Generator:
    """Without a `seed`, NumPy would take entropy from the system, and no variant could be rebuilt."""
    return _create_generator(np.random.randint(2**31, size=4) if seed is None else seed)


def _get_random_state() -> tuple[object, ...]:
    _, key, index, *_ = np.random.get_state()
    return random.getstate(), bytes(key), index


def _is_data(name: str, value: object) -> bool:
    return not (name.startswith("_") or callable(value) or isinstance(value, types.ModuleType))


def _serialize_variable(value: Any) -> Json:
    if isinstance(value, pd.DataFrame):
        return {
            "value": serialize_value(value),
            "logical_columns": [str(name) for name, column in value.items() if infer_dtype(column) == "boolean"],
            "ordered_columns": [str(name) for name, dtype in value.dtypes.items() if getattr(dtype, "ordered", False)],
            "levels": {
                str(name): [str(level) for level in column.cat.categories]
                for name, column in value.items()
                if isinstance(column.dtype, pd.CategoricalDtype)
            },
        }
    items = [value] if isinstance(value, str) else value
    if is_text_vector(items):
        return {"value": {"kind": "text", "values": list(items)}}
    # A fitted model is no key, and its design is expensive to serialize.
    if hasattr(type(value), "fit") or hasattr(value, "cov_params"):
        return {"value": {"kind": "other", "type": type(value).__name__}}
    return {"value": serialize_value(value), "is_logical": isinstance(value, bool | np.bool_)}
