import numpy as np
import pandas as pd
import pytest

from grading.core.schema import SpecError
from grading.sources.resampling import resample_clusters

TABLE = pd.DataFrame(
    {
        "school": list("aaabbcccdd"),
        "pupil": ["a1", "a1", "a2", "b1", "b2", "c1", "c1", "c2", "d1", "d2"],
        "rater": [1, 2, 1, 1, 2, 1, 2, 1, 1, 2],
        "score": range(10),
    }
)


@pytest.mark.parametrize("dtype", ["str", "category"])
@pytest.mark.parametrize("seed", range(5))
def test_clusters_stay_whole_and_repeated_ones_get_distinct_ids(seed, dtype):
    table = TABLE.astype({"school": dtype})
    drawn = resample_clusters(table, np.random.default_rng(seed), ["school", "pupil", "rater"])
    clusters = drawn.groupby("school")["score"].agg(tuple)
    assert list(clusters.index) == list("abcd")
    assert set(clusters) <= {(0, 1, 2), (3, 4), (5, 6, 7), (8, 9)}
    assert drawn["school"].dtype == table["school"].dtype
    assert drawn["pupil"].nunique() == 8
    assert list(drawn["rater"]) == list(TABLE["rater"][drawn["score"]])


@pytest.mark.parametrize(
    ("table", "column", "message"), [(TABLE, "shool", "no column"), (TABLE[:3], "school", "at least 2 clusters")]
)
def test_an_unusable_cluster_column_is_reported(table, column, message):
    with pytest.raises(SpecError, match=message):
        resample_clusters(table, np.random.default_rng(0), [column])
