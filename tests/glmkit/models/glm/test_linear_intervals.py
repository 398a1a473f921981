"""Expected values are from R's confint() and predict(interval = "confidence") of an lm."""

from numpy.testing import assert_allclose

import glmkit
from tests.support.oracle import load_oracle_table


def test_linear_model_has_t_intervals():
    model = glmkit.fit("len ~ supp + dose", load_oracle_table("toothgrowth.csv"))
    assert_allclose(model.conf_int(method="t").loc["dose"], [8.007741, 11.519402], rtol=1e-6)
    assert_allclose(model.predict_interval({"supp": "OJ", "dose": 1}).iloc[0], [17.46017, 20.61198], rtol=1e-6)
