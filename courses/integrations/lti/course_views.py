"""Staff views of a course's LMS links, with the sent, withheld and failed scores."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from courses.assessment.policy.release import get_embargo
from courses.enrolment.access import course_view
from courses.enrolment.learners import get_active_learners
from courses.enrolment.models import Enrolment, Role
from courses.integrations.lti import schedule
from courses.integrations.lti.messages import SCORE_SCOPE
from courses.integrations.lti.models import Delivery, LineItem, Link, Platform
from courses.integrations.lti.totals import get_unsent_deliveries

MAX_LISTED_COUNT = 50


def _build_delivery_summary(line_item: LineItem) -> dict[str, Any]:
    failed = get_unsent_deliveries(line_item).filter(failures__gt=0)
    return {
        "assignment": line_item.assignment,
        "hold": get_embargo(line_item.assignment, timezone.now()),
        "sent": line_item.deliveries.filter(is_sent=True).exclude(earned=None).count(),
        "waiting": get_unsent_deliveries(line_item).filter(failures=0).count(),
        "failed": failed.count(),
        "failures": list(failed.select_related("member__enrolment").order_by("pk")[:MAX_LISTED_COUNT]),
    }


def _build_link_summary(link: Link) -> dict[str, Any]:
    line_items = link.line_items.select_related("assignment__course").order_by("assignment__due_at", "pk")
    return {
        "link": link,
        "member_count": link.members.filter(has_left=False).count(),
        "takes_marks": SCORE_SCOPE in link.scopes,
        "columns": [_build_delivery_summary(line_item) for line_item in line_items],
    }


@require_safe
@course_view(Role.ASSISTANT)
def list_links(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    unlinked_learners = (
        get_active_learners(enrolment.course).filter(lms_members=None, is_simulated=False).order_by("name")
    )
    context = {
        "enrolment": enrolment,
        "states": [
            _build_link_summary(link) for link in enrolment.course.lms_links.select_related("platform").order_by("pk")
        ],
        "has_platforms": Platform.objects.filter(is_active=True).exists(),
        "unlinked_count": unlinked_learners.count(),
        "unlinked_learners": unlinked_learners[:MAX_LISTED_COUNT],
    }
    return render(request, "courses/lti/links.html", context)


@require_POST
@course_view(Role.INSTRUCTOR)
def change_link(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    link = get_object_or_404(enrolment.course.lms_links, pk=pk)
    if "disconnect" in request.POST:
        link.delete()
        messages.success(request, _("The course is disconnected. Everybody keeps their enrolment and work."))
    elif "resend" in request.POST:
        Delivery.objects.filter(line_item__link=link).update(is_sent=False, failures=0, error="", due_at=timezone.now())
        schedule.enqueue_scores(link.line_items.all())
        messages.success(request, _("The marks will be sent again in a moment."))
    else:
        schedule.enqueue_sync(link)
        messages.success(request, _("The roster will be fetched in a moment."))
    return redirect("courses:lms", enrolment.course.slug)
