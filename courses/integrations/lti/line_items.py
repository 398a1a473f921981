"""Maps a platform's line items (gradebook columns) to assignments."""

from urllib.parse import urlsplit

from courses.assessment.assignments.models import Assignment
from courses.enrolment.locks import lock_roster
from courses.integrations.lti.messages import build_assignment_tag
from courses.integrations.lti.models import LineItem, Link


def get_assignments_by_tag(link: Link) -> dict[str, Assignment]:
    return {
        build_assignment_tag(assignment.pk): assignment
        for assignment in Assignment.objects.filter(course=link.course_id)
    }


def get_line_item_key(url: str) -> tuple[str, str]:
    """Ignores the host, because a platform may use one host name in a launch and another in a listing."""
    parts = urlsplit(url)
    return parts.path, parts.query


def record_line_item(link: Link, assignment: Assignment, url: str, is_from_launch: bool) -> None:
    """A launch takes precedence, because an instructor can retarget a link and keep its line item."""
    with lock_roster(link.course):
        existing = next(
            (
                line_item
                for line_item in link.line_items.all()
                if get_line_item_key(line_item.url) == get_line_item_key(url)
            ),
            None,
        )
        if existing is None:
            LineItem.objects.create(link=link, assignment=assignment, url=url)
        elif is_from_launch and (existing.assignment_id, existing.url) != (assignment.pk, url):
            # Deliveries are retained, so that the previous assignment's scores are replaced or cleared.
            link.line_items.filter(pk=existing.pk).update(assignment=assignment, url=url)
