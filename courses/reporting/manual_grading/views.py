from django.contrib import messages
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from courses.assessment.assignments.models import Item
from courses.assessment.attempts.models import Submission
from courses.assessment.manual_grading.forms import build_rubric_forms
from courses.assessment.manual_grading.queue import GRADABLE_STATUSES, get_next_submission, get_waiting_submissions
from courses.assessment.manual_grading.rubric_scores import get_current_verdict, record_manual_grades
from courses.assessment.scores.sheets import Column
from courses.assessment.submissions.presentation import deserialize_verdict
from courses.common.parameters import get_int_parameter
from courses.content.queries import get_exercise_text, load_question
from courses.enrolment.access import course_view
from courses.enrolment.learners import get_active_learners, get_all_learners
from courses.enrolment.models import Enrolment, Role
from courses.enrolment.names import get_display_name
from courses.enrolment.sections import parse_section
from courses.reporting.learner_filter import build_learner_filter
from courses.reporting.manual_grading.context import build_answer_context
from courses.reporting.parameters import build_section_query
from grading.core.languages import get_language


@course_view(Role.ASSISTANT)
def show_grading_queue(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    learner_filter = build_learner_filter(request, enrolment.course)
    grouped = get_waiting_submissions(learner_filter.enrolments).values("exercise", "item")
    groups = list(grouped.annotate(count=Count("*"), oldest=Min("received_at"), first=Min("pk")).order_by("oldest"))
    exercises = enrolment.course.exercises.select_related("lesson").in_bulk({group["exercise"] for group in groups})
    items = Item.objects.select_related("assignment").in_bulk({group["item"] for group in groups})
    rows = [(Column(exercises[group["exercise"]], items.get(group["item"])), group) for group in groups]
    return render(
        request,
        "courses/manual_grading/queue.html",
        {"enrolment": enrolment, "learner_filter": learner_filter, "lines": rows},
    )


@course_view(Role.ASSISTANT)
def grade_answer(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    submissions = Submission.objects.select_related("enrolment", "exercise__lesson", "item__assignment")
    submission = get_object_or_404(
        submissions, pk=pk, enrolment__in=get_all_learners(enrolment.course), status__in=GRADABLE_STATUSES
    )
    stored_verdict = get_current_verdict(submission)
    question, verdict = load_question(stored_verdict.question_id), deserialize_verdict(stored_verdict.body)
    text = get_exercise_text(submission.exercise, get_language())
    forms = list(build_rubric_forms(question, text, verdict, request.POST or None))
    if not forms:
        return redirect("courses:staff_submission", enrolment.course.slug, pk)
    learners = get_active_learners(enrolment.course, parse_section(request.GET))
    if request.method == "POST":
        expected_verdict_id = get_int_parameter(request.POST, "verdict")
        is_ready = expected_verdict_id == stored_verdict.pk and all(form.is_valid() for form in forms)
        if is_ready and record_manual_grades(submission, stored_verdict, verdict, forms, enrolment.user):
            messages.success(
                request, _("The answer of %(name)s is marked.") % {"name": get_display_name(submission.enrolment)}
            )
            return redirect(_get_next_url(request, enrolment, get_next_submission(learners, submission)))
        stored_verdict = get_current_verdict(submission)
        if stored_verdict.pk != expected_verdict_id:
            messages.error(
                request, _("This answer was marked by somebody else meanwhile. Save again to replace their mark.")
            )
    context = build_answer_context(submission, stored_verdict, text, forms) | {
        "enrolment": enrolment,
        "remaining_count": get_waiting_submissions(learners)
        .filter(exercise=submission.exercise_id, item=submission.item_id)
        .count(),
        "skip_url": _get_next_url(request, enrolment, get_next_submission(learners, submission)),
    }
    return render(
        request, "courses/manual_grading/answer.html", context, status=400 if request.method == "POST" else 200
    )


def _get_next_url(request: HttpRequest, enrolment: Enrolment, submission: Submission | None) -> str:
    url_name, url_arguments = (
        ("courses:written_answer", [submission.pk]) if submission else ("courses:written_queue", [])
    )
    return reverse(url_name, args=[enrolment.course.slug, *url_arguments]) + build_section_query(request.GET)
