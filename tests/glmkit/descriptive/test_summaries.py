"""Summaries on seeded random data, compared with the installed R."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from glmkit import descriptive
from tests.support.r_session import evaluate_in_r, format_r_frame

PROBABILITIES = [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1]
R_SUMMARIES = {
    **{name: f"{name}(x)" for name in ("sum", "min", "max", "mean", "median", "sd")},
    "count": "length(x)",
    "range": "diff(range(x))",
    "variance": "var(x)",
    "standard_error": "coef(summary(lm(x ~ 1)))[2]",
    "lower_quartile": "summary(x)[[2]]",
    "upper_quartile": "summary(x)[[5]]",
    "iqr": "IQR(x)",
}
R_VALUES = f"""x <- as.vector(na.omit(d$x)); c(
  {", ".join(R_SUMMARIES[name] for name in descriptive.SUMMARIES)},
  sapply(1:9, function(type) quantile(x, c({str(PROBABILITIES)[1:-1]}), type = type)), fivenum(x)[c(2, 4)],
  sapply(c("pearson", "spearman", "kendall"), function(method) cor(d$x, d$y, "complete.obs", method)),
  tapply(d$y, d$g, median), t(proportions(table(d$g, d$h), 1)), t(proportions(table(d$g, d$h), 2))
)"""


def compute_values(frame):
    table = descriptive.cross_tabulate(frame, "g", "h")
    return [
        *(descriptive.compute_summary(frame.x, name) for name in descriptive.SUMMARIES),
        *(descriptive.compute_quantile(frame.x, p, f"type{number}") for number in range(1, 10) for p in PROBABILITIES),
        *(descriptive.compute_quantile(frame.x, p, "hinges") for p in (0.25, 0.75)),
        *(descriptive.compute_correlation(frame.x, frame.y, name) for name in descriptive.CORRELATION_METHODS),
        *descriptive.compute_group_summaries(frame, "y", "g", "median").values(),
        *table.get_proportions(1).ravel(),
        *table.get_proportions(2).ravel(),
    ]


@pytest.mark.needs("R")
def test_summaries_equal_r_on_random_data():
    rng, frames = np.random.default_rng(1), []
    for size in range(4, 32):
        columns = {"x": [np.nan, *rng.normal(5, 3, size - 1).round(1)], "y": rng.normal(size=size).round(1)}
        frames.append(pd.DataFrame(columns | {"g": rng.choice(list("qpr"), size), "h": rng.integers(2, size=size)}))
    expected_values = evaluate_in_r([f"d <- {format_r_frame(frame)}; {R_VALUES}" for frame in frames])
    for frame, expected in zip(frames, expected_values, strict=True):
        assert_allclose(compute_values(frame), expected, rtol=1e-10, atol=1e-12, err_msg=f"{len(frame)} rows")


@pytest.mark.parametrize(("values", "expected"), [([1, 2, 4, 8, 16], [1.5, 12]), ([1, 2, 4, 8, 16, 32], [2, 16])])
def test_halves_method_excludes_the_median(values, expected):
    assert [descriptive.compute_quantile(values, p, "halves") for p in (0.25, 0.75)] == expected
