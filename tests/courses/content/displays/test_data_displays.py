"""Expected values are R 4.2's."""

import math
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from courses.content.displays.html import FIGURE_SIZES
from courses.content.displays.svg import render_svg
from tests.support.displays import build_display, compute_display, format_rows, get_layer

CRAB, LOOMS = {"data": "crab.csv"}, {"data": "warpbreaks.csv"}


@pytest.mark.parametrize(
    ("options", "limits", "heights"),
    [
        (CRAB | {"column": "weight"}, (1, 5.5), [5, 41, 53, 44, 26, 3, 0, 0, 1]),
        (CRAB | {"column": "sat"}, (0, 16), [87, 38, 28, 10, 6, 2, 1, 1]),
        (CRAB | {"column": "sat", "right": False}, (0, 16), [78, 28, 34, 17, 9, 4, 1, 2]),
        (LOOMS | {"column": "breaks", "breaks": 3}, (0, 80), [18, 27, 7, 2]),
        (CRAB | {"column": "weight", "breaks": [1, 2, 3, 4, 6]}, (1, 6), [0.265896, 0.560694, 0.16763, 0.00289017]),
    ],
)
def test_histogram_has_the_bins_of_hist(options, limits, heights):
    bars = get_layer(build_display(histogram=options), "bars")
    assert ((bars.low[0], bars.high[-1]), bars.y) == (limits, heights)


def test_box_plot_has_the_statistics_of_boxplot():
    chart = build_display(box_plot=LOOMS | {"column": "breaks", "by": "tension"})
    boxes = [[get_layer(chart, shape, index) for shape in ("whiskers", "boxes", "points")] for index in range(3)]
    assert format_rows([chart.categories]) == [["H", "L", "M"]]
    assert [[*ends.low, *box.low, *box.y, *box.high, *ends.high, *outliers.y] for ends, box, outliers in boxes] == [
        [10, 15, 20.5, 26, 36, 43],
        [14, 26, 29.5, 51, 70],
        [12, 18, 27, 35, 42],
    ]


def test_qq_plot_has_the_points_of_qqnorm_and_the_line_of_qqline():
    chart = build_display(qq_plot=LOOMS | {"column": "breaks"})
    assert get_layer(chart, "line").x == pytest.approx([-2.355084, 2.355084], rel=1e-5)
    assert get_layer(chart, "line").y == pytest.approx([-1.371766, 53.621766], rel=1e-5)
    small = build_display(qq_plot=LOOMS | {"column": "breaks", "where": {"wool": "A", "tension": "L"}})
    assert get_layer(small, "points").x[0] == pytest.approx(-1.494155, rel=1e-5)
    assert len(get_layer(build_display(qq_plot={"model": "linear"}), "points").x) == 54


def test_scatter_plot_has_the_least_squares_line():
    chart = build_display(scatter_plot=CRAB | {"x": "width", "y": "weight", "line": True})
    assert len(get_layer(chart, "points").x) == 173
    assert get_layer(chart, "line").y == pytest.approx([1.151468, 4.184495], rel=1e-5)


def test_bar_chart_has_proportions_within_groups_and_weighted_counts():
    chart = build_display(bar_chart=CRAB | {"column": "color", "by": "spine", "scale": "proportion"})
    assert get_layer(chart, "bars", 1).y == [0.133333, 0.533333, 0.266667, 0.0666667]
    assert get_layer(build_display(bar_chart=LOOMS | {"column": "wool", "weights": "breaks"}), "bars").y == [838, 682]


def test_cross_table_has_the_margins_of_addmargins():
    spec = CRAB | {"rows": "color", "columns": "spine"}
    rows = format_rows(build_display(cross_table=spec | {"blank": {"2": ["Total", "3"]}}).rows)
    assert (rows[1], rows[-1]) == (["2", "24", "8", "(b)", "(a)"], ["Total", "37", "15", "121", "173"])
    rows = format_rows(build_display(cross_table=spec | {"proportions": "columns", "totals": False}).rows)
    assert rows[-1] == ["4", "0.0270", "0.0667", "0.1653"]
    assert format_rows(build_display(cross_table=CRAB | {"rows": "spine"}).rows)[-2:] == [
        ["3", "121"],
        ["Total", "173"],
    ]


