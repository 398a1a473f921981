"""Copies assignments to a new course with the same content."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from courses.assessment.assignments.models import Item
from courses.content.models import Course, new_join_code


def copy_assignments(source: Course, course: Course, weeks_later: int | None) -> None:
    """Dates keep their weekday and local time. They are cleared if `weeks_later` is None."""

    def shift_time(timestamp: datetime | None) -> datetime | None:
        if timestamp is None or weeks_later is None:
            return None
        local_time = timestamp.astimezone(ZoneInfo(source.time_zone)) + timedelta(weeks=weeks_later)
        return local_time.replace(tzinfo=ZoneInfo(course.time_zone)).astimezone(UTC)

    exercise_ids = dict(course.exercises.values_list("slug", "pk"))
    dropped_slugs = list(source.exercises.filter(is_dropped=True).values_list("slug", flat=True))
    course.exercises.filter(slug__in=dropped_slugs).update(is_dropped=True)
    for assignment in source.assignments.order_by("pk"):
        copyable_items = assignment.items.filter(exercise__slug__in=exercise_ids)
        items = list(copyable_items.values_list("exercise__slug", "points", "is_dropped", "pool"))
        if not items:
            continue
        assignment.pk, assignment.course = None, course
        assignment.opens_at, assignment.due_at = shift_time(assignment.opens_at), shift_time(assignment.due_at)
        # Without `opens_at`, a published exam would be open from the first day.
        assignment.is_published &= assignment.opens_at is not None
        # Last term's learners know the code.
        assignment.start_code, assignment.withheld_until = assignment.start_code and new_join_code(), None
        pool_sizes = Counter(pool for *_, pool in items if pool)
        assignment.draw_counts = {pool: min(size, assignment.draw_counts[pool]) for pool, size in pool_sizes.items()}
        assignment.save()
        Item.objects.bulk_create(
            Item(
                assignment=assignment,
                exercise_id=exercise_ids[slug],
                position=position,
                points=points,
                is_dropped=is_dropped,
                pool=pool,
            )
            for position, (slug, points, is_dropped, pool) in enumerate(items)
        )
