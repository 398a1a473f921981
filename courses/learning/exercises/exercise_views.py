"""Views of an exercise and its previews, code runs, hints, solution and data."""

from dataclasses import asdict

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from courses.assessment.assignments.variants import advance_practice_variant, get_assessed_pool, get_practice_pool
from courses.assessment.policy.contexts import build_exercise_context
from courses.common.downloads import build_download_response
from courses.common.fragments import is_htmx_request
from courses.common.parameters import get_int_parameter
from courses.learning.exercises.access import exercise_view
from courses.learning.exercises.code_runs import start_run
from courses.learning.exercises.data import render_data_page
from courses.learning.exercises.view_models import ExerciseViewModel, load_attempts, load_latest_submissions
from grading import grader
from grading.core.csv_tables import mark_missing_text
from grading.core.languages import get_language
from grading.widgets import read_form_answers, render_hint, render_solution


@exercise_view
def show_exercise(request: HttpRequest, view_model: ExerciseViewModel) -> HttpResponse:
    if (item := view_model.context.item) and view_model.context.instance_item:
        return redirect("courses:assignment", view_model.context.enrolment.course.slug, item.assignment_id)
    load_latest_submissions([view_model])
    enrolment, exercise = view_model.context.enrolment, view_model.context.exercise
    context: dict[str, object] = {"enrolment": enrolment, "view_model": view_model}
    if is_htmx_request(request):
        return render(request, "courses/exercises/card.html", context)
    if enrolment.is_staff:
        context |= {"practice": get_practice_pool(exercise), "assessed": get_assessed_pool(exercise)}
    return render(request, "courses/exercises/exercise.html", context)


@require_POST
@exercise_view
def preview_answers(request: HttpRequest, view_model: ExerciseViewModel) -> HttpResponse:
    answers = read_form_answers(view_model.question, request.POST)
    part_ids = [part.id for part in view_model.question.parts if part.kind.supports_preview]
    # An exam's answer is submitted once, so it gets in advance every objection that does not depend on the key.
    preview = grader.check_answer if view_model.context.instance_item else grader.preview_answer
    return JsonResponse(
        {
            part_id: asdict(preview(view_model.question, part_id, answers[part_id].text, get_language()))
            for part_id in part_ids
        }
    )


@require_POST
@exercise_view
def run_exercise_code(request: HttpRequest, view_model: ExerciseViewModel) -> HttpResponse:
    part_ids = [part.id for part in view_model.question.parts if part.kind.runs_code]
    if not part_ids:
        raise Http404
    field = request.POST["part"] if request.POST.get("part") in part_ids else part_ids[0]
    return start_run(request, view_model.context.enrolment, field, {"question": view_model.question_id}, view_model.now)


@exercise_view
def show_hint(request: HttpRequest, view_model: ExerciseViewModel) -> HttpResponse:
    number = get_int_parameter(request.GET, "number") or 1
    if view_model.is_locked or number > view_model.hint_count:
        raise PermissionDenied
    context = {
        "view_model": view_model,
        "number": number,
        "hint": render_hint(view_model.question, view_model.text, number - 1),
    }
    return render(request, "courses/exercises/hint.html", context)


@exercise_view
def show_solution(request: HttpRequest, view_model: ExerciseViewModel) -> HttpResponse:
    load_attempts([view_model])
    if not view_model.shows_solution:
        raise PermissionDenied
    # The exercise of a closed assignment may also belong to an open one.
    is_withheld = not build_exercise_context(
        view_model.context.enrolment, view_model.context.exercise, None, view_model.now
    ).disclosure.solution
    context = {
        "view_model": view_model,
        "solution": None if is_withheld else render_solution(view_model.question, view_model.text),
    }
    return render(request, "courses/exercises/solution.html", context)


@require_POST
@exercise_view
def switch_variant(request: HttpRequest, view_model: ExerciseViewModel) -> HttpResponse:
    if view_model.context.item or not view_model.context.exercise.variant_count:
        raise PermissionDenied
    advance_practice_variant(view_model.context.enrolment, view_model.context.exercise, view_model.variant)
    return HttpResponse(status=204) if is_htmx_request(request) else redirect(view_model.url)


@exercise_view
def show_variant_data(
    request: HttpRequest, view_model: ExerciseViewModel, name: str, download: bool = False
) -> HttpResponse:
    csv = view_model.question.tables.get(name)
    if csv is None:
        raise Http404
    if download:
        return build_download_response(f"{name}.csv", mark_missing_text(csv))
    enrolment = view_model.context.enrolment
    data_set = enrolment.course.data_sets.defer("csv").filter(name=name).first()
    download_url = f"{request.path.removesuffix('/')}.csv{view_model.query}"
    factors = view_model.question.factors.get(name, {})
    return render_data_page(
        request, name, csv, factors, data_set, download_url, {"enrolment": enrolment, "view_model": view_model}
    )
