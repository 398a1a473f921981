"""Views after a verified launch: account selection, course linking and deep linking."""

from datetime import timedelta
from functools import partial

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.enrolment.models import Enrolment, Role
from courses.integrations.lti import handshake, provisioning, schedule
from courses.integrations.lti.deep_links import set_frame_result, sign_deep_link_response
from courses.integrations.lti.errors import LaunchRejectedError
from courses.integrations.lti.forms import CourseLinkForm, DeepLinkForm
from courses.integrations.lti.launch_views import allow_platform_origins, handle_launch_errors
from courses.integrations.lti.line_items import get_assignments_by_tag, record_line_item
from courses.integrations.lti.messages import VerifiedLaunch
from courses.integrations.lti.models import Link, Member, Platform

# The platform creates a new link's line item only when the instructor saves the activity.
LINE_ITEM_SYNC_DELAY = timedelta(minutes=2)


@handle_launch_errors
def complete_launch(request: HttpRequest, key: str) -> HttpResponse:
    launch = handshake.get_pending_launch(request, key)
    role, link = provisioning.require_launch_role(launch), provisioning.find_link(launch)
    current_user = request.user if isinstance(request.user, User) else None
    if "other" in request.POST:
        return _switch_account(request, launch)
    if link is None:
        if role != Role.INSTRUCTOR:
            raise LaunchRejectedError(_("An instructor must first open this link, to connect the course to Fitmark."))
        return _handle_course_linking(request, launch, current_user)
    context = {"launch": launch, "link": link}
    # A test user launches in the teacher's browser, and must not be connected to the teacher's account.
    is_test_user = launch.person.is_test_user
    is_new = not is_test_user and provisioning.find_account(link.platform, launch.person) is None
    if is_new and not request.POST and (current_user or provisioning.is_existing_account_possible(link, launch)):
        return render(request, "courses/lti/account.html", context)
    try:
        member = provisioning.provision_member(
            link, launch, current_user if "connect" in request.POST and not is_test_user else None
        )
    except provisioning.AccountMismatchError:
        return render(request, "courses/lti/account.html", context | {"is_taken": True})
    return _sign_in_and_redirect(request, launch, link, member)


def _switch_account(request: HttpRequest, launch: VerifiedLaunch) -> HttpResponse:
    auth.logout(request)
    return redirect_to_login(reverse("courses:lti_arrive", args=[_store_launch(request, launch)]))


def _store_launch(request: HttpRequest, launch: VerifiedLaunch) -> str:
    """Stores the launch again, because changing accounts flushes the session."""
    return handshake.store_pending_launch(request, launch.model_dump_json(by_alias=True))


def _sign_in(request: HttpRequest, user: User) -> None:
    if request.user != user:
        auth.login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])


def _handle_course_linking(request: HttpRequest, launch: VerifiedLaunch, user: User | None) -> HttpResponse:
    platform = Platform.objects.get(pk=launch.platform_id)
    existing_user = provisioning.find_account(platform, launch.person)
    if user is None and existing_user and existing_user.is_active:
        user = existing_user
        _sign_in(request, user)
    form = CourseLinkForm(user, request.POST or None) if user else None
    if user and form and form.is_valid():
        link = provisioning.link_course(launch, user, form.cleaned_data["course"])
        messages.success(request, _("%(title)s is connected to this course.") % {"title": link.title})
        return redirect(request.path)
    has_taught_courses = user and provisioning.get_taught_courses(user).exists()
    context = {"launch": launch, "platform": platform, "form": form if has_taught_courses else None}
    return render(request, "courses/lti/link_course.html", context)


def _sign_in_and_redirect(request: HttpRequest, launch: VerifiedLaunch, link: Link, member: Member) -> HttpResponse:
    enrolment, claims = member.enrolment, launch.claims
    if not enrolment.is_active or enrolment.user is None:
        raise LaunchRejectedError(_("Your enrolment in this course was deactivated. Ask the instructor to restore it."))
    _sign_in(request, enrolment.user)
    if claims.is_deep_linking:
        return redirect("courses:lti_choose", _store_launch(request, launch))
    handshake.clear_pending_launch(request)
    set_frame_result(launch.frame, {})
    if enrolment.is_staff and member.launch_role == Role.LEARNER:
        messages.info(request, _("Your LMS sent you as a learner, but you keep your staff role in Fitmark."))
    response = _redirect_to_target(request, launch, link, enrolment)
    handshake.record_frame_target(request, launch.frame, response["Location"])
    return response


def _redirect_to_target(request: HttpRequest, launch: VerifiedLaunch, link: Link, enrolment: Enrolment) -> HttpResponse:
    claims = launch.claims
    assignment = get_assignments_by_tag(link).get(claims.assignment_tag)
    if assignment is None:
        if claims.assignment_tag:
            messages.warning(request, _("The link in your LMS is to an assignment that this course does not have."))
        return redirect("courses:course", link.course.slug)
    if claims.gradebook and claims.gradebook.lineitem:
        record_line_item(link, assignment, claims.gradebook.lineitem, is_from_launch=True)
    schedule.enqueue_scores(link.line_items.filter(assignment=assignment))
    if not (assignment.is_published or enrolment.is_staff):
        messages.warning(request, _("The instructor has not published this assignment yet."))
        return redirect("courses:course", link.course.slug)
    return redirect("courses:assignment", link.course.slug, assignment.pk)


@handle_launch_errors
def select_deep_links(request: HttpRequest, key: str) -> HttpResponseBase:
    launch = handshake.get_pending_launch(request, key)
    link, deep_linking = provisioning.find_link(launch), launch.claims.deep_linking
    user = request.user if isinstance(request.user, User) else None
    is_instructor = user and link and link.course in provisioning.get_taught_courses(user)
    if not (link and deep_linking and is_instructor and provisioning.require_launch_role(launch) == Role.INSTRUCTOR):
        raise LaunchRejectedError(_("Only an instructor of the course can add links to it."))
    if "ltiResourceLink" not in deep_linking.accept_types:
        raise LaunchRejectedError(_("This part of your LMS does not accept links to a tool."))
    form = DeepLinkForm(link.course, deep_linking.accept_multiple, request.POST if request.method == "POST" else None)
    is_cancelled = "cancel" in request.POST
    if not (is_cancelled or form.is_valid()):
        return render(request, "courses/lti/choose.html", {"link": link, "form": form})
    token = sign_deep_link_response(
        link,
        deep_linking,
        launch.claims.product_family,
        handshake.build_site_url(request, "lti_launch"),
        [] if is_cancelled else form.selected_targets,
    )
    result = {"address": deep_linking.deep_link_return_url, "token": token}
    handshake.clear_pending_launch(request)
    set_frame_result(launch.frame, result)
    schedule.enqueue_sync(link, within=LINE_ITEM_SYNC_DELAY)
    render_page = partial(
        render, template_name="courses/lti/returning.html", context={"answer": result, "is_framed": bool(launch.frame)}
    )
    return allow_platform_origins(render_page, "form-action")(request)
