"""The JSON responses that autosave.js expects."""

from http import HTTPStatus

from django.http import HttpRequest, JsonResponse

from courses.common.staleness import StaleFormError


def expects_json(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "application/json"


def build_stale_response(error: StaleFormError) -> JsonResponse:
    return JsonResponse({"error": error.messages[0], "seen": error.stored_fingerprint}, status=HTTPStatus.CONFLICT)


def build_error_response(message: str) -> JsonResponse:
    return JsonResponse({"error": message}, status=HTTPStatus.BAD_REQUEST)
