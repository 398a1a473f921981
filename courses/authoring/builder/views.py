"""The pages that edit a lesson's sources and exercises, and the JSON endpoints that their scripts call."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import PurePosixPath
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter, ValidationError

from courses.authoring.builder.dispatch import PREVIEW_JOB, PreviewRequest, start_preview, wait_for_preview
from courses.authoring.builder.excerpts import get_exercises_path
from courses.authoring.builder.form_schema import build_form_schema
from courses.authoring.builder.labels import KIND_LABELS, MESSAGES
from courses.authoring.builder.process import PREVIEW_PROCESS, PreviewUnavailableError
from courses.authoring.builder.saving import EntryChange, NewQuestion, add_question, save_changes
from courses.authoring.editing import directives, structure
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.authoring.editing.listing import list_exercises, list_lesson_ids
from courses.authoring.editing.responses import build_error_response, build_stale_response, expects_json
from courses.authoring.editing.uploads import list_data_paths
from courses.common.parameters import get_int_parameter
from courses.common.staleness import StaleFormError
from courses.content.issues import CourseValidationError
from courses.content.outline import read_outline
from courses.enrolment.access import View, course_view
from courses.enrolment.models import Enrolment, Role
from grading.kinds import KIND_NAMES

_CHANGES_ADAPTER = TypeAdapter(list[EntryChange])


def lesson_view(view: Callable[..., HttpResponse]) -> View:
    """The view receives the draft and the id of one of its lessons. An error is JSON if the request expects that."""

    @wraps(view)
    def wrapper(request: HttpRequest, enrolment: Enrolment, lesson: str, **kwargs: Any) -> HttpResponse:
        draft = Draft(enrolment)
        try:
            # autosave.js would report a 404 page as a network failure, and retry it forever.
            if expects_json(request):
                structure.require_lesson(draft, lesson)
            elif lesson not in list_lesson_ids(draft):
                raise Http404
            return view(request, draft, lesson, **kwargs)
        except StaleFormError as error:
            return build_stale_response(error)
        except (CourseValidationError, DraftOperationError, PreviewUnavailableError, ValidationError) as error:
            if expects_json(request):
                return build_error_response(str(error))
            messages.error(request, str(error))
            if not isinstance(error, CourseValidationError):
                return redirect("courses:content", draft.course.slug)
            query = urlencode({"file": error.errors[0].file, "line": str(error.errors[0].line)})
            return redirect(f"{reverse('courses:edit_file', args=[draft.course.slug])}?{query}")

    return course_view(Role.INSTRUCTOR)(wrapper)


@lesson_view
def show_sources(request: HttpRequest, draft: Draft, lesson: str) -> HttpResponse:
    context = _build_page_context(draft, lesson, table=request.GET.get("table", ""))
    return render(request, "courses/builder/sources.html", context)


@lesson_view
def create_exercise(request: HttpRequest, draft: Draft, lesson: str) -> HttpResponse:
    kinds = {name: KIND_LABELS.get(name, name) for name in [*KIND_LABELS, *KIND_NAMES]}
    if (kind := request.POST.get("kind")) in kinds:
        # The form fills in the kind's required fields.
        exercise_id = structure.add_exercise(draft, lesson, {"prompt": "", kind: [] if kind == "parts" else {}})
        return redirect("courses:edit_exercise", draft.course.slug, lesson, exercise_id)
    return render(request, "courses/builder/new_exercise.html", _build_lesson_context(draft, lesson) | {"kinds": kinds})


@lesson_view
def edit_exercise(request: HttpRequest, draft: Draft, lesson: str, exercise: str) -> HttpResponse:
    ids = [item["id"] for item in list_exercises(draft, lesson)]
    if exercise not in ids:
        raise Http404
    index = ids.index(exercise)
    context = _build_page_context(draft, lesson, exercise=exercise) | {
        "exercise_id": exercise,
        "previous_id": ids[index - 1] if index else None,
        "next_id": ids[index + 1] if index + 1 < len(ids) else None,
    }
    return render(request, "courses/builder/exercise.html", context)


@lesson_view
@require_POST
def save_entries(request: HttpRequest, draft: Draft, lesson: str) -> HttpResponse:
    changes = _CHANGES_ADAPTER.validate_json(request.POST.get("changes", ""))
    save_changes(draft, lesson, changes, request.POST.get("seen", ""))
    return JsonResponse({"seen": ""})


@lesson_view
@require_POST
def change_questions(request: HttpRequest, draft: Draft, lesson: str) -> HttpResponse:
    """Adds the exercise for a number of an output, or removes an exercise."""
    if exercise_id := request.POST.get("remove"):
        structure.remove_exercise(draft, lesson, exercise_id)
    else:
        exercise_id = add_question(draft, lesson, NewQuestion.model_validate_json(request.POST.get("question", "")))
    return JsonResponse({"id": exercise_id, "document": json.dumps(draft.read_yaml(get_exercises_path(lesson)))})


@lesson_view
@require_POST
def compute_preview(request: HttpRequest, draft: Draft, lesson: str) -> HttpResponse:
    if job_id := get_int_parameter(request.POST, "job"):
        return JsonResponse(wait_for_preview(get_object_or_404(draft.enrolment.jobs, pk=job_id, kind=PREVIEW_JOB)))
    return JsonResponse(
        start_preview(draft, lesson, PreviewRequest.model_validate_json(request.POST.get("request", "")))
    )


def _build_lesson_context(draft: Draft, lesson: str) -> dict[str, Any]:
    title = directives.get_title(draft.read_text(f"{lesson}/lesson.md"))
    return {"enrolment": draft.enrolment, "lesson_id": lesson, "lesson_title": title or lesson}


def _build_page_context(draft: Draft, lesson: str, **settings: str) -> dict[str, Any]:
    PREVIEW_PROCESS.start_in_background()
    path, slug = get_exercises_path(lesson), draft.course.slug
    document = draft.read_yaml(path)
    # A lesson finds a data file in these directories by its name alone.
    paths = [PurePosixPath(path) for path in list_data_paths(draft.files)]
    tables = {path.name: str(path) for path in paths if str(path.parent) in (lesson, "data", ".")}
    try:
        anchors = list(read_outline("", draft.read_text(f"{lesson}/lesson.md")).anchors)
    except CourseValidationError:
        anchors = []
    return _build_lesson_context(draft, lesson) | {
        "exercises_path": path,
        "tables": tables,
        "settings": {
            **settings,
            "lesson": lesson,
            # As text, so that the page can tell 12.0 from 12.
            "document": json.dumps(document if isinstance(document, dict) else {}),
            "schema": build_form_schema(),
            "messages": MESSAGES,
            "tables": list(tables),
            "anchors": anchors,
            "urls": {
                "preview": reverse("courses:preview_entry", args=[slug, lesson]),
                "questions": reverse("courses:change_questions", args=[slug, lesson]),
                "exercises": reverse("courses:new_exercise", args=[slug, lesson]),
                "upload": reverse("courses:upload_file", args=[slug]),
            },
        },
    }