@pytest.mark.parametrize(
    ("options", "x", "density"),
    [
        ({"mean": 100, "sd": 15, "above": "100 + 2 * 15"}, 130, 0.003599398),
        ({"distribution": "t", "df": 5, "above": 2}, 2, 0.065090310),
        ({"distribution": "chisq", "df": 4, "above": 3}, 3, 0.167347620),
        ({"distribution": "f", "df1": 3, "df2": 10, "above": 2}, 2, 0.148210942),
        ({"distribution": "exponential", "rate": 2, "between": [1, 2]}, 1, 0.270670566),
    ],
)
def test_density_is_shaded_from_its_limit(options, x, density):
    area = get_layer(build_display(density=options), "area")
    assert (area.x[0], area.y[0]) == (x, pytest.approx(density, rel=1e-5))


def test_linear_model_has_the_table_of_anova_lm():
    grid = build_display(
        anova={"model": "linear", "total": True, "blank": {"tension": ["statistic"], "Residuals": ["df"]}}
    )
    assert format_rows(grid.rows) == [
        ["wool", "1", "450.667", "450.667", "3.33932", "0.0736137"],
        ["tension", "2", "2034.259", "1017.130", "(a)", "0.00137778"],
        ["Residuals", "(b)", "6747.889", "134.958", "", ""],
        ["Total", "53", "9232.815", "", "", ""],
    ]


def test_blanked_values_are_not_stored():
    spec = {"model": "linear", "blank": {"woolB": ["estimate"]}, "blank_measures": ["r_squared"]}
    (complete, _), (blanked, _) = (compute_display({"summary": fields}) for fields in ({"model": "linear"}, spec))
    assert [[value in bodies["it"] for value in ("5.77", "0.269")] for bodies in (complete, blanked)] == [
        [True, True],
        [False, False],
    ]


@pytest.mark.parametrize(
    ("display", "key", "message"),
    [
        ({"histogram": CRAB | {"column": "mass"}}, "column", 'no column "mass"'),
        ({"histogram": LOOMS | {"column": "wool"}}, "column", "not numeric"),
        ({"histogram": CRAB | {"column": "weight", "breaks": [2, 3]}}, "breaks", "must span"),
        ({"box_plot": CRAB | {"column": "sat", "by": "weight"}}, "by", "takes 1 to 30"),
        ({"bar_chart": LOOMS | {"column": "wool", "where": {"wool": "C"}}}, "where", "matches no rows"),
        ({"density": {"sd": 0}}, "sd", "must be positive"),
        ({"density": {"above": "cutoff"}}, "above", '"cutoff" is not a value'),
        ({"anova": {"model": "linear", "blank": {"wool": ["ss"]}}}, "blank", "df, sum_sq, mean_sq, statistic, p_value"),
        ({"anova": {"model": "linear", "blank": {"Residuals": ["p_value"]}}}, "blank", "is empty"),
    ],
)
def test_invalid_display_is_reported_at_its_key(display, key, message):
    [error] = compute_display(display)[1]
    assert error.path[:4] == ("displays", "it", *display, key)
    assert message in error.message


@pytest.mark.parametrize("fields", [{"distribution": "t"}, {"df": 3}])
def test_density_requires_the_parameters_of_its_distribution(fields):
    with pytest.raises(ValidationError, match='"df"'):
        compute_display({"density": fields})


@pytest.mark.parametrize(
    "values", [[3.0], [0, 0, 0], [1, math.nan, 2, math.inf], [1e-12, 3e-12], [-4e18, 5e18], np.arange(5000) ** 2]
)
@pytest.mark.parametrize("kind", ["histogram", "box_plot", "qq_plot", "scatter_plot"])
def test_chart_of_degenerate_values_has_finite_coordinates(kind, values):
    columns = {"x": "<x>", "y": "<x>", "line": True} if kind == "scatter_plot" else {"column": "<x>"}
    chart = build_display({"t.csv": pd.DataFrame({"<x>": values})}, **{kind: {"data": "t.csv"} | columns})
    svg = render_svg(chart, *FIGURE_SIZES["narrow"])
    assert "<x>" in [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert not any(word in svg for word in ("nan", "inf"))


def test_values_far_from_zero_stay_distinct():
    times = [1_700_000_001, 1_700_000_002, 1_700_000_004]
    chart = build_display({"t.csv": pd.DataFrame({"x": times})}, qq_plot={"data": "t.csv", "column": "x"})
    assert get_layer(chart, "points").y == times
    assert build_display(density={"mean": 10_000, "ticks": [10_001.645]}).x_ticks == [10_001.645]
