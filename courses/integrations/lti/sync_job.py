"""The job that reads a linked course's roster and gradebook columns."""

import logging
from datetime import datetime, timedelta
from itertools import batched

from django.utils import timezone
from pydantic import TypeAdapter

from courses.enrolment.locks import lock_roster
from courses.integrations.lti import schedule
from courses.integrations.lti.enrolments import (
    enrol_from_roster,
    find_candidate_ids,
    find_enrolment,
    is_up_to_date,
    update_unlisted_member,
)
from courses.integrations.lti.line_items import get_assignments_by_tag, get_line_item_key, record_line_item
from courses.integrations.lti.messages import (
    LINE_ITEM_READ_SCOPE,
    LINE_ITEM_SCOPE,
    MEMBERS_SCOPE,
    ListedLineItem,
    LmsUser,
    MembersPage,
)
from courses.integrations.lti.models import Link
from courses.integrations.lti.service_client import ServiceClient, ServiceError, Session, convert_request_errors
from courses.jobs.models import Job

logger = logging.getLogger(__name__)

# Periodic syncs stop after this long without a launch. The next launch resumes them.
INACTIVITY_TIMEOUT = timedelta(days=30)
ENROLMENT_BATCH_SIZE = 20


def sync_link(job: Job, sandbox: object) -> None:
    link = Link.objects.select_related("platform").filter(pk=job.payload, platform__is_active=True).first()
    if link is None:
        return
    errors = []
    with Session() as session:
        client = ServiceClient(link.platform, session)
        for step in (sync_roster, sync_line_items):
            try:
                step(link, client)
            except ServiceError as error:
                logger.warning("Sync with %s failed: %s", link.platform, error)
                errors.append(str(error))
    failure_count = link.sync_failures + 1 if errors else 0
    synced_at: datetime | None = link.synced_at if errors else timezone.now()
    Link.objects.filter(pk=link.pk).update(
        sync_error="\n".join(errors), sync_failures=failure_count, synced_at=synced_at
    )
    schedule.enqueue_scores(link.line_items.all())
    if timezone.now() - link.launched_at < INACTIVITY_TIMEOUT:
        schedule.enqueue_sync(
            link, within=schedule.compute_backoff(failure_count) if errors else schedule.SYNC_INTERVAL
        )


def sync_roster(link: Link, client: ServiceClient) -> None:
    if not link.members_url:
        return
    # Read before the fetch, so that a user who launches meanwhile is not treated as departed.
    members = {member.subject: member for member in link.members.select_related("enrolment")}
    lms_users = _fetch_roster(link, client)
    changed = [
        lms_user
        for subject, lms_user in lms_users.items()
        if not (subject in members and is_up_to_date(members[subject], lms_user))
    ]
    # Users with a student ID first, so that an e-mail match cannot claim one of their enrolments.
    changed.sort(key=lambda lms_user: not lms_user.student_id)
    for batch in batched(changed, ENROLMENT_BATCH_SIZE, strict=False):
        with lock_roster(link.course):
            candidate_ids = find_candidate_ids(link, batch)
            for lms_user in batch:
                if role := lms_user.role:
                    enrol_from_roster(
                        link,
                        lms_user,
                        role,
                        find_enrolment(link, lms_user, role, candidate_ids) if candidate_ids else None,
                    )
    departed_ids = [
        member.pk for subject, member in members.items() if subject not in lms_users and not member.has_left
    ]
    for member_id in departed_ids:
        with lock_roster(link.course):
            for member in link.members.filter(pk=member_id):
                update_unlisted_member(member)


def _fetch_roster(link: Link, client: ServiceClient) -> dict[str, LmsUser]:
    """Fails if any page fails, because a partial roster would deactivate the missing users' enrolments."""
    lms_users = {}
    for body in client.fetch_pages(
        link.members_url, MEMBERS_SCOPE, "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
    ):
        with convert_request_errors(link.members_url):
            page = MembersPage.model_validate(body)
        if page.context and page.context.id != link.context_id:
            raise ServiceError(f"{link.members_url} lists the members of another course")
        lms_users.update(
            {lms_user.user_id: lms_user for lms_user in page.members if lms_user.role and not lms_user.is_test_user}
        )
    if not lms_users:
        raise ServiceError(f"{link.members_url} lists nobody, so no enrolment was changed")
    return lms_users


def sync_line_items(link: Link, client: ServiceClient) -> None:
    """Records the line items of links that were never launched, and deletes those that the platform removed."""
    scope = next((scope for scope in (LINE_ITEM_READ_SCOPE, LINE_ITEM_SCOPE) if scope in link.scopes), None)
    if not (link.line_items_url and scope):
        return
    entries: list[ListedLineItem] = []
    for body in client.fetch_pages(link.line_items_url, scope, "application/vnd.ims.lis.v2.lineitemcontainer+json"):
        with convert_request_errors(link.line_items_url):
            entries += TypeAdapter(list[ListedLineItem]).validate_python(body)
    assignments = get_assignments_by_tag(link)
    for entry in entries:
        if entry.resource_id in assignments:
            record_line_item(link, assignments[entry.resource_id], entry.id, is_from_launch=False)
    keys = {get_line_item_key(entry.id) for entry in entries}
    # A platform need not list every line item, so one is deleted only if posting a score also returned 404.
    for line_item in link.line_items.filter(deliveries__error__contains=" answered 404").distinct():
        if get_line_item_key(line_item.url) not in keys:
            line_item.delete()
