"""The source view of a draft's file, the lesson editor that extends it, and the draft read as a course."""

from http import HTTPStatus
from pathlib import PurePosixPath

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from courses.authoring.builder.dispatch import PREVIEW_JOB, wait_for_preview
from courses.authoring.builder.process import PreviewUnavailableError
from courses.authoring.editing.directives import get_title
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.file_text import is_editable
from courses.authoring.editing.issue_links import add_issue_links
from courses.authoring.editing.listing import list_lesson_ids
from courses.authoring.editing.responses import build_error_response, build_stale_response, expects_json
from courses.authoring.writing.forms import SourceForm
from courses.authoring.writing.previews import find_lesson_id, list_data_names, start_file_preview
from courses.common.parameters import get_int_parameter
from courses.common.staleness import StaleFormError
from courses.content.files import COURSE_FILE
from courses.content.issues import CourseValidationError
from courses.content.specs import CourseFile, CourseTranslation, ExercisesFile, ExercisesTranslation
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from grading.core.schema import Spec

SOURCE_LANGUAGES = {".md": "markdown", ".yaml": "yaml"}
MAX_LISTED_ISSUES = 100


@course_view(Role.INSTRUCTOR)
def edit_file(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    path = request.GET.get("file", "").strip()
    if not is_editable(path):
        messages.error(request, _("Name a .md, .yaml or .csv file inside the course, as in week-3/lesson.md."))
        return redirect("courses:content", enrolment.course.slug)
    return _handle_source_request(request, Draft(enrolment), path)


@course_view(Role.INSTRUCTOR)
def edit_lesson(request: HttpRequest, enrolment: Enrolment, lesson: str) -> HttpResponse:
    draft = Draft(enrolment)
    if not find_lesson_id(draft, path := f"{lesson}/lesson.md"):
        raise Http404
    return _handle_source_request(request, draft, path)


def _handle_source_request(request: HttpRequest, draft: Draft, path: str) -> HttpResponse:
    if request.method == "POST":
        form = SourceForm(request.POST)
        if response := _save_source(request, draft, path, form):
            return response
    else:
        try:
            form = SourceForm(initial={"text": draft.read_text(path), "seen": draft.get_fingerprint(path)})
        except CourseValidationError:
            messages.error(request, _("This file is too large to edit here. Download the course, and upload it again."))
            return redirect("courses:content", draft.course.slug)
    lesson_id, spec = find_lesson_id(draft, path), _find_spec(path)
    context = {
        "enrolment": draft.enrolment,
        "form": form,
        "path": path,
        "lesson_id": lesson_id,
        "is_lesson_text": bool(lesson_id) and path.endswith(".md"),
        "settings": {
            "path": path,
            "language": SOURCE_LANGUAGES.get(PurePosixPath(path).suffix, "text"),
            "schema": spec and spec.model_json_schema(),
            "files": list_data_names(draft),
        },
    }
    return render(request, "courses/writing/source.html", context)


def _save_source(request: HttpRequest, draft: Draft, path: str, form: SourceForm) -> HttpResponse | None:
    """Returns None if the page must show `form` with its errors."""
    if form.is_valid():
        try:
            seen = draft.write_file(path, form.cleaned_data["text"], form.cleaned_data["seen"])
            return JsonResponse({"seen": seen}) if expects_json(request) else redirect(request.get_full_path())
        except StaleFormError as error:
            if expects_json(request):
                return build_stale_response(error)
            form.data = request.POST.dict() | {"seen": error.stored_fingerprint}
            form.add_error("text", error)
        except CourseValidationError as error:
            form.add_error("text", str(error))
    return (
        build_error_response(next(str(errors[0]) for errors in form.errors.values())) if expects_json(request) else None
    )


def _find_spec(path: str) -> type[Spec] | None:
    name = PurePosixPath(path).name
    if not name.endswith(".yaml"):
        return None
    if name.startswith("course."):
        return CourseFile if name == COURSE_FILE else CourseTranslation
    return ExercisesFile if name == "exercises.yaml" else ExercisesTranslation


@course_view(Role.INSTRUCTOR)
@require_POST
def preview_file(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    draft = Draft(enrolment)
    try:
        if job_id := get_int_parameter(request.POST, "job"):
            result = wait_for_preview(get_object_or_404(enrolment.jobs, pk=job_id, kind=PREVIEW_JOB))
        else:
            result = start_file_preview(draft, request.POST.get("file", ""))
    except PreviewUnavailableError as error:
        return JsonResponse({"error": str(error)}, status=HTTPStatus.SERVICE_UNAVAILABLE)
    return JsonResponse(result | {"issues": add_issue_links(draft, result.get("issues", [])[:MAX_LISTED_ISSUES])})


@course_view(Role.INSTRUCTOR)
def read_draft(request: HttpRequest, enrolment: Enrolment, lesson: str) -> HttpResponse:
    draft = Draft(enrolment)
    if not find_lesson_id(draft, path := f"{lesson}/lesson.md"):
        raise Http404
    lessons = [{"id": lesson_id, "title": _read_title(draft, lesson_id)} for lesson_id in list_lesson_ids(draft)]
    index = list_lesson_ids(draft).index(lesson)
    context = {
        "enrolment": enrolment,
        "path": path,
        "lessons": lessons,
        "lesson": lessons[index],
        "previous_lesson": lessons[index - 1] if index else None,
        "next_lesson": next(iter(lessons[index + 1 :]), None),
    }
    return render(request, "courses/writing/reading.html", context)


def _read_title(draft: Draft, lesson_id: str) -> str:
    try:
        return get_title(draft.read_text(f"{lesson_id}/lesson.md")) or lesson_id
    except CourseValidationError:
        return lesson_id
