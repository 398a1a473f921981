from datetime import timedelta

import pytest
from django.utils import timezone

from courses.assessment.assignments.models import Extension
from courses.authoring.assignments.services import save_assignment
from tests.support.factories import make_assignment, submit_answer
from tests.support.staff import BASELINE, get_score, get_staff_url, get_text, parse_main


def get_minute(**offset):
    return (timezone.now() + timedelta(**offset)).replace(second=0, microsecond=0)


@pytest.fixture
def post_extension(instructor_client, learner):
    def post_form(assignment, due_at=None, **fields):
        form = {"enrolment": learner.pk, "due_at": f"{due_at:%Y-%m-%dT%H:%M}" if due_at else "", **fields}
        return get_text(
            parse_main(instructor_client.post(get_staff_url("extensions", assignment.pk), form, follow=True))
        )

    return post_form


def test_an_empty_field_keeps_the_stored_value(course, learner, post_extension):
    homework, due_at = make_assignment(course, BASELINE, due_at=get_minute(hours=-1), late_days=2), get_minute(days=1)
    post_extension(homework, due_at)
    submit_answer(learner, item := homework.items.get())
    assert "is saved" in post_extension(homework, extra_attempts=2)
    assert (Extension.objects.get().due_at, get_score(learner, BASELINE, item)) == (due_at, 1)
    post_extension(homework, due_at + timedelta(days=1))
    assert Extension.objects.get().extra_attempts == 2


@pytest.mark.parametrize(("day_count", "extra_attempts", "message"), [(2, 2, "a later due time"), (3, 1, "more extra")])
def test_a_reduction_requires_confirmation(course, post_extension, day_count, extra_attempts, message):
    homework, start = make_assignment(course, BASELINE), get_minute()
    post_extension(homework, start + timedelta(days=3), extra_attempts=2)
    fields = {"due_at": start + timedelta(days=day_count), "extra_attempts": extra_attempts}
    page = post_extension(homework, **fields)
    assert message in page and "Save it even so" in page and not Extension.objects.filter(**fields).exists()
    post_extension(homework, **fields, allow_reduction="on")
    assert Extension.objects.filter(**fields).exists()


def test_extra_attempts_that_admit_a_worse_last_attempt_are_not_saved(course, learner, post_extension):
    homework = make_assignment(course, BASELINE, counting="last")
    submit_answer(learner, item := homework.items.get())
    submit_answer(learner, item, "9.99")
    homework.max_attempts = 1
    save_assignment(homework, {item.exercise_id: item.points}, None)
    assert "would lower a mark" in post_extension(homework, extra_attempts=1)
    assert get_score(learner, BASELINE, item) == 1 and not Extension.objects.exists()


def test_extra_attempts_on_a_closed_assignment_require_a_due_time(course, learner, post_extension):
    homework = make_assignment(course, BASELINE, due_at=get_minute(hours=-1), max_attempts=1)
    submit_answer(learner, item := homework.items.get(), "9.99", now=get_minute(hours=-2))
    assert "has closed for this learner" in post_extension(homework, extra_attempts=1)
    assert not Extension.objects.exists()
    assert "is saved" in post_extension(homework, get_minute(days=1), extra_attempts=1)
    submit_answer(learner, item)
    assert get_score(learner, BASELINE, item) == 1
