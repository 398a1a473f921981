"""The computations behind the editor's pages. They fit models, so no web process runs them."""

from typing import Any

from django.utils import translation

from courses.authoring.builder import columns, lesson_previews, previews, sources
from courses.authoring.builder.inputs import TaskInput
from courses.content.issues import CourseValidationError
from grading.sandbox import Sandbox
from grading.sources.scripts.runner import use_sandbox

TASKS = {
    "preview": previews.render_preview,
    "grade": previews.grade_trial_answer,
    "grade_solutions": previews.grade_solutions,
    "run": previews.run_trial_code,
    "output": sources.render_output,
    "names": sources.list_names,
    "library": sources.describe_library,
    "data_file": columns.describe_data_file,
    "lesson": lesson_previews.render_lesson_preview,
    "course": lesson_previews.check_course,
}


def run_task(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    """Returns JSON. Without a `sandbox`, a script is an error."""
    with translation.override(task_input.language), use_sandbox(sandbox):
        try:
            return TASKS[task_input.task](task_input, sandbox)
        except CourseValidationError as error:
            return {"errors": task_input.locate_issues(error.errors)}
