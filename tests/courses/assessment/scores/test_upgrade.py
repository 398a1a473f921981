from datetime import timedelta
from decimal import Decimal
from importlib import import_module

from django.apps import apps
from django.utils import timezone

from courses.assessment.scores.models import MarkChange, Score
from tests.support.factories import make_assignment, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.staff import BASELINE, get_score

migration = import_module("courses.migrations.0004_deadline_minute_and_audit_points")


def test_a_stored_penalty_for_the_deadline_minute_is_removed_and_audited(course, learner, other_learner):
    due_at = (timezone.now() - timedelta(hours=1)).replace(second=0, microsecond=0)
    item = make_assignment(course, BASELINE, due_at=due_at, late_days=2).items.get()
    submit_answer(learner, item, now=due_at + timedelta(seconds=20))
    submit_answer(other_learner, item, now=due_at + timedelta(seconds=60))
    Score.objects.update(fraction=0.9, is_late=True)
    migration.enqueue_rescoring(apps, None)
    run_ready_jobs()
    assert [get_score(enrolment, BASELINE, item) for enrolment in (learner, other_learner)] == [1, 0.9]
    assert MarkChange.objects.get(cause="deadline-minute").enrolment == learner


def test_stored_audit_rows_get_the_points_of_their_time(course, learner):
    item = make_assignment(course, BASELINE, points=8).items.get()
    submit_answer(learner, item)
    row = {"enrolment": learner, "exercise": item.exercise, "item": item, "changed_at": timezone.now()}
    MarkChange.objects.create(**row, before=1, after=1, cause="rules", comment="Puanı 2.5 iken 8 oldu.")
    migration.backfill_audit_points(apps, None)
    points = MarkChange.objects.order_by("pk").values_list("points_before", "points_after")
    assert list(points) == [(Decimal("2.5"), Decimal("2.5")), (Decimal("2.5"), 8)]
