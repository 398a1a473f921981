"""Takes an exam through its URLs, with a clock that the test advances."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from courses.assessment.exams.closing import enqueue_closing_job
from courses.assessment.instances.models import InstanceItem
from courses.content.queries import load_question
from tests.support.factories import make_assignment, make_client
from tests.support.jobs import run_ready_jobs

RATE_RATIO, BASELINE, STEPS, LAUNCH = "poisson/rate-ratio", "poisson/baseline", "poisson/steps", "challenger/p-29f"


class Clock:
    def __init__(self):
        self.now = timezone.now().replace(second=1, microsecond=0)

    def advance(self, **duration):
        self.now += timedelta(**duration)


@pytest.fixture
def clock(monkeypatch):
    test_clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: test_clock.now)
    return test_clock


def make_exam(course, *slugs, **fields):
    """30 minutes, in a window that closes in 60."""
    defaults = {"title": "Midterm", "time_limit_minutes": 30, "due_at": timezone.now() + timedelta(minutes=60)}
    return make_assignment(course, *(slugs or [RATE_RATIO]), **defaults | fields)


def make_pool(assignment, draw_count, *slugs):
    assignment.items.filter(exercise__slug__in=slugs).update(pool="A")
    assignment.draw_counts = {"A": draw_count}
    assignment.save()


def collect_exams(sandbox=None):
    """Does what a grader's sweep does."""
    enqueue_closing_job()
    run_ready_jobs(sandbox)


class ExamClient:
    def __init__(self, enrolment, exam):
        self.enrolment, self.exam, self.client = enrolment, exam, make_client(enrolment)

    @property
    def instance(self):
        return self.exam.instances.get(enrolment=self.enrolment)

    def get_url(self, name, pk=None):
        return reverse(f"courses:{name}", args=[self.exam.course.slug, pk or self.exam.pk])

    def get_page(self):
        return self.client.get(self.get_url("assignment")).text

    def start(self, code=""):
        return self.client.post(self.get_url("start_exam"), {"code": code}, headers={"HX-Request": "true"})

    def finish(self):
        return self.client.post(self.get_url("finish_exam"))

    def get_remaining_minutes(self):
        return self.client.get(self.get_url("exam_clock")).json()["remaining"] / 60

    def get_row(self, slug=RATE_RATIO):
        return InstanceItem.objects.get(instance=self.instance, item__exercise__slug=slug)

    def get_correct_form(self, slug=RATE_RATIO):
        parts = load_question(self.get_row(slug).question_id).parts
        return {part.id: f"{part.key.values[0]:.7f}" for part in parts}

    def save(self, form=None, slug=RATE_RATIO, **query):
        """`form` is the text of a single part, a dict of fields, or None for the correct answer."""
        row = self.get_row(slug)
        form = {"answer": form} if isinstance(form, str) else form or self.get_correct_form(slug)
        return self.client.post(
            self.get_url("save_exam_answers", row.pk),
            form,
            query_params={"base": row.revision} | query,
            headers={"HX-Request": "true"},
        )

    def get_fractions(self):
        return dict(self.enrolment.score_set.exclude(item=None).values_list("exercise__slug", "fraction"))
