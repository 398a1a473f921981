from datetime import datetime

import pytest

from courses.assessment.assignments.models import Assignment, Extension, Release
from courses.assessment.policy.rules import AssignmentPolicy, build_policy, get_disclosure

parse_time = datetime.fromisoformat
DUE = parse_time("2027-03-01T12:00Z")


@pytest.mark.parametrize(
    ("received", "expected_multiplier"),
    [
        ("2027-03-01T12:00:00Z", 1),
        ("2027-03-01T12:00:59.999999Z", 1),
        ("2027-03-01T12:01:00Z", 0.7),
        ("2027-03-02T12:00:59Z", 0.7),
        ("2027-03-02T12:01:00Z", 0.4),
        ("2027-03-05T00:00:00Z", 0),
    ],
)
def test_each_day_or_part_of_one_costs_the_penalty(received, expected_multiplier):
    assert (
        AssignmentPolicy(due_at=DUE, late_days=5, late_percent_per_day=30).get_late_multiplier(parse_time(received))
        == expected_multiplier
    )


@pytest.mark.parametrize(
    ("due", "a_day_later"),
    [
        ("2027-03-27T23:00+02:00", "2027-03-28T23:00+03:00"),  # daylight saving starts: a day of 23 hours
        ("2027-10-30T23:00+03:00", "2027-10-31T23:00+02:00"),  # daylight saving ends: 25 hours
    ],
)
def test_a_late_day_ends_at_the_same_time_locally(due, a_day_later):
    policy = AssignmentPolicy(due_at=parse_time(due), late_days=1, time_zone="Europe/Tallinn")
    just_after = parse_time(a_day_later).replace(minute=1)
    assert policy.closes_at == parse_time(a_day_later)
    assert (policy.count_days_late(parse_time(a_day_later)), policy.count_days_late(just_after)) == (1, 2)
    assert (policy.has_closed(parse_time(a_day_later)), policy.has_closed(just_after)) == (False, True)


def test_an_extension_adds_time_and_attempts_and_never_reduces_them():
    assignment = Assignment(due_at=DUE, max_attempts=2)
    extended_policy = build_policy(
        assignment, Extension(due_at=parse_time("2027-03-04T12:00Z"), extra_attempts=1), "UTC"
    )
    assert (extended_policy.due_at, extended_policy.max_attempts) == (parse_time("2027-03-04T12:00Z"), 3)
    assert build_policy(assignment, Extension(due_at=parse_time("2027-02-01T12:00Z")), "UTC").due_at == DUE
    assert build_policy(
        Assignment(max_attempts=None), Extension(due_at=DUE, extra_attempts=1), "UTC"
    ) == AssignmentPolicy(late_percent_per_day=10)


@pytest.mark.parametrize(
    ("feedback", "last_extension", "now", "expected"),
    [
        (Release.AT_ONCE, None, "2027-03-01T00:00Z", (True, False)),
        (Release.AFTER_CLOSE, None, "2027-03-02T11:00Z", (False, False)),
        (Release.AFTER_CLOSE, None, "2027-03-02T13:00Z", (True, True)),
        (Release.AFTER_CLOSE, parse_time("2027-03-10T12:00Z"), "2027-03-11T11:00Z", (False, False)),
        (Release.AT_ONCE, parse_time("2027-03-10T12:00Z"), "2027-03-11T11:00Z", (True, False)),
        (Release.AFTER_CLOSE, parse_time("2027-03-10T12:00Z"), "2027-03-11T13:00Z", (True, True)),
        (Release.NEVER, None, "2028-01-01T00:00Z", (False, False)),
    ],
)
def test_feedback_and_solutions_wait_for_the_last_late_day_of_the_last_extension(
    feedback, last_extension, now, expected
):
    assignment = Assignment(due_at=DUE, late_days=1, feedback_release=feedback)
    disclosure = get_disclosure(assignment, last_extension, "UTC", parse_time(now))
    assert (disclosure.feedback, disclosure.solution) == expected


@pytest.mark.parametrize(("now", "is_closed"), [("2027-03-04T12:00:59Z", False), ("2027-03-04T12:01:00Z", True)])
def test_an_extension_closes_and_releases_solutions_after_its_own_minute(now, is_closed):
    assignment, extension = Assignment(due_at=DUE), Extension(due_at=parse_time("2027-03-04T12:00Z"))
    assert build_policy(assignment, extension, "UTC").has_closed(parse_time(now)) == is_closed
    assert get_disclosure(assignment, extension.due_at, "UTC", parse_time(now)).solution == is_closed
