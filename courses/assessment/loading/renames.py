"""Moves lessons and exercises to the ids that `renamed` in course.yaml gives them, with all that refers to them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import takewhile

from courses.assessment.assignments.models import Allotment
from courses.content.models import Course
from courses.content.renames import iter_later_slugs, read_current_renames
from courses.content.source import CourseSource


@dataclass(frozen=True)
class Renames:
    """New slugs by stored slug."""

    lessons: dict[str, str] = field(default_factory=dict)
    exercises: dict[str, str] = field(default_factory=dict)

    def get_new_slug(self, slug: str) -> str:
        return self.exercises.get(slug) or self.lessons.get(slug) or slug

    def get_stored_slug(self, new_slug: str) -> str:
        return next((old for old, new in self.exercises.items() if new == new_slug), new_slug)

    def save(self, course: Course) -> None:
        """Must be called before the lessons and exercises are written."""
        for old_slug, new_slug in self.lessons.items():
            course.lessons.filter(slug=old_slug).update(slug=new_slug)
        for old_slug, new_slug in self.exercises.items():
            course.exercises.filter(slug=old_slug).update(slug=new_slug)
            course.exercises.filter(variant_group=old_slug).update(variant_group=new_slug)
            Allotment.objects.filter(enrolment__course=course, variant_group=old_slug).update(variant_group=new_slug)


def plan_renames(course: Course, source: CourseSource) -> Renames:
    lesson_slugs = list(course.lessons.order_by("is_retired", "pk").values_list("slug", flat=True))
    exercise_slugs = list(course.exercises.order_by("is_retired", "pk").values_list("slug", flat=True))
    # Loading files from before a rename reverts it.
    source_slugs = {*source.exercises, *(lesson.id for lesson in source.lessons)}
    reverted = {
        new: old
        for old, new in read_current_renames(course).items()
        if old not in source.spec.renamed and new not in source_slugs
    }
    renamed = reverted | source.spec.renamed
    lessons = _match_slugs(lesson_slugs, source_slugs, renamed)
    exercises = _match_slugs(exercise_slugs, source_slugs, renamed)
    used_slugs = {*exercise_slugs, *exercises.values()}
    for slug in exercise_slugs:
        # A retired exercise follows its lesson too, so that it can be restored there.
        lesson, _, exercise_id = slug.partition("/")
        if lesson in lessons and slug not in exercises and f"{lessons[lesson]}/{exercise_id}" not in used_slugs:
            exercises[slug] = f"{lessons[lesson]}/{exercise_id}"
    return Renames(lessons, exercises)


def _match_slugs(stored_slugs: list[str], source_slugs: Collection[str], renamed: Mapping[str, str]) -> dict[str, str]:
    matches: dict[str, str] = {}
    used_slugs = set(stored_slugs)
    for slug in stored_slugs:
        # A stored successor means that the rename has been applied, and that `slug` now names another item.
        successors = takewhile(lambda successor: successor not in used_slugs, iter_later_slugs(slug, renamed))
        if new_slug := next((successor for successor in successors if successor in source_slugs), None):
            matches[slug] = new_slug
            used_slugs.add(new_slug)
    return matches
