"""A learner's page of an exam that has not closed: before the start, while it runs, and after it has ended."""

from datetime import datetime

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from courses.assessment.instances.draws import get_assigned_items, list_items
from courses.assessment.instances.models import AssignmentInstance
from courses.assessment.policy.contexts import AssignmentState, build_assessed_context, get_learner_variants
from courses.assessment.scores.totals import compute_possible_points
from courses.enrolment.models import Enrolment
from courses.learning.exercises.languages import get_missing_languages
from courses.learning.exercises.view_models import build_view_models


def get_remaining_seconds(instance: AssignmentInstance, now: datetime) -> float:
    return (instance.deadline_at - now).total_seconds() if instance.deadline_at and instance.is_running(now) else 0


def render_exam_page(request: HttpRequest, enrolment: Enrolment, state: AssignmentState, now: datetime) -> HttpResponse:
    assignment, instance, policy = state.assignment, state.instance, state.policy
    context: dict[str, object] = {"enrolment": enrolment, "assignment": assignment, "state": state}
    items = list_items(assignment)
    if instance is None or not state.has_started:
        deadline = policy.compute_deadline(now)
        assert deadline and policy.time_limit
        assigned_items = get_assigned_items(assignment, [enrolment.pk], items)[enrolment.pk]
        context |= {
            "has_opened": policy.has_opened(now),
            "has_closed": policy.has_closed(now),
            "minutes": round(policy.time_limit.total_seconds() / 60),
            "is_shortened": deadline < now + policy.time_limit,
            "exercise_count": sum(item.is_counted for item in assigned_items),
            "possible": compute_possible_points(assignment, items),
        }
        return render(request, "courses/exams/start.html", context)

    rows = state.instance_items
    context["remaining_seconds"] = get_remaining_seconds(instance, now)
    if not state.is_running:
        context |= {"saved_count": sum(bool(row.saved_at) for row in rows.values()), "exercise_count": len(rows)}
        return render(request, "courses/exams/ended.html", context)
    # `get_assigned_items` would read the instance's rows a second time.
    drawn_items = sorted((item for item in items if item.pk in rows), key=lambda item: rows[item.pk].position)
    exercise_contexts = [build_assessed_context(enrolment, item, state) for item in drawn_items]
    context["view_models"] = view_models = build_view_models(
        exercise_contexts, get_learner_variants(exercise_contexts), now
    )
    context["missing_languages"] = get_missing_languages() if any(model.runs_code for model in view_models) else []
    return render(request, "courses/exams/running.html", context)
