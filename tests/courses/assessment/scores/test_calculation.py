from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from courses.assessment.policy.attempts import Attempt, count_used_attempts
from courses.assessment.policy.rules import AssignmentPolicy
from courses.assessment.scores.calculation import compute_score
from courses.assessment.scores.totals import compute_points, compute_total

START = datetime(2027, 3, 1, tzinfo=UTC)
OUTCOMES = {
    "right": ("correct", 1.0, ""),
    "half": ("partial", 0.5, ""),
    "wrong": ("incorrect", 0.0, ""),
    "pasted": ("partial", 0.25, "pasted-value"),
    "invalid": ("invalid", 0.0, ""),
    "error": ("error", 0.0, ""),
    "pending": ("pending", 0.0, ""),
}


def make_daily_attempts(outcomes):
    return [
        Attempt(day + 1, START + timedelta(days=day), *OUTCOMES[outcome], False, 0)
        for day, outcome in enumerate(outcomes.split())
    ]


@pytest.mark.parametrize(
    ("outcomes", "policy", "fraction", "attempts"),
    [
        ("wrong right half", {}, 1, 3),
        ("wrong right half", {"counting": "last"}, 0.5, 3),
        ("right invalid", {"counting": "last"}, 1, 1),
        ("right pasted", {"counting": "last"}, 1, 1),
        ("wrong half right", {"max_attempts": 2}, 0.5, 2),
        ("invalid error pasted right", {"max_attempts": 1}, 1, 1),
        ("pasted pasted right", {"max_attempts": 1}, 0.25, 1),
        ("pending right", {"max_attempts": 1}, 0, 1),
        ("half right", {"due_at": START, "late_days": 3, "late_percent_per_day": 20}, 0.8, 2),
        ("half wrong right", {"due_at": START, "late_days": 3, "late_percent_per_day": 30}, 0.5, 3),
        ("half right", {"due_at": START}, 0.5, 1),
    ],
)
def test_the_score_follows_the_policy_in_order_of_receipt(outcomes, policy, fraction, attempts):
    score = compute_score(make_daily_attempts(outcomes)[::-1], AssignmentPolicy(**policy), None)
    assert (score.fraction, score.attempts) == (fraction, attempts)


@pytest.mark.parametrize("first", ["error", "invalid", "pasted"])
def test_regrading_an_exempt_submission_does_not_push_a_later_one_over_the_limit(first):
    exempt, later = make_daily_attempts(f"{first} right")
    assert (
        compute_score([exempt.with_verdict(*OUTCOMES["wrong"]), later], AssignmentPolicy(max_attempts=1), None).fraction
        == 1
    )


def test_an_override_of_zero_is_a_score_and_an_invalid_answer_is_not():
    assert compute_score(make_daily_attempts("right"), AssignmentPolicy(), 0.0).awarded_fraction == 0
    assert compute_score(make_daily_attempts("invalid"), AssignmentPolicy(), None).awarded_fraction is None


def test_the_count_of_attempts_does_not_disclose_a_pasted_value_while_feedback_is_withheld():
    pasted, right = (attempt._replace(is_withheld=True) for attempt in make_daily_attempts("pasted right"))
    assert count_used_attempts([pasted]) == count_used_attempts([right]) == 1


def test_a_total_is_the_sum_of_the_scores_as_displayed():
    assert compute_points(0.35 * 0.9, Decimal(1)) == Decimal("0.32")
    assert compute_total([(1 / 3, Decimal(1))] * 3 + [(None, Decimal(2))]) == compute_total([(0.198, Decimal(5))])
