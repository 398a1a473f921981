"""The reference values from R in tests/oracle, and their data."""

import json
from pathlib import Path

import pandas as pd

ORACLE_DIRECTORY = Path(__file__).parents[1] / "oracle"


def load_oracle_cases(name):
    return json.loads((ORACLE_DIRECTORY / f"{name}.json").read_text(encoding="utf-8"))


def load_oracle_table(name):
    return pd.read_csv(ORACLE_DIRECTORY / "data" / name, keep_default_na=False, na_values=["NA", ""])
