import pandas as pd
import pytest

from grading.core.schema import SpecError
from grading.sources.base import SourceId
from grading.sources.datasets import Dataset, DrawnDataset
from grading.sources.models import ModelSpec

TABLE = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [2.0, 1.0, 4.0, 3.0, 7.0, 5.0]})
LINE, REVERSED = SourceId("model", "line"), SourceId("model", "reversed")


def reverse_rows(table, rng):
    return table[::-1]


class ReversingModelSpec(ModelSpec):
    def get_resampler(self):
        return reverse_rows


@pytest.fixture
def dataset():
    fields = {"data": "points.csv", "formula": "y ~ x"}
    return Dataset({LINE: ModelSpec(**fields), REVERSED: ReversingModelSpec(**fields)}, {"points.csv": TABLE})


def test_get_result_is_cached_for_each_dataset(dataset):
    drawn = DrawnDataset(dataset, "seed", {}, {})
    assert drawn.get_result(LINE) is drawn.get_result(LINE)
    assert drawn.get_result(LINE).estimates != dataset.get_result(LINE).estimates


def test_get_result_lists_the_sources_when_the_name_is_unknown(dataset):
    with pytest.raises(SpecError, match=r'no model "curve"\. There are: line, reversed'):
        dataset.get_result(SourceId("model", "curve"))


@pytest.mark.parametrize("source_ids", [[LINE, REVERSED], [REVERSED, LINE]])
def test_custom_resampler_takes_precedence_over_row_resampling(dataset, source_ids):
    drawn = DrawnDataset(dataset, "seed", {}, dataset.select_resamplers(source_ids))
    assert drawn.get_result(LINE).model.data["x"].tolist() == [6, 5, 4, 3, 2, 1]
