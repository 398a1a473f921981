"""Creates a course from a load plan."""

import itertools

from django.utils.text import slugify

from courses.assessment.loading.loader import LoadPlan, apply_plan
from courses.authoring.assignments.copying import copy_assignments
from courses.authoring.editing.models import Origin, Revision
from courses.content.models import Course
from courses.enrolment.learners import fold_text
from courses.enrolment.models import Role


def create_course(revision: Revision, plan: LoadPlan) -> Course:
    """The course gets a new secret and join code, and its author is its only member."""
    options, author = revision.options, revision.author
    course = apply_plan(plan, _find_unused_slug(slugify(fold_text(options["title"])) or plan.source.id), author)
    course.title, course.time_zone = options["title"], options["time_zone"]
    # A course made private in its settings still has `public: true` in the zip that is downloaded from it.
    course.is_public = False
    course.save(update_fields=["title", "time_zone", "is_public"])
    course.enrolments.create(user=author, role=Role.INSTRUCTOR, name=str(author))
    if revision.origin == Origin.COPY:
        copy_assignments(Course.objects.get(pk=options["source"]), course, options["weeks_later"])
    return course


def _find_unused_slug(preferred_slug: str) -> str:
    stem = preferred_slug[:40].rstrip("-")
    used_slugs = set(Course.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    return next(slug for slug in itertools.chain([stem], numbered) if slug not in used_slugs)
