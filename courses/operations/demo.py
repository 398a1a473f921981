"""The courses and accounts of the demo site."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from courses.accounts.models import User
from courses.content.files import CourseFiles, read_directory
from courses.content.models import Course
from courses.enrolment.models import Enrolment, Role
from courses.jobs.models import UNFINISHED_STATES, Job, Priority
from courses.jobs.queue import enqueue_job, lock_job
from courses.operations.passwords import reset_password
from courses.operations.simulation.jobs import START_DELAY
from fixtures import BUNDLED_COURSE, STARTER_COURSES
from grading.sources.scripts.runner import use_sandbox
lazy from courses.assessment.loading.loader import apply_plan, load_course, plan_load
lazy from grading.sandbox import Sandbox

SLUG = "glm"
BACKGROUND_SLUG = "intro"
LOAD_JOB = "load_demo_course"
ROLES_BY_USERNAME = {"instructor": Role.INSTRUCTOR, "learner": Role.LEARNER}


def get_or_load_demo_course(progress: Callable[[int, int], object] | None = None) -> Course:
    """The GLM course, reloaded after an upgrade unless it has been edited on this site."""
    files = read_directory(BUNDLED_COURSE)
    course = Course.objects.filter(slug=SLUG).first()
    if course and _is_current_or_edited(course, files):
        return course

    return load_course(files, course=course, slug=SLUG, progress=progress)


def enqueue_background_load() -> None:
    """Leaves the introductory course to a job, so that it does not delay the first page."""
    course = Course.objects.filter(slug=BACKGROUND_SLUG).first()
    if course and _is_current_or_edited(course, read_directory(STARTER_COURSES[BACKGROUND_SLUG])):
        return
    with transaction.atomic():
        if not Job.objects.filter(kind=LOAD_JOB, state__in=UNFINISHED_STATES).exists():
            enqueue_job(LOAD_JOB, priority=Priority.BACKGROUND, not_before=timezone.now() + START_DELAY)


def load_background_course(job: Job, sandbox: Sandbox | None) -> None:
    files = read_directory(STARTER_COURSES[BACKGROUND_SLUG])
    course = Course.objects.filter(slug=BACKGROUND_SLUG).first()
    if course and _is_current_or_edited(course, files):
        return
    with use_sandbox(sandbox):
        plan = plan_load(files, course)
    with lock_job(job):
        course = apply_plan(plan, BACKGROUND_SLUG)
        for user in User.objects.filter(username__in=ROLES_BY_USERNAME):
            _enrol_demo_account(course, user)


def reset_demo_account(course: Course, username: str) -> str:
    """Return the new password of the account `username`, which is a key of ROLES_BY_USERNAME."""
    is_instructor = ROLES_BY_USERNAME[username] == Role.INSTRUCTOR
    defaults = {"name": f"Demo {username}", "can_create_courses": is_instructor, "is_superuser": is_instructor}
    user, _ = User.objects.get_or_create(username=username, defaults=defaults)
    _enrol_demo_account(course, user)
    return reset_password(user)


def _enrol_demo_account(course: Course, user: User) -> None:
    role = ROLES_BY_USERNAME[user.username]
    Enrolment.objects.update_or_create(
        course=course,
        user=user,
        defaults={"role": role, "is_active": True},
        create_defaults={"role": role, "name": user.name},
    )


def _is_current_or_edited(course: Course, files: CourseFiles) -> bool:
    return course.versions.filter(Q(number=course.version, digest=files.digest) | ~Q(author=None)).exists()
