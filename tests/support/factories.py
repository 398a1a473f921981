"""Fixtures and factories for a small course, its enrolments, assignments and submissions."""

import itertools
import uuid
from datetime import timedelta
from functools import cache

import pytest
from django.apps import apps
from django.core.cache import caches
from django.db import transaction
from django.test import Client
from django.utils import timezone

lazy from courses.accounts.models import User
lazy from courses.assessment.assignments import variants
lazy from courses.assessment.assignments.variants import assign_variants, get_question_id
lazy from courses.assessment.loading.loader import apply_plan, plan_load
lazy from courses.assessment.submissions.services import submit_answers
lazy from courses.content import queries
lazy from courses.content.models import Course
lazy from courses.content.queries import load_question
lazy from courses.enrolment.models import Enrolment, Role
lazy from grading.core.answers import Answer
lazy from tests.support.small_course import read_small_course

usernames = (f"user{number}" for number in itertools.count(1))


def make_enrolment(course, role=None, name="Ada Lovelace", **fields):
    user = User.objects.create(username=next(usernames), name=name)
    return Enrolment.objects.create(course=course, user=user, role=role or Role.LEARNER, name=name, **fields)


def make_client(enrolment):
    client = Client()
    client.force_login(enrolment.user)
    return client


def make_assignment(course, *slugs, points=1, **policy):
    """Open now and due in a day, unless `policy` overrides it."""
    policy = {"title": "Homework", "due_at": timezone.now() + timedelta(days=1)} | policy
    assignment = course.assignments.create(**policy)
    for position, slug in enumerate(slugs):
        assignment.items.create(exercise=course.exercises.get(slug=slug), position=position, points=points)
    return assignment


def get_assigned_question(enrolment, target):
    """`target` is an exercise's slug, for practice, or an assignment's item."""
    exercise, item = get_exercise_and_item(enrolment, target)
    [variant] = assign_variants(enrolment, [exercise], item and item.assignment)
    return load_question(get_question_id(exercise.pk, variant))


def get_correct_answers(enrolment, target):
    return {
        part.id: next(iter(part.kind.generate_samples(part.key))).answer
        for part in get_assigned_question(enrolment, target).parts
    }


def submit_answer(enrolment, target, text=None, *, language=None, now=None, token=None):
    """Submit `text`: a string, a dict of strings by part id, or None for the correct answer."""
    texts = text if isinstance(text, dict) else {"answer": text}
    answers = (
        get_correct_answers(enrolment, target)
        if text is None
        else {part: Answer(part_text, language) for part, part_text in texts.items()}
    )
    exercise, item = get_exercise_and_item(enrolment, target)
    token = token or uuid.uuid4().hex
    return submit_answers(enrolment, exercise, item, answers, token=token, locale="en", now=now or timezone.now())


def get_exercise_and_item(enrolment, target):
    return (enrolment.course.exercises.get(slug=target), None) if isinstance(target, str) else (target.exercise, target)


@cache
def get_small_plan():
    """Cached, so that the fits and figures are computed once for all tests."""
    # Seeded, so that every run has the same variants.
    return plan_load(read_small_course(), secret="the small course")


@cache
def get_small_rows():
    """The rows that loading the course writes, by model. Reinserting them is much faster than loading."""
    models = [model for model in apps.get_models() if model.__module__ == "courses.content.models"]
    with transaction.atomic():
        apply_plan(get_small_plan())
        rows = {model: list(model.objects.all()) for model in models}
        transaction.set_rollback(True)
    return rows


@pytest.fixture
def course(db):
    # These caches are keyed by ids, which are reused between tests.
    caches["local"].clear()
    queries.load_question.cache_clear()
    variants._classify_parts.cache_clear()
    with transaction.atomic():
        for model, rows in get_small_rows().items():
            model.objects.bulk_create(rows)
    return Course.objects.get()


@pytest.fixture
def learner(course):
    return make_enrolment(course)


@pytest.fixture
def other_learner(course):
    return make_enrolment(course, name="Blaise Pascal")


@pytest.fixture
def assistant(course):
    return make_enrolment(course, Role.ASSISTANT, "Gertrude Cox")


@pytest.fixture
def instructor(course):
    return make_enrolment(course, Role.INSTRUCTOR, "John Nelder")


@pytest.fixture
def learner_client(learner):
    return make_client(learner)


@pytest.fixture
def assistant_client(assistant):
    return make_client(assistant)


@pytest.fixture
def instructor_client(instructor):
    return make_client(instructor)
