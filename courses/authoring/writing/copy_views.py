"""The page that copies exercises from one of the instructor's courses."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.outline import build_lesson_rows
from courses.authoring.editing.structure_views import OPERATION_ERRORS, redirect_to_outline
from courses.authoring.writing.copying import copy_exercises
from courses.authoring.writing.previews import find_lesson_id
from courses.common.parameters import get_int_parameter
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role


@course_view(Role.INSTRUCTOR)
def copy_from_course(request: HttpRequest, enrolment: Enrolment, lesson: str) -> HttpResponse:
    target = Draft(enrolment)
    if not find_lesson_id(target, f"{lesson}/lesson.md"):
        raise Http404
    own_enrolments = Enrolment.objects.filter(user=enrolment.user_id, role=Role.INSTRUCTOR, is_active=True)
    own_enrolments = own_enrolments.select_related("course").order_by("-course")
    course_id = get_int_parameter(request.GET, "course")
    default = own_enrolments.exclude(pk=enrolment.pk).first() or enrolment
    source = Draft(get_object_or_404(own_enrolments, course=course_id) if course_id else default)
    lessons = []
    try:
        if request.method == "POST":
            with target.lock():
                for source_lesson, ids in _group_by_lesson(request.POST.getlist("exercise")).items():
                    copy_exercises(source, source_lesson, ids, target, lesson)
            return redirect_to_outline(enrolment, lesson)
    except OPERATION_ERRORS as error:
        messages.error(request, str(error))
    try:
        lessons = build_lesson_rows(source, request.GET.get("lesson", ""))
    except OPERATION_ERRORS as error:
        messages.error(request, str(error))
    context = {
        "enrolment": enrolment,
        "courses": [row.course for row in own_enrolments],
        "source_course": source.course,
        "lessons": lessons,
        "selected_slugs": request.POST.getlist("exercise"),
    }
    return render(request, "courses/writing/copy.html", context)


def _group_by_lesson(slugs: list[str]) -> dict[str, list[str]]:
    ids: dict[str, list[str]] = {}
    for lesson_id, _, exercise_id in (slug.partition("/") for slug in slugs):
        ids.setdefault(lesson_id, []).append(exercise_id)
    return ids
