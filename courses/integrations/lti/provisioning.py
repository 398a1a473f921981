"""Provisions an account and an enrolment from a verified launch. Accounts match by issuer and subject only."""

from allauth.account.adapter import get_adapter
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.content.models import Course
from courses.enrolment.locks import lock_roster
from courses.enrolment.models import Enrolment, Role
from courses.integrations.lti import schedule
from courses.integrations.lti.enrolments import enrol_from_launch, find_enrolment
from courses.integrations.lti.errors import LaunchRejectedError
from courses.integrations.lti.messages import LmsUser, VerifiedLaunch
from courses.integrations.lti.models import Identity, Link, Member, Platform
from courses.integrations.lti.roles import get_launch_role
from courses.integrations.roster.matching import merge_enrolments


class AccountMismatchError(Exception):
    """The LMS user's enrolment belongs to an account that they have not authenticated as."""


def require_launch_role(launch: VerifiedLaunch) -> Role:
    if (role := get_launch_role(launch)) is None:
        raise LaunchRejectedError(_("Your LMS does not list you as a learner or teacher of this course."))
    return role


def find_link(launch: VerifiedLaunch) -> Link | None:
    return Link.objects.select_related("course", "platform").filter(**_get_context_lookup(launch)).first()


def _get_context_lookup(launch: VerifiedLaunch) -> dict[str, object]:
    claims = launch.claims
    return {"platform_id": launch.platform_id, "deployment_id": claims.deployment_id, "context_id": claims.context.id}


def find_account(platform: Platform, lms_user: LmsUser) -> User | None:
    return User.objects.filter(lms_identities__issuer=platform.issuer, lms_identities__subject=lms_user.user_id).first()


def is_existing_account_possible(link: Link, launch: VerifiedLaunch) -> bool:
    """Whether an unknown LMS user could already be enrolled, and so must be asked to choose an account."""
    enrolments = link.course.enrolments.filter(is_active=True, is_simulated=False, user__isnull=False)
    return (
        enrolments.filter(role=require_launch_role(launch)).exclude(lms_members__link__platform=link.platform).exists()
    )


def get_taught_courses(user: User) -> QuerySet[Course]:
    enrolments = user.enrolments.filter(role=Role.INSTRUCTOR, is_active=True)
    return Course.objects.filter(enrolments__in=enrolments).order_by("title", "pk")


def link_course(launch: VerifiedLaunch, user: User, course: Course) -> Link:
    """The caller has checked that `user` is an instructor both in the LMS and in `course`."""
    defaults = {"course": course, "title": launch.claims.course_title}
    with lock_roster(course):
        link, is_new = Link.objects.get_or_create(**_get_context_lookup(launch), defaults=defaults)
        if is_new:
            enrol_from_launch(link, launch, Role.INSTRUCTOR, course.enrolments.get(user=user))
            provision_member(link, launch, user)
            schedule.enqueue_sync(link)
    return link


def provision_member(link: Link, launch: VerifiedLaunch, selected_user: User | None = None) -> Member:
    """`selected_user` is the signed-in account that the LMS user has asked to connect."""
    lms_user, role = launch.person, require_launch_role(launch)
    with lock_roster(link.course):
        user = find_account(link.platform, lms_user)
        if user and not user.is_active:
            raise LaunchRejectedError(_("Your account on this site has been closed."))
        if selected_user:
            _connect_identity(link.platform, lms_user, user, selected_user)
            user = selected_user
        enrolment = find_enrolment(link, lms_user, role)
        if enrolment and enrolment.user and enrolment.user != user:
            raise AccountMismatchError
        user = user or _create_account(link.platform, lms_user)
        user_enrolment = user.enrolments.filter(course=link.course).first()
        if user_enrolment and link.members.filter(enrolment=user_enrolment).exclude(subject=lms_user.user_id).exists():
            raise LaunchRejectedError(
                _("This account already belongs to somebody else in your LMS. Sign out, and try again.")
            )
        if user_enrolment and enrolment and user_enrolment != enrolment:
            _merge_duplicate_enrolment(enrolment, user_enrolment)
        enrolment = user_enrolment or enrolment or Enrolment(course=link.course, name=str(user))
        enrolment.user = user
        # Labels a preview account in the gradebook, and keeps it out of roster matching.
        enrolment.is_simulated |= lms_user.is_test_user
        member = enrol_from_launch(link, launch, role, enrolment)
        _record_service_urls(link, launch)
    return member


def _create_account(platform: Platform, lms_user: LmsUser) -> User:
    username = get_adapter().generate_unique_username([lms_user.full_name.replace(" ", "."), "learner"])
    user = User.objects.create_user(username, name=lms_user.full_name)
    Identity.objects.create(issuer=platform.issuer, subject=lms_user.user_id, user=user)
    return user


def _connect_identity(platform: Platform, lms_user: LmsUser, previous_user: User | None, user: User) -> None:
    """Enrolments that the platform created for `previous_user` are transferred to `user`."""
    if previous_user and previous_user != user:
        lms_enrolments = previous_user.enrolments.filter(
            lms_members__link__platform__issuer=platform.issuer, lms_members__subject=lms_user.user_id
        )
        lms_enrolments.exclude(course__in=user.enrolments.values("course")).update(user=user)
    Identity.objects.update_or_create(issuer=platform.issuer, subject=lms_user.user_id, defaults={"user": user})


def _merge_duplicate_enrolment(duplicate: Enrolment, user_enrolment: Enrolment) -> None:
    """A roster sync created `duplicate` for a user who was already enrolled."""
    try:
        merge_enrolments(duplicate, user_enrolment, user_enrolment.user)
    except ValidationError as error:
        message = _("You have two enrolments in this course, which your instructor must resolve. %(reason)s")
        raise LaunchRejectedError(message % {"reason": error.messages[0]}) from error


def _record_service_urls(link: Link, launch: VerifiedLaunch) -> None:
    """A launch may omit a service that the course still has, so only the URLs present are replaced."""
    claims, previous_urls = launch.claims, (link.members_url, link.line_items_url)
    link.title, link.launched_at = claims.course_title, timezone.now()
    if claims.roster:
        link.members_url = claims.roster.context_memberships_url
    if claims.gradebook:
        link.scopes = sorted({*link.scopes, *claims.gradebook.scope})
        link.line_items_url = claims.gradebook.lineitems or link.line_items_url
    link.save(update_fields=["title", "launched_at", "members_url", "line_items_url", "scopes"])
    if previous_urls == (link.members_url, link.line_items_url):
        schedule.enqueue_sync(link, within=schedule.SYNC_INTERVAL)
    else:
        schedule.enqueue_sync(link)
