"""Uploading a file for an exercise, and downloading its starter file."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from courses.assessment.uploads.storage import UploadRejectedError, store_upload
from courses.common.downloads import build_download_response
from courses.learning.exercises.access import exercise_view
from courses.learning.exercises.view_models import ExerciseViewModel, load_attempts
from courses.learning.uploads.starter_files import build_starter_file
from grading.core.languages import get_language

STARTER_LANGUAGES = {"ipynb": "python", "Rmd": "r"}


@require_POST
@exercise_view
def upload_file(request: HttpRequest, view_model: ExerciseViewModel) -> HttpResponse:
    """Stores the file for the answer's form to refer to. It submits nothing, and uses no attempt."""
    load_attempts([view_model])
    if view_model.rejection_reason:
        return JsonResponse({"problem": view_model.rejection_reason}, status=409)
    rules = {part.id: part.kind.get_file_rule(part.key) for part in view_model.question.parts}
    rule, file = rules.get(request.POST.get("part", "")), request.FILES.get("file")
    if not rule or not file:
        return JsonResponse({}, status=400)
    try:
        upload = store_upload(view_model.context.enrolment, rule, file, get_language(), view_model.now)
    except UploadRejectedError as error:
        return JsonResponse({"problem": str(error)}, status=400)
    return JsonResponse({"id": upload.pk, "filename": upload.filename})


@exercise_view
def download_starter(request: HttpRequest, view_model: ExerciseViewModel, suffix: str) -> HttpResponse:
    if not view_model.runs_code or suffix not in STARTER_LANGUAGES:
        raise Http404
    if view_model.is_locked:
        raise PermissionDenied
    name = view_model.context.exercise.slug.replace("/", "-")
    content = build_starter_file(view_model.question, view_model.text, STARTER_LANGUAGES[suffix])
    return build_download_response(f"{name}.{suffix}", content, "application/octet-stream")
