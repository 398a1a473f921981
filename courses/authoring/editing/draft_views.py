"""A draft as a whole: its changes and conflicts, its download, and the start of its publication."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.file_text import diff_file, is_editable
from courses.authoring.editing.outline import MAX_LISTED_FILES
from courses.authoring.editing.services import check_draft
from courses.authoring.editing.structure import discard_file_changes
from courses.authoring.editing.versions import load_version_files
from courses.common.downloads import build_download_response
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from grading.core.languages import get_language


@course_view(Role.INSTRUCTOR)
def show_changes(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    draft = Draft(enrolment)
    if request.method == "POST":
        with draft.lock():
            if request.POST.get("seen") != _get_page_fingerprint(draft):
                messages.warning(request, _("The draft has changed since you opened this page. Look again."))
            elif "keep" in request.POST:
                draft.resolve_conflict(request.POST["keep"])
            elif path := request.POST.get("discard"):
                discard_file_changes(draft, path)
            elif "discard" in request.POST:
                draft.discard()
        return redirect(request.path)
    paths = sorted(
        draft.state.changed_paths, key=lambda path: (path not in draft.state.conflicts, not is_editable(path))
    )
    context = {
        "enrolment": enrolment,
        "seen": _get_page_fingerprint(draft),
        "files": [_describe_change(draft, path) for path in paths[:MAX_LISTED_FILES]],
        "omitted_count": max(len(paths) - MAX_LISTED_FILES, 0),
    }
    return render(request, "courses/editing/draft_changes.html", context)


def _get_page_fingerprint(draft: Draft) -> str:
    return f"{draft.course.version}-{draft.files.digest}"


def _describe_change(draft: Draft, path: str) -> dict[str, Any]:
    state = draft.state
    description = {
        "path": path,
        "is_new": path not in state.published.contents,
        "is_removed": path not in state.files.contents,
        "is_editable": is_editable(path),
        "is_conflicting": path in state.conflicts,
        "lines": diff_file(state.published, state.files, path, draft.language),
    }
    if path in state.conflicts:
        base = load_version_files(draft.course, state.conflicts[path])
        description["published_lines"] = diff_file(base, state.published, path, draft.language)
    return description


@course_view(Role.INSTRUCTOR)
@require_POST
def publish_draft(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    draft = Draft(enrolment)
    if draft.state.conflicts or not draft.state.changed_paths:
        return redirect("courses:draft_changes", enrolment.course.slug)
    return redirect("courses:revision", enrolment.course.slug, check_draft(draft, get_language()).pk)


@course_view(Role.INSTRUCTOR)
def download_draft(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    archive = Draft(enrolment).files.to_zip()
    return build_download_response(f"{enrolment.course.slug}-draft.zip", archive, "application/zip")
