from contextlib import suppress
from dataclasses import replace

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from courses.assessment.exams.starting import StartRejectedError, start_instance
from courses.assessment.instances.draws import get_assigned_items, list_items
from courses.assessment.policy.contexts import build_assessed_context, get_assignment_states, get_learner_variants
from courses.content.models import Course, Lesson
from courses.content.queries import get_rendered_lesson
from courses.content.renames import find_renamed_slug
from courses.enrolment.access import course_view, public_course_view
from courses.enrolment.models import Enrolment, Role
from courses.learning.exams.pages import render_exam_page
from courses.learning.exercises.code_runs import start_run
from courses.learning.exercises.data import get_readable_data_sets
from courses.learning.exercises.languages import get_missing_languages
from courses.learning.exercises.view_models import build_view_models, load_latest_submissions
from courses.learning.lessons import progress
from courses.learning.lessons.layout import SAMPLE_FIELD, build_blocks
from grading.core.languages import get_language


@public_course_view
def show_course(request: HttpRequest, course: Course, enrolment: Enrolment | None) -> HttpResponse:
    lessons = progress.get_readable_lessons(course, enrolment)
    scores = progress.get_learner_scores(enrolment) if enrolment else []
    rows, practice = progress.get_lesson_progress(course, lessons, scores)
    context = {
        "course": course,
        "enrolment": enrolment,
        "lessons": rows,
        "practice": practice,
        "assignments": progress.list_assignment_progress(enrolment, scores, timezone.now()) if enrolment else [],
        "resume": progress.get_resume_link(enrolment, lessons) if enrolment else None,
        "data_sets": get_readable_data_sets(course, enrolment).defer("csv").order_by("name"),
    }
    return render(request, "courses/lessons/course.html", context)


@public_course_view
def show_lesson(request: HttpRequest, course: Course, enrolment: Enrolment | None, lesson: str) -> HttpResponse:
    lessons = progress.get_readable_lessons(course, enrolment)
    if new_slug := find_renamed_slug(course, lesson, [row.slug for row in lessons]):
        return redirect("courses:lesson", course.slug, new_slug)
    index = _get_lesson_index(lessons, lesson)
    current_lesson = lessons[index]
    if enrolment and enrolment.last_lesson_id != current_lesson.pk:
        Enrolment.objects.filter(pk=enrolment.pk).update(last_lesson=current_lesson)
    text = get_rendered_lesson(current_lesson, get_language())
    context = {
        "course": course,
        "enrolment": enrolment,
        "lesson": current_lesson,
        "number": index + 1,
        "previous": lessons[index - 1] if index else None,
        "next_lesson": lessons[index + 1] if index + 1 < len(lessons) else None,
        "text": text,
        "blocks": list(build_blocks(current_lesson, text, enrolment, timezone.now())),
        "missing_languages": get_missing_languages() if enrolment else [],
    }
    return render(request, "courses/lessons/lesson.html", context)


@require_POST
@course_view(Role.LEARNER)
def run_sample(request: HttpRequest, enrolment: Enrolment, lesson: str) -> HttpResponse:
    lessons = progress.get_readable_lessons(enrolment.course, enrolment)
    current_lesson = lessons[_get_lesson_index(lessons, lesson)]
    return start_run(
        request, enrolment, SAMPLE_FIELD, {"lesson": current_lesson.pk, "language": get_language()}, timezone.now()
    )


@course_view(Role.LEARNER)
def show_assignment(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    now = timezone.now()
    assignment = get_object_or_404(enrolment.course.assignments, pk=pk)
    if not (assignment.is_published or enrolment.is_staff):
        raise Http404
    assignment_state = get_assignment_states(enrolment, [assignment], now)[pk]
    if not enrolment.is_staff:
        if assignment.is_exam and not assignment_state.disclosure.has_closed:
            return render_exam_page(request, enrolment, assignment_state, now)
        if assignment.draw_counts and not (assignment.is_exam or assignment_state.has_started):
            with suppress(StartRejectedError):  # not open yet
                assignment_state = replace(assignment_state, instance=start_instance(enrolment, assignment, now))
    items = list_items(assignment)
    scores = {score.item_id: score for score in progress.get_learner_scores(enrolment)}
    row = progress.get_assignment_progress(enrolment, assignment_state, items, scores, now)
    if request.headers.get("HX-Target") == "assignment-total":
        return render(request, "courses/lessons/assignment_total.html", {"row": row})
    if not enrolment.is_staff:
        has_items = assignment_state.instance or not assignment.is_exam
        items = get_assigned_items(assignment, [enrolment.pk], items)[enrolment.pk] if has_items else []
    exercise_contexts = (
        [build_assessed_context(enrolment, item, assignment_state) for item in items] if row.is_visible else []
    )
    view_models = build_view_models(exercise_contexts, get_learner_variants(exercise_contexts), now)
    load_latest_submissions(view_models)
    numbered = list(enumerate(view_models, start=1))
    context = {
        "enrolment": enrolment,
        "assignment": assignment,
        "row": row,
        "view_models": [entry for entry in numbered if not entry[1].context.is_hidden],
        "hidden_view_models": [entry for entry in numbered if entry[1].context.is_hidden],
        "missing_languages": get_missing_languages() if any(view_model.runs_code for view_model in view_models) else [],
    }
    return render(request, "courses/lessons/assignment.html", context)


def _get_lesson_index(lessons: list[Lesson], slug: str) -> int:
    slugs = [lesson.slug for lesson in lessons]
    if slug not in slugs:
        raise Http404
    return slugs.index(slug)
