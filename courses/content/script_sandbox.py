"""A sandbox for the scripts of a course, where the caller has not given the build one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings

from courses.content.source import CourseSource
from grading.sources.scripts.runner import get_runner, use_sandbox
lazy from grading.sandbox import Sandbox


@contextmanager
def ensure_sandbox(source: CourseSource) -> Iterator[None]:
    with ExitStack() as stack:
        if get_runner() is None and any(lesson.spec.scripts for lesson in source.lessons):
            stack.enter_context(use_sandbox(stack.enter_context(Sandbox(hidden_paths=[settings.HOME]))))
        yield
