"""A course's content: the outline of its draft, uploaded zips, and its versions."""

from dataclasses import asdict

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.forms import ZipForm
from courses.authoring.editing.issue_links import add_issue_links
from courses.authoring.editing.models import Origin, Revision, Step
from courses.authoring.editing.outline import build_file_rows, build_lesson_rows
from courses.authoring.editing.services import enqueue_revision, filter_unpublished
from courses.authoring.editing.uploads import list_data_paths
from courses.common.downloads import build_download_response
from courses.common.tables import DATA_SUFFIXES
from courses.content.issues import CourseValidationError
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from grading.core.languages import get_language

MAX_LISTED_VERSIONS = 10


@course_view(Role.INSTRUCTOR)
def show_content(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    course = enrolment.course
    form = ZipForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        revision = Revision(course=course, author_id=request.user.pk, language=get_language(), origin=Origin.ZIP)
        revision.name, revision.given, revision.base_version = file.name, file.read(), course.version
        enqueue_revision(revision, Step.CHECKING)
        return redirect("courses:revision", course.slug, revision.pk)
    draft = Draft(enrolment)
    try:
        lessons, errors = build_lesson_rows(draft, request.GET.get("lesson", "")), []
    except CourseValidationError as error:
        lessons, errors = [], add_issue_links(draft, map(asdict, error.errors))
    data_paths = list_data_paths(draft.files)
    context = {
        "enrolment": enrolment,
        "form": form,
        "lessons": lessons,
        "errors": errors,
        "has_conflicts": bool(draft.state.conflicts),
        "has_exercises": any(lesson.exercises or not lesson.is_expanded for lesson in lessons),
        "data_files": build_file_rows(draft, data_paths),
        "data_suffixes": ",".join(DATA_SUFFIXES),
        "other_files": build_file_rows(draft, sorted(draft.files.contents.keys() - data_paths)),
        "pending": filter_unpublished(course.revisions.all(), enrolment.user_id),
        "versions": course.versions.defer("archive").select_related("author").order_by("-number")[:MAX_LISTED_VERSIONS],
    }
    return render(request, "courses/editing/content.html", context)


@course_view(Role.INSTRUCTOR)
def download_version(request: HttpRequest, enrolment: Enrolment, number: int) -> HttpResponse:
    archive = bytes(get_object_or_404(enrolment.course.versions, number=number).archive)
    return build_download_response(f"{enrolment.course.slug}-{number}.zip", archive, "application/zip")
