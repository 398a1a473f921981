"""Expected figures are R 4.2's."""

import json
import math

import pytest
from django.utils import translation
from django.utils.safestring import SafeString

from courses.content.displays.html import DisplayId, render_display
from tests.support.displays import TABLES, build_display, compute_display, format_rows, get_layer


def test_a_summary_has_rs_figures_in_the_readers_notation():
    grid = build_display(summary={"model": "launch"})
    assert format_rows(grid.rows) == [
        ["(Intercept)", "15.0429", "7.3786", "2.039", "0.0415"],
        ["temperature", "−0.2322", "0.1082", "−2.145", "0.0320"],
    ]
    assert [value for _, value in format_rows(grid.facts_below)] == ["28.27", "22", "20.32", "21", "24.32", "5"]
    with translation.override("et"):
        assert format_rows(grid.rows)[1][1] == "−0,2322"


def test_the_other_tables_have_rs_figures():
    assert format_rows(build_display(iterations={"model": "crabs"}).rows)[-1] == [
        "5",
        "−0.428405",
        "0.589304",
        "560.8664",
    ]
    assert format_rows(build_display(anova={"model": "looms"}).rows)[2] == [
        "tension",
        "2",
        "70.94",
        "50",
        "210.39",
        "< 0.0001",
    ]
    compared = format_rows(build_display(compare={"models": ["crabs", "quasi"]}).rows)
    assert [(row[0], row[-1]) for row in compared] == [("poisson", "920.16"), ("quasipoisson", "")]
    predicted = build_display(predictions={"model": "launch", "rows": {"temperature": [29]}})
    assert format_rows(predicted.rows) == [["29", "8.310", "1.000", "0.493", "1.000"]]
    assert format_rows(build_display(data={"file": "crab.csv", "rows": 1}).rows) == [
        ["1", "8", "1", "3.05", "28.3", "2", "3"]
    ]


def test_a_design_table_takes_the_first_level_in_the_alphabet_as_reference():
    grid = build_display(design={"formula": "y ~ colors", "rows": {"colors": ["red", "blue"]}})
    assert format_rows([grid.header, *grid.rows, *grid.footer]) == [
        ["Row", "colors", "(Intercept)", "colorsred"],
        ["1", "red", "1", "1"],
        ["2", "blue", "1", "0"],
        ["assign", "", "0", "1"],
    ]


def test_a_curve_and_its_band_follow_the_fit_and_jitter_parts_only_tied_points():
    chart = build_display(
        curve={"model": "launch", "x": "temperature", "from": 29, "to": 85, "band": True, "jitter": True}
    )
    assert get_layer(chart, "line").y[0] == pytest.approx(0.999754)
    assert get_layer(chart, "band").low[0] == pytest.approx(0.493, abs=1e-3)
    points = list(zip(get_layer(chart, "points").x, get_layer(chart, "points").y, strict=True))
    assert len(set(points)) == 23
    assert (53, 1) in points


def test_a_rate_model_is_drawn_as_rates():
    chart = build_display(groups={"model": "rates", "x": "Age"})
    totals = TABLES["insurance.csv"].groupby("Age", sort=False)[["Claims", "Holders"]].sum()
    assert [str(name) for name in chart.categories] == ["<25", "25-29", "30-35", ">35"]
    assert get_layer(chart, "intervals").y == pytest.approx(list(totals["Claims"] / totals["Holders"]), rel=1e-5)
    assert get_layer(chart, "points").y[0] == pytest.approx(38 / 197, rel=1e-5)
    assert str(chart.y_label) == "Claims / Holders"


def test_the_profile_falls_by_half_a_chi_square_at_its_limits():
    chart = build_display(likelihood={"model": "crabs", "coefficient": "weight"})
    peak, limits = get_layer(chart, "marks"), get_layer(chart, "marks", 1)
    assert [math.exp(x) for x in limits.x] == pytest.approx([1.5836, 2.0432], abs=1e-4)
    assert [peak.y[0] - y for y in limits.y] == pytest.approx([1.9207, 1.9207], abs=1e-3)


def test_diagnostic_figures_agree_with_the_fit():
    assert sum(y**2 for y in get_layer(build_display(residuals={"model": "crabs"}), "points").y) == pytest.approx(
        560.87, abs=0.01
    )
    assert get_layer(build_display(influence={"model": "crabs"}), "marks").notes[0] == "141"
    quasi = get_layer(build_display(mean_variance={"models": ["crabs", "quasi"]}), "line", 1)
    assert quasi.y[-1] / quasi.x[-1] == pytest.approx(3.13, abs=0.01)


def test_a_function_has_a_gap_where_it_has_no_value():
    heights = get_layer(build_display(functions={"from": -1, "to": 4, "lines": {"√x": "sqrt(x)"}}), "line").y
    assert (math.isnan(heights[0]), heights[-1]) == (True, 2)


def test_the_prediction_explorer_holds_no_more_digits_than_it_shows():
    explorer = build_display(prediction_explorer={"model": "launch", "x": "temperature", "from": 25, "to": 85})
    assert (explorer.slider.step, explorer.fitted[29 - 25], explorer.low[29 - 25]) == (1, 1.0, 0.493)


def test_a_slider_is_written_with_decimal_points_in_any_language():
    explorer = build_display(coefficient_explorer={"model": "crabs", "x": "weight"})
    with translation.override("tr"):
        html = render_display(explorer, SafeString("Caption"), DisplayId("c", "l", "it"), "digest")
    assert 'step="0.01" value="1.07"' in html
    assert json.dumps(explorer.estimates) == "[-0.428405, 0.589304]"


@pytest.mark.parametrize(
    ("display", "path", "expected_message"),
    [
        ({"summary": {"model": "crab"}}, ("summary", "model"), 'no model "crab"'),
        ({"curve": {"model": "crabs", "x": "mass"}}, ("curve", "x"), 'no column "mass"'),
        ({"curve": {"model": "looms", "x": "wool"}}, ("curve", "x"), 'use a "groups" display'),
        ({"curve": {"model": "crabs", "x": "weight", "by": "width"}}, ("curve", "by"), "can tell 6 apart"),
        ({"curve": {"model": "crabs", "x": "weight", "from": 9}}, ("curve",), "is empty"),
        ({"likelihood": {"model": "quasi", "coefficient": "weight"}}, ("likelihood",), "no likelihood"),
        ({"coefficient_explorer": {"model": "crabs", "x": "width"}}, ("coefficient_explorer", "model"), "one slope"),
        ({"functions": {"from": 0, "to": 1, "lines": {"f": "open(x)"}}}, ("functions", "lines", "f"), "cannot be read"),
        ({"design": {"formula": "~ z", "rows": {"x": [1]}}}, ("design", "formula"), "no column"),
    ],
)
def test_a_display_that_cannot_be_built_says_where_and_why(display, path, expected_message):
    [error] = compute_display(display)[1]
    assert error.path == ("displays", "it", *path)
    assert expected_message in error.message
