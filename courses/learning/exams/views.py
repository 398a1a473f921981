"""Starting, autosaving and finishing an exam. The page's script receives JSON with the server's remaining time."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from courses.assessment.assignments.models import Assignment
from courses.assessment.exams.autosave import ExamEndedError, SaveRequest, StaleSaveError, save_answers
from courses.assessment.exams.closing import finish_exam
from courses.assessment.exams.starting import StartRejectedError, start_instance
from courses.assessment.instances.draws import find_instance
from courses.assessment.instances.models import AssignmentInstance, InstanceItem
from courses.assessment.submissions.answers import serialize_answers
from courses.assessment.submissions.limits import check_size
from courses.assessment.submissions.services import SubmissionRejectedError
from courses.common.connection_pool import get_received_time
from courses.common.fragments import is_htmx_request
from courses.common.parameters import get_int_parameter
from courses.common.sql import select_instances, select_values
from courses.content.queries import load_question
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.learning.exams.pages import get_remaining_seconds
from grading.core.languages import get_language
from grading.widgets import read_form_answers

MAX_REVISION = 2**31 - 1


@require_POST
@course_view(Role.LEARNER)
def start_exam(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    assignments = select_instances(Assignment, id=[pk], course_id=[enrolment.course_id])
    if not (assignments and assignments[0].is_exam):
        raise Http404
    assignments[0].course = enrolment.course
    try:
        # Staff preview an exam without an instance, which would delay everybody's results.
        if not enrolment.is_staff:
            start_instance(enrolment, assignments[0], timezone.now(), request.POST.get("code", ""))
    except StartRejectedError as error:
        if is_htmx_request(request):
            return JsonResponse({"error": str(error)}, status=409)
        messages.error(request, str(error))
    return JsonResponse({}) if is_htmx_request(request) else redirect("courses:assignment", enrolment.course.slug, pk)


@require_POST
@course_view(Role.LEARNER)
def save_exam_answers(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    instance_item, assignment_id = _get_own_item_or_404(enrolment, pk)
    assert instance_item.question_id
    answers = read_form_answers(load_question(instance_item.question_id), request.POST)
    base_revision = get_int_parameter(request.GET, "base") or 0
    save = SaveRequest(
        answers=serialize_answers(answers),
        locale=get_language(),
        writer=str(get_int_parameter(request.GET, "writer") or get_random_string(32)),
        base_revision=base_revision,
        revision=min(get_int_parameter(request.GET, "revision") or base_revision + 1, MAX_REVISION),
        received_at=get_received_time(request),
    )
    try:
        check_size(answer.text for answer in answers.values())
        instance = save_answers(enrolment.pk, instance_item, save)
    except SubmissionRejectedError as error:
        body: dict[str, object] = {"error": str(error)}
        status = 413
    except ExamEndedError:
        status, body = 410, {"error": _("The exam has ended, so this change was not saved."), "remaining": 0}
    except StaleSaveError as error:
        message = _("This answer was changed in another window or on another device, so your change was not saved.")
        status, body = 409, {"error": message, "revision": error.stored_revision, "writer": error.stored_writer}
    else:
        status, body = 200, {"remaining": get_remaining_seconds(instance, timezone.now())}
    if is_htmx_request(request):
        return JsonResponse(body, status=status)
    if "error" in body:
        messages.error(request, str(body["error"]))
    else:
        messages.success(request, _("Saved"))
    return redirect("courses:assignment", enrolment.course.slug, assignment_id)


@course_view(Role.LEARNER)
def get_exam_clock(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    instance = find_instance(pk, enrolment.pk)
    if instance is None:
        raise Http404
    return JsonResponse({"remaining": get_remaining_seconds(instance, timezone.now())})


@require_POST
@course_view(Role.LEARNER)
def finish_exam_view(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    if find_instance(pk, enrolment.pk) is None:
        raise Http404
    finish_exam(pk, enrolment.pk, get_received_time(request))
    return redirect("courses:assignment", enrolment.course.slug, pk)


def _get_own_item_or_404(enrolment: Enrolment, pk: int) -> tuple[InstanceItem, int]:
    """An item of an exam that the learner has started, and the id of its assignment."""
    for row in select_instances(InstanceItem, id=[pk]):
        owned = select_values(AssignmentInstance, ["assignment_id"], id=[row.instance_id], enrolment_id=[enrolment.pk])
        if owned and row.question_id:
            return row, owned[0][0]
    raise Http404
