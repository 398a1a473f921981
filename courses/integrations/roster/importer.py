"""Imports the valid rows of a class list into a roster, atomically."""

from courses.content.models import Course
from courses.enrolment.locks import lock_roster
from courses.enrolment.models import Enrolment
from courses.integrations.roster.import_plan import RosterPlan, plan_import
from courses.integrations.roster.parser import ClassList
from courses.integrations.roster.services import record_listings


class RosterChangedError(Exception):
    """The roster changed after the preview, so the import plan differs."""


def import_class_list(
    course: Course, class_list: ClassList, *, previewed_digest: str | None = None, deactivate_absent: bool = False
) -> RosterPlan:
    with lock_roster(course):
        plan = plan_import(course, class_list)
        if previewed_digest is not None and previewed_digest != plan.digest:
            raise RosterChangedError
        Enrolment.objects.bulk_create(plan.added)
        for update in plan.updated:
            for name, value in update.values.items():
                setattr(update.enrolment, name, value)
            update.enrolment.save(update_fields=list(update.values))
        record_listings([*plan.added, *(update.enrolment for update in plan.updated)])
        # A learner with an invalid row would be treated as absent.
        if deactivate_absent and not plan.bad_rows:
            course.enrolments.filter(pk__in=[enrolment.pk for enrolment in plan.absent]).update(is_active=False)
    return plan
