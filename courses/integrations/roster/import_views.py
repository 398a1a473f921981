"""Upload, preview and confirmation. The preview carries the list in a signed field, so nothing is stored."""

from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.integrations.roster.import_forms import UploadForm
from courses.integrations.roster.import_plan import plan_import
from courses.integrations.roster.importer import RosterChangedError, import_class_list
from courses.integrations.roster.parser import BadRow, ClassList, Entry
from grading.core.languages import get_language


@course_view(Role.INSTRUCTOR)
def upload_class_list(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    language = enrolment.course.language if get_language() == "en" else get_language()
    form = UploadForm(request.POST or None, request.FILES or None, initial={"language": language})
    if form.is_valid():
        return _render_preview(request, enrolment, form.class_list)
    return render(request, "courses/roster/upload.html", {"enrolment": enrolment, "form": form})


@course_view(Role.INSTRUCTOR)
@require_POST
def confirm_import(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    try:
        entries, bad_rows, headings = signing.loads(request.POST.get("list", ""), salt=_get_salt(enrolment))
    except signing.BadSignature:
        messages.error(request, _("This preview is out of date. Upload the file again."))
        return redirect("courses:roster_import", enrolment.course.slug)
    class_list = ClassList(list(map(Entry._make, entries)), list(map(BadRow._make, bad_rows)), headings)
    previewed_digest, deactivate = request.POST.get("plan", ""), "deactivate" in request.POST
    try:
        plan = import_class_list(
            enrolment.course, class_list, previewed_digest=previewed_digest, deactivate_absent=deactivate
        )
    except RosterChangedError:
        messages.warning(request, _("The roster has changed since the preview. This is what the file would do now."))
        return _render_preview(request, enrolment, class_list)
    counts = {"added": len(plan.added), "updated": len(plan.updated)}
    messages.success(request, _("The list is imported. New: %(added)d. Changed: %(updated)d.") % counts)
    return redirect("courses:roster", enrolment.course.slug)


def _render_preview(request: HttpRequest, enrolment: Enrolment, class_list: ClassList) -> HttpResponse:
    parts = [class_list.entries, class_list.bad_rows, class_list.headings]
    context = {
        "enrolment": enrolment,
        "plan": plan_import(enrolment.course, class_list),
        "headings": class_list.headings,
        "signed": signing.dumps(parts, salt=_get_salt(enrolment), compress=True),
    }
    return render(request, "courses/roster/preview.html", context)


def _get_salt(enrolment: Enrolment) -> str:
    return f"roster {enrolment.pk}"
