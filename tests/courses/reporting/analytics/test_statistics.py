import random

import pytest
from scipy import stats

from courses.reporting.analytics.bins import bin_attempts, bin_scores
from courses.reporting.analytics.groups import get_shortest_forms
from courses.reporting.analytics.statistics import (
    compare_groups,
    compute_chi_squared_tail,
    estimate_correlation,
    estimate_mean_score,
)


@pytest.mark.parametrize(("correct_count", "n"), [(0, 1), (3, 3), (7, 20), (0, 50)])
def test_the_mean_of_binary_scores_has_wilsons_interval(correct_count, n):
    expected = stats.binomtest(correct_count, n).proportion_ci(method="wilson")
    actual = estimate_mean_score([1] * correct_count + [0] * (n - correct_count))
    assert (actual.low, actual.high) == pytest.approx(tuple(expected), abs=1e-12)


def test_the_correlation_and_its_interval_agree_with_scipy():
    rng = random.Random(1)
    xs = [float(rng.random() < 0.6) for _ in range(25)]
    ys = [x + rng.gauss(0, 1) for x in xs]
    expected, actual = stats.pearsonr(xs, ys), estimate_correlation(xs, ys)
    assert (actual.value, actual.low, actual.high) == pytest.approx(
        (expected.statistic, *expected.confidence_interval())
    )


@pytest.mark.parametrize(
    ("xs", "ys"),
    [([], []), (range(9), range(9)), ([1] * 20, range(20)), (range(20), [0.1 + 0.2] * 10 + [0.3] * 10)],
    ids=["nobody", "too few", "everybody right", "the rest differs only by rounding"],
)
def test_there_is_no_correlation_without_data_to_support_it(xs, ys):
    assert estimate_correlation(xs, ys) is None


def test_a_perfect_correlation_is_not_an_error():
    assert estimate_correlation(range(12), range(12, 0, -1)).value == -1


@pytest.mark.parametrize("df", [1, 2, 3, 11, 200])
@pytest.mark.parametrize("statistic", [0, 0.3, 9, 180, 5000])
def test_the_chi_squared_tail_agrees_with_scipy(statistic, df):
    assert compute_chi_squared_tail(statistic, df) == pytest.approx(stats.chi2.sf(statistic, df), abs=1e-12)


def make_binary_scores(table):
    return {
        variant: [1] * correct_count + [0] * incorrect_count
        for variant, (correct_count, incorrect_count) in enumerate(table)
    }


def test_a_large_class_is_compared_by_the_n_minus_one_chi_squared_test():
    table = [(80, 20), (65, 35), (72, 28)]
    expected = stats.chi2.sf(stats.chi2_contingency(table).statistic * 299 / 300, 2)
    assert compare_groups(make_binary_scores(table)).p_value == pytest.approx(expected)


@pytest.mark.parametrize("table", [[(2, 1), (40, 0)], [(8, 2), (3, 7)], [(5, 0), (0, 5)]])
def test_a_small_class_is_compared_as_by_fishers_exact_test(table):
    # For the first table the chi-squared approximation would give 0.0003, from one wrong answer.
    assert compare_groups(make_binary_scores(table)).p_value == pytest.approx(
        stats.fisher_exact(table).pvalue, abs=0.02
    )


def test_variants_are_not_compared_on_a_small_sample_or_when_all_scores_are_equal():
    assert compare_groups({1: [1] * 5, 2: [0] * 4}) is None
    assert compare_groups({1: [0, 1] * 10}) is None
    assert not compare_groups({1: [1] * 5, 2: [1] * 5}).is_significant


def test_zero_and_full_scores_have_bins_of_their_own():
    assert [histogram_bin.count for histogram_bin in bin_scores([0, 0.001, 0.25, 0.5, 0.999, 1, 1])] == [
        1,
        1,
        1,
        1,
        1,
        2,
    ]
    assert [histogram_bin.count for histogram_bin in bin_attempts([1, 1, 5, 6, 40])] == [2, 0, 0, 0, 1, 2]


def test_one_value_entered_to_different_digits_is_one_group():
    forms = get_shortest_forms(["2.72", "2.7183", "2.720", "2.73", "0.99977", "0.99988", "nan", "y ~ x"])
    assert set(forms.values()) == {"2.72", "2.73", "0.99977", "0.99988", "nan", "y ~ x"}
