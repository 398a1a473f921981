"""The pages that upload a question bank, and show the progress and the report of its import."""

from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from courses.accounts.models import User
from courses.authoring.editing.creation_views import require_course_creator
from courses.authoring.importing.forms import BankCourseForm, BankForm
from courses.authoring.importing.jobs import enqueue_import
from courses.authoring.importing.models import BankImport
from courses.common.fragments import is_htmx_request, render_progress_or_reload
from courses.common.parameters import get_int_parameter
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from grading.core.languages import get_language

MAX_LISTED_IMPORTS = 5


@course_view(Role.INSTRUCTOR)
def import_into_course(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    return _handle_upload(request, BankForm(request.POST or None, request.FILES or None), enrolment)


@never_cache
@login_required
def import_as_course(request: HttpRequest) -> HttpResponse:
    author, initial = require_course_creator(request), {"language": get_language()}
    return _handle_upload(request, BankCourseForm(author, request.POST or None, request.FILES or None, initial=initial))


def _render_import(request: HttpRequest, bank_import: BankImport, context: dict[str, Any]) -> HttpResponse:
    context = context | {"bank_import": bank_import, "report": bank_import.report}
    if is_htmx_request(request):
        return render_progress_or_reload(request, bank_import.is_running, "courses/importing/progress.html", context)
    return render(request, "courses/importing/report.html", context)


def _handle_upload(request: HttpRequest, form: BankForm, enrolment: Enrolment | None = None) -> HttpResponse:
    """With `?import=<id>`, the page shows that import instead of the form."""
    author = cast(User, request.user)
    if form.is_valid():
        file = form.cleaned_data.pop("file")
        bank_import = BankImport(author=author, enrolment=enrolment, language=get_language(), options=form.cleaned_data)
        bank_import.file_name, bank_import.upload = file.name, file.read()
        enqueue_import(bank_import)
        return redirect(f"{request.path}?import={bank_import.pk}")
    imports = author.bank_imports.filter(enrolment=enrolment).defer("upload")
    base = "courses/setup_base.html" if enrolment else "courses/editing/outside_base.html"
    context: dict[str, Any] = {"enrolment": enrolment, "base": base}
    if pk := get_int_parameter(request.GET, "import"):
        return _render_import(request, get_object_or_404(imports, pk=pk), context)
    context |= {"form": form, "recent_imports": imports.defer("report_json").order_by("-pk")[:MAX_LISTED_IMPORTS]}
    return render(request, "courses/importing/upload.html", context)
