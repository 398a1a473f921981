"""Enrols the members of a platform's course, from a launch or from its roster.

Call these with the roster locked, or a launch and a sync could each create an enrolment for the same user.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from django.db.models import Q, Value
from django.db.models.functions import Upper
from django.db.models.lookups import In

from courses.enrolment.models import Enrolment, Role
from courses.integrations.lti import schedule
from courses.integrations.lti.messages import LmsUser, VerifiedLaunch
from courses.integrations.lti.models import Identity, Link, Member
from courses.integrations.lti.roles import get_unlisted_role, record_launch_role, record_roster_role
from courses.integrations.roster.services import get_active_instructors
from courses.integrations.roster.student_ids import normalize_student_id


def find_member(link: Link, lms_user: LmsUser) -> Member | None:
    return link.members.select_related("enrolment__user").filter(subject=lms_user.user_id).first()


class MatchFilters(NamedTuple):
    """Filters that match enrolments to LMS users by platform-supplied identifiers, never by name."""

    subject: Q
    student_id: Q
    email: Q
    account: Q


def _build_match_filters(issuer: str, lms_users: Sequence[LmsUser]) -> MatchFilters:
    subjects = [lms_user.user_id for lms_user in lms_users]
    return MatchFilters(
        subject=Q(
            pk__in=Member.objects.filter(link__platform__issuer=issuer, subject__in=subjects).values("enrolment")
        ),
        student_id=Q(student_id__in=[lms_user.student_id for lms_user in lms_users if lms_user.student_id]),
        email=Q(In(Upper("email"), [Upper(Value(lms_user.email)) for lms_user in lms_users if lms_user.email])),
        account=Q(user__in=Identity.objects.filter(issuer=issuer, subject__in=subjects).values("user")),
    )


def find_candidate_ids(link: Link, lms_users: Sequence[LmsUser]) -> list[int]:
    """The ID of every enrolment that `find_enrolment` could return for `lms_users`, in one query."""
    any_match = reduce(or_, _build_match_filters(link.platform.issuer, lms_users))
    return list(Enrolment.objects.filter(any_match, course=link.course_id).values_list("pk", flat=True))


def find_enrolment(
    link: Link, lms_user: LmsUser, role: Role, candidate_ids: Sequence[int] | None = None
) -> Enrolment | None:
    if member := find_member(link, lms_user):
        return member.enrolment
    if lms_user.is_test_user:
        return None
    issuer = link.platform.issuer
    filters = _build_match_filters(issuer, [lms_user])
    unlinked = Enrolment.objects.filter(course=link.course_id, is_simulated=False).exclude(lms_members__link=link)
    if candidate_ids is not None:
        unlinked = unlinked.filter(pk__in=candidate_ids)
    if subject_match := unlinked.filter(filters.subject).first():
        return subject_match
    # Only staff set `student_id` and `email`. An enrolment with a higher role than `role` never matches.
    imported = unlinked.filter(role__lte=role).exclude(lms_members__link__platform__issuer=issuer)
    imported = imported.exclude(
        user__in=Identity.objects.filter(issuer=issuer).exclude(subject=lms_user.user_id).values("user")
    )
    matches = list(imported.filter(filters.student_id)[:2])
    if not matches:
        email_matches = imported.filter(filters.email)
        matches = list((email_matches.filter(student_id="") if lms_user.student_id else email_matches)[:2])
    return matches[0] if len(matches) == 1 else unlinked.filter(filters.account).first()


def enrol_from_launch(link: Link, launch: VerifiedLaunch, launch_role: Role, enrolment: Enrolment) -> Member:
    member = _get_or_build_member(link, launch.person)
    is_role_new = member.launch_role != launch_role
    role = record_launch_role(member, launch, launch_role)
    if is_role_new and launch_role != member.roster_role and max(role, launch_role) > Role.LEARNER:
        # Only a current roster distinguishes a promotion or demotion from the cases in `lti.roles`.
        schedule.enqueue_sync(link)
    # A launch cannot confirm a demotion if there is a roster to do so.
    _save_member(member, launch.person, role, enrolment, keeps_manual_role=member.roster_role is not None)
    return member


def enrol_from_roster(link: Link, lms_user: LmsUser, roster_role: Role, enrolment: Enrolment | None) -> None:
    member = _get_or_build_member(link, lms_user)
    role = record_roster_role(member, roster_role)
    enrolment = enrolment or Enrolment(
        course_id=link.course_id, role=role, name=lms_user.email or lms_user.user_id[:200]
    )
    _save_member(member, lms_user, role, enrolment)


def _get_or_build_member(link: Link, lms_user: LmsUser) -> Member:
    return find_member(link, lms_user) or Member(link=link, subject=lms_user.user_id, role=Role.LEARNER)


def _save_member(
    member: Member, lms_user: LmsUser, role: Role, enrolment: Enrolment, keeps_manual_role: bool = False
) -> None:
    """Assigns `enrolment` to `member`, and updates both from `lms_user` and `role`."""
    if member.pk is None or member.has_left or member.role != role:
        if records := list(enrolment.lms_members.all()) if enrolment.pk else []:
            # The user may have moved between linked courses, such as sections.
            enrolment.is_active |= member.has_left or all(record.has_left for record in records)
            _apply_role_change(enrolment, records, member, role, keeps_manual_role)
        else:
            enrolment.role = max(enrolment.role, role)
    enrolment.name = lms_user.full_name or enrolment.name
    enrolment.email = enrolment.email or lms_user.email
    enrolment.student_id = normalize_student_id(enrolment.student_id) or lms_user.student_id
    enrolment.save()
    member.enrolment, member.role, member.has_left = enrolment, role, False
    member.save()


def is_up_to_date(member: Member, lms_user: LmsUser) -> bool:
    enrolment = member.enrolment
    is_incomplete = (lms_user.email and not enrolment.email) or (lms_user.student_id and not enrolment.student_id)
    is_role_current = member.roster_role == lms_user.role and not member.has_left
    return is_role_current and lms_user.full_name in ("", enrolment.name) and not is_incomplete


def update_unlisted_member(member: Member) -> None:
    """Deactivates a departed member's enrolment. Submissions and scores are retained for their return."""
    enrolment, role = member.enrolment, get_unlisted_role(member)
    records = list(enrolment.lms_members.all())
    if role or any(record != member and not record.has_left for record in records):
        _apply_role_change(enrolment, records, member, role)
    elif not _is_last_instructor(enrolment):
        enrolment.is_active = False
    enrolment.save(update_fields=["role", "is_active"])
    if role:
        member.role = role
    else:
        member.has_left, member.launch_role, member.roster_role = True, None, None
    member.save()


def _apply_role_change(
    enrolment: Enrolment,
    records: Sequence[Member],
    changed_member: Member,
    role: Role | None,
    keeps_manual_role: bool = False,
) -> None:
    """The highest role in any linked course applies. Only changes to it propagate, so manual roles persist."""
    roles_by_link = {record.link_id: record.role for record in records if not record.has_left}
    old_role = max(roles_by_link.values(), default=None)
    new_role = max(filter(None, (roles_by_link | {changed_member.link_id: role}).values()))
    if new_role == old_role or _is_last_instructor(enrolment):
        return
    if old_role is None:
        enrolment.role = new_role
    elif new_role > old_role:
        enrolment.role = max(enrolment.role, new_role)
    elif enrolment.role == old_role or not keeps_manual_role:
        enrolment.role = min(enrolment.role, new_role)


def _is_last_instructor(enrolment: Enrolment) -> bool:
    return enrolment.is_instructor and not get_active_instructors(enrolment.course).exclude(pk=enrolment.pk).exists()
