"""The page of a data file: its columns, and the levels of its factors."""

from pathlib import PurePosixPath
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from courses.authoring.builder.excerpts import select_files
from courses.authoring.builder.inputs import TaskInput
from courses.authoring.builder.level_prompts import update_level_prompts
from courses.authoring.builder.process import PREVIEW_PROCESS, PreviewUnavailableError
from courses.authoring.editing import directives
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.authoring.editing.listing import list_lesson_ids
from courses.authoring.editing.structure import add_lesson
from courses.authoring.editing.uploads import list_data_paths
from courses.content.files import COURSE_FILE
from courses.content.issues import CourseValidationError
from courses.content.outline import MAX_TITLE_LENGTH
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from grading.core.languages import get_language


@course_view(Role.INSTRUCTOR)
def edit_data_file(request: HttpRequest, enrolment: Enrolment, path: str) -> HttpResponse:
    draft, file = Draft(enrolment), PurePosixPath(path)
    if path not in list_data_paths(draft.files):
        raise Http404
    try:
        if "lesson" in request.POST:
            return _open_lesson(request, draft, file)
        task_input = TaskInput("data_file", {"path": path}, select_files(draft.files, {"data": path}), get_language())
        table = PREVIEW_PROCESS.run_task(task_input)
        if "column" in request.POST:
            with draft.lock():
                return _change_levels(request, draft, file, table.get("columns", []))
        lesson_ids = [lesson for lesson in list_lesson_ids(draft) if str(file.parent) in (lesson, "data", ".")]
        factors = draft.read_yaml(COURSE_FILE, ("data", file.name, "factors"))
    except (CourseValidationError, DraftOperationError, PreviewUnavailableError) as error:
        messages.error(request, str(error))
        return redirect("courses:content", enrolment.course.slug)
    context = {
        "enrolment": enrolment,
        "name": file.name,
        "default_title": file.stem,
        "max_title_length": MAX_TITLE_LENGTH,
        "table": {"columns": [], "head": [], "row_count": 0} | table,
        "listed_factors": list(factors) if isinstance(factors, dict) else [],
        "lessons": {lesson: directives.get_title(draft.read_text(f"{lesson}/lesson.md")) for lesson in lesson_ids},
        "can_add_lesson": str(file.parent) in ("data", "."),
    }
    return render(request, "courses/builder/data.html", context)


def _open_lesson(request: HttpRequest, draft: Draft, file: PurePosixPath) -> HttpResponse:
    if (lesson := request.POST["lesson"]) not in list_lesson_ids(draft):
        lesson = add_lesson(draft, " ".join(request.POST.get("title", "").split())[:MAX_TITLE_LENGTH] or file.stem)
    url = reverse("courses:build_sources", args=[draft.course.slug, lesson])
    return redirect(f"{url}?{urlencode({'table': file.name})}")


def _change_levels(
    request: HttpRequest, draft: Draft, file: PurePosixPath, columns: list[dict[str, Any]]
) -> HttpResponse:
    """`first` and `up` name a level by its label. With neither, the column becomes a factor in its present order."""
    column_name, form = request.POST["column"], request.POST
    yaml_path = ("data", file.name, "factors", column_name)
    index, column = next((entry for entry in enumerate(columns) if entry[1]["name"] == column_name), (0, None))
    labels, reference = column["level_labels"] if column else [], None
    if "reset" in form:
        draft.write_yaml(COURSE_FILE, yaml_path, None)
        # A data file with an empty entry in course.yaml can be downloaded, so none may remain.
        for length in (3, 2, 1):
            if draft.read_yaml(COURSE_FILE, yaml_path[:length]) == {}:
                draft.write_yaml(COURSE_FILE, yaml_path[:length], None)
    elif column and labels:
        order = list(range(len(labels)))
        if (label := form.get("first", form.get("up"))) in labels:
            position = labels.index(label)
            order.insert(0 if "first" in form else max(position - 1, 0), order.pop(position))
        draft.write_yaml(COURSE_FILE, yaml_path, [column["levels"][position] for position in order])
        reference = labels[order[0]]
    else:
        messages.error(request, _("The table has no such column, or it has too many values to be a factor."))
    if slugs := update_level_prompts(draft, str(file), column_name, labels, reference):
        message = _("Keys can depend on the order of these levels. Check the prompts of: %(exercises)s.")
        messages.warning(request, message % {"exercises": ", ".join(slugs)})
    return redirect(f"{request.path}#column-{index + 1}")
