"""Views that display and download data sets."""

import csv
import io
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from courses.common.downloads import build_download_response
from courses.content.models import Course, DataSet
from courses.enrolment.access import public_course_view
from courses.enrolment.models import Enrolment
from grading.core.csv_tables import mark_missing_text
from grading.core.factors import Factors

MAX_DISPLAYED_ROWS = 500


def get_readable_data_sets(course: Course, enrolment: Enrolment | None) -> QuerySet[DataSet]:
    return course.data_sets.all() if enrolment and enrolment.is_staff else course.data_sets.filter(is_draft=False)


def render_data_page(
    request: HttpRequest,
    name: str,
    csv_text: str,
    factors: Factors,
    data_set: DataSet | None,
    download_url: str,
    context: dict[str, Any],
) -> HttpResponse:
    header, *rows = csv.reader(io.StringIO(csv_text))
    table = {
        "name": name,
        "header": header,
        "rows": rows[:MAX_DISPLAYED_ROWS],
        "row_count": len(rows),
        "url": download_url,
        "levels": {column: ", ".join(map(str, factor["levels"])) for column, factor in factors.items()}.items(),
    }
    return render(request, "courses/lessons/data.html", {**context, "table": table, "data_set": data_set})


@public_course_view
def show_data(request: HttpRequest, course: Course, enrolment: Enrolment | None, name: str) -> HttpResponse:
    data_set = get_object_or_404(get_readable_data_sets(course, enrolment), name=name)
    url = reverse("courses:dataset", args=[course.slug, name])
    return render_data_page(
        request, name, data_set.csv, data_set.factors, data_set, url, {"course": course, "enrolment": enrolment}
    )


@public_course_view
def download_data(request: HttpRequest, course: Course, enrolment: Enrolment | None, name: str) -> HttpResponse:
    data_set = get_object_or_404(get_readable_data_sets(course, enrolment), name=name)
    return build_download_response(f"{name}.csv", mark_missing_text(data_set.csv))
