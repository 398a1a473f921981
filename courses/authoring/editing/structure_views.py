"""The forms of the outline page, which change the structure of a draft."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from courses.authoring.editing import structure
from courses.authoring.editing.directives import get_title
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.authoring.editing.forms import RenameForm, UploadForm
from courses.authoring.editing.responses import build_error_response, expects_json
from courses.authoring.editing.uploads import add_data_file, add_image, is_data_path, list_data_paths
from courses.content.issues import CourseValidationError
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role

OPERATION_ERRORS = (DraftOperationError, CourseValidationError)
# By name: the function, and the request parameters that follow the draft as its arguments.
OPERATIONS: dict[str, tuple[Callable[..., object], tuple[str, ...]]] = {
    "add_lesson": (structure.add_lesson, ("title",)),
    "move_lesson_up": (partial(structure.move_lesson, offset=-1), ("lesson",)),
    "move_lesson_down": (partial(structure.move_lesson, offset=1), ("lesson",)),
    "set_visibility": (structure.set_visibility, ("lesson", "visibility")),
    "duplicate_lesson": (structure.duplicate_lesson, ("lesson",)),
    "remove_lesson": (structure.remove_lesson, ("lesson",)),
    "move_exercise_up": (partial(structure.move_exercise, offset=-1), ("lesson", "exercise")),
    "move_exercise_down": (partial(structure.move_exercise, offset=1), ("lesson", "exercise")),
    "duplicate_exercise": (structure.duplicate_exercise, ("lesson", "exercise")),
    "remove_exercise": (structure.remove_exercise, ("lesson", "exercise")),
    "remove_file": (structure.remove_file, ("file",)),
}


def redirect_to_outline(enrolment: Enrolment, lesson_id: str = "", anchor: str = "") -> HttpResponse:
    url = reverse("courses:content", args=[enrolment.course.slug])
    return redirect(f"{url}?{urlencode({'lesson': lesson_id})}#{anchor or f'lesson-{lesson_id}'}" if lesson_id else url)


@course_view(Role.INSTRUCTOR)
@require_POST
def edit_structure(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    parameters = request.GET.dict() | request.POST.dict()
    name, lesson_id = parameters.get("operation", ""), parameters.get("lesson", "")
    if name not in OPERATIONS:
        return redirect_to_outline(enrolment)
    function, argument_names = OPERATIONS[name]
    try:
        result = function(Draft(enrolment), *(parameters.get(argument, "") for argument in argument_names))
    except OPERATION_ERRORS as error:
        messages.error(request, str(error))
        return redirect_to_outline(enrolment)
    if name in ("add_lesson", "duplicate_lesson"):
        lesson_id = str(result)
    # The anchor of a move is its button, which so retains the focus.
    anchor = f"{name}-{lesson_id}-{parameters.get('exercise', '')}" if name.startswith("move_") else ""
    return redirect_to_outline(enrolment, lesson_id, anchor)


@course_view(Role.INSTRUCTOR)
def rename_item(request: HttpRequest, enrolment: Enrolment, lesson: str) -> HttpResponse:
    draft, exercise_id = Draft(enrolment), request.GET.get("exercise")
    try:
        if exercise_id:
            title = structure.require_exercise(draft, lesson, exercise_id).get("title", "")
        else:
            structure.require_lesson(draft, lesson)
            title = get_title(draft.read_text(f"{lesson}/lesson.md"))
    except OPERATION_ERRORS as error:
        messages.error(request, str(error))
        return redirect_to_outline(enrolment)
    form = RenameForm(request.POST or None, initial={"title": title, "id": exercise_id or lesson})
    if form.is_valid():
        new_id, new_title = form.cleaned_data["id"], form.cleaned_data["title"] if "title" in form.changed_data else ""
        try:
            if exercise_id:
                structure.rename_exercise(draft, lesson, exercise_id, new_id, new_title)
            else:
                structure.rename_lesson(draft, lesson, new_id, new_title)
            return redirect_to_outline(enrolment, lesson if exercise_id else new_id)
        except OPERATION_ERRORS as error:
            form.add_error("id", str(error))
    context = {"enrolment": enrolment, "form": form, "title": title or exercise_id or lesson}
    return render(request, "courses/editing/rename.html", context)


@course_view(Role.INSTRUCTOR)
@require_POST
def upload_file(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    """Takes a data file, or an image for the lesson in the `lesson` field."""
    draft, form = Draft(enrolment), UploadForm(request.POST, request.FILES)
    try:
        if not form.is_valid():
            raise DraftOperationError(next(str(errors[0]) for errors in form.errors.values()))
        file, lesson_id = form.cleaned_data["file"], form.cleaned_data["lesson"]
        if lesson_id and not is_data_path(file.name):
            structure.require_lesson(draft, lesson_id)
            source = add_image(draft, lesson_id, file.name, file.read())
            if expects_json(request):
                return JsonResponse({"markdown": f"![]({source})"})
            return redirect_to_outline(enrolment, lesson_id)
        name = add_data_file(draft, file.name, file.read())
    except OPERATION_ERRORS as error:
        if expects_json(request):
            return build_error_response(str(error))
        messages.error(request, str(error))
        return redirect_to_outline(enrolment)
    path = next(path for path in list_data_paths(draft.files) if path.rpartition("/")[2] == name)
    url = reverse("courses:build_data", args=[enrolment.course.slug, path])
    url += f"?{urlencode({'lesson': lesson_id})}" if lesson_id else ""
    return JsonResponse({"url": url}) if expects_json(request) else redirect(url)
