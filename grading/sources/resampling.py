"""Bootstrap resampling of a table."""

from collections.abc import Callable, Sequence

lazy import numpy as np
lazy import pandas as pd

from grading.core.schema import SpecError, create_unknown_name_error

type Resampler = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]


def resample_rows(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    drawn = table.take(rng.integers(len(table), size=len(table)))
    drawn.index = pd.RangeIndex(len(drawn))
    return drawn


def resample_clusters(table: pd.DataFrame, rng: np.random.Generator, columns: Sequence[str]) -> pd.DataFrame:
    """Draw whole clusters of `columns[0]` with replacement. Bind `columns` with `functools.partial`.

    The drawn clusters are relabelled with the original ids, so that one drawn twice counts as two. Ids in the other
    `columns` are made distinct likewise if they are nested in the clusters; crossed ones are left unchanged.
    """
    cluster_column, *other_columns = columns
    if unknown := [name for name in columns if name not in table]:
        raise create_unknown_name_error("column", unknown[0], table.columns)
    codes, ids = pd.factorize(table[cluster_column])
    if len(ids) < 2:
        raise SpecError((), f'Resampling by "{cluster_column}" requires at least 2 clusters, but there are {len(ids)}.')
    rows_by_cluster = pd.Series(codes).groupby(codes).indices
    selected = [rows_by_cluster[code] for code in rng.integers(len(ids), size=len(ids))]
    drawn = table.take(np.concatenate(selected)).reset_index(drop=True)
    new_codes = np.repeat(np.arange(len(ids)), [len(rows) for rows in selected])
    drawn[cluster_column] = ids.take(new_codes)
    for name in other_columns:
        if table.groupby(name, observed=True)[cluster_column].nunique().max() == 1:
            drawn[name] = _relabel_nested(drawn[name], new_codes)
    return drawn


def _relabel_nested(column: pd.Series, cluster_codes: np.ndarray) -> pd.Series:
    numbers = column.groupby([cluster_codes, column], observed=True).ngroup() + 1
    return numbers if pd.api.types.is_numeric_dtype(column) else numbers.map(f"{column.name}{{:.0f}}".format, "ignore")
