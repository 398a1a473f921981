from contextlib import nullcontext

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from courses.assessment.assignments.models import Assignment, Extension
from courses.assessment.policy.contexts import get_assignment_states
from courses.assessment.policy.rules import AssignmentPolicy
from courses.assessment.scores.sheets import build_course_sheets
from courses.authoring.assignments import services
from courses.authoring.assignments.extensions import UnconfirmedReductionError, remove_extension, update_extension
from courses.authoring.assignments.forms import AssignmentForm, ExtensionForm
from courses.common.parameters import get_int_parameter
from courses.enrolment.access import course_view
from courses.enrolment.locks import lock_course_enrolments
from courses.enrolment.models import Enrolment, Role
from courses.enrolment.names import get_display_name


@course_view(Role.INSTRUCTOR)
def list_assignments(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    course, now = enrolment.course, timezone.now()
    sheets = {sheet.assignment: sheet for sheet in build_course_sheets(course) if sheet.assignment}
    assignments = list(sheets)
    count_rows = (
        Extension.objects.filter(assignment__course=course).values_list("assignment").annotate(count=Count("*"))
    )
    extension_counts, states = dict(count_rows), get_assignment_states(enrolment, assignments, now)
    rows = [
        (
            assignment,
            sheets[assignment],
            states[assignment.pk],
            extension_counts.get(assignment.pk, 0),
            AssignmentPolicy(due_at=assignment.due_at).has_closed(now),
        )
        for assignment in assignments
    ]
    return render(request, "courses/assignments/list.html", {"enrolment": enrolment, "rows": rows, "now": now})


@course_view(Role.INSTRUCTOR)
def edit_assignment(request: HttpRequest, enrolment: Enrolment, pk: int | None = None) -> HttpResponse:
    course = enrolment.course
    # The stored values are read under the lock, or a concurrent save could pass the staleness check too.
    with lock_course_enrolments(course.pk) if request.method == "POST" else nullcontext():
        assignment = Assignment(course=course) if pk is None else get_object_or_404(course.assignments, pk=pk)
        context = {"enrolment": enrolment, "pk": pk, "title": assignment.title}
        form = AssignmentForm(request.POST or None, assignment, request.GET.get("lesson", ""))
        if form.is_valid():
            try:
                form.check_not_stale()
                changed_count = services.save_assignment(assignment, form.points, enrolment.user, form.pools)
            except ValidationError as error:
                form.add_error(None, error)
            else:
                _add_save_messages(request, form, changed_count)
                return redirect("courses:assignments", course.slug)
    exercise_rows = list(form.get_exercise_rows())
    expanded_lesson_ids = {row.exercise.lesson_id for row in exercise_rows if row.chosen.value()}
    return render(
        request,
        "courses/assignments/form.html",
        context | {"form": form, "exercise_rows": exercise_rows, "expanded_lesson_ids": expanded_lesson_ids},
    )


def _add_save_messages(request: HttpRequest, form: AssignmentForm, changed_count: int) -> None:
    messages.success(request, _("“%(title)s” is saved.") % {"title": form.instance.title})
    if changed_count:
        text = ngettext(
            "%(count)d mark has changed. It is in the audit trail.",
            "%(count)d marks have changed. They are in the audit trail.",
            changed_count,
        )
        messages.warning(request, text % {"count": changed_count})
    if not form.instance.is_exam and form.instance.late_percent_per_day and not form.instance.late_days:
        text = _(
            "The late penalty will never apply: with 0 late days, no late work is taken. To take it with a penalty, "
            "give the number of days."
        )
        messages.warning(request, text)
    points = form.points
    if not form.instance.is_exam and any(exercise.is_exam_only for exercise in form.exercises if exercise.pk in points):
        text = _("Without a time limit, learners cannot open the exam-only exercises. They see only their marks.")
        messages.warning(request, text)
    unvaried_titles = [
        exercise.title for exercise in form.exercises if exercise.pk in points and not exercise.variant_count
    ]
    if unvaried_titles and form.instance.uses_variants:
        text = _("These have no variants, so everybody gets the same question: %(titles)s.")
        messages.info(request, text % {"titles": "; ".join(unvaried_titles)})


@course_view(Role.INSTRUCTOR)
@require_POST
def delete_assignment_view(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    assignment = get_object_or_404(enrolment.course.assignments, pk=pk)
    try:
        services.delete_assignment(assignment)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    else:
        messages.success(request, _("“%(title)s” is deleted.") % {"title": assignment.title})
    return redirect("courses:assignments", enrolment.course.slug)


@course_view(Role.INSTRUCTOR)
def edit_extensions(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    assignment = get_object_or_404(enrolment.course.assignments, pk=pk)
    extensions = assignment.extensions.select_related("enrolment").order_by("enrolment__name")
    learner_id = get_int_parameter(request.GET, "learner")
    stored_fields = extensions.filter(enrolment=learner_id).values("due_at", "extra_attempts", "extra_minutes").first()
    form = ExtensionForm(assignment, request.POST or None, {"enrolment": learner_id, **(stored_fields or {})})
    needs_confirmation = False
    if removed_id := get_int_parameter(request.POST, "remove"):
        learner = get_object_or_404(extensions, enrolment=removed_id).enrolment
        remove_extension(assignment, learner, enrolment.user)
        messages.success(request, _("The extension of %(name)s is removed.") % {"name": get_display_name(learner)})
        return redirect("courses:extensions", enrolment.course.slug, pk)
    if form.is_valid():
        fields = form.cleaned_data
        learner = fields["enrolment"]
        try:
            update_extension(
                assignment,
                learner,
                fields["due_at"],
                fields.get("extra_attempts"),
                enrolment.user,
                extra_minutes=fields.get("extra_minutes"),
                allow_reduction=fields["allow_reduction"],
            )
        except ValidationError as error:
            form.add_error(None, error)
            needs_confirmation = isinstance(error, UnconfirmedReductionError)
        else:
            messages.success(request, _("The extension of %(name)s is saved.") % {"name": get_display_name(learner)})
            return redirect("courses:extensions", enrolment.course.slug, pk)
    context = {
        "enrolment": enrolment,
        "assignment": assignment,
        "form": form,
        "extensions": extensions,
        "disclosure": get_assignment_states(enrolment, [assignment], timezone.now())[pk].disclosure,
        "needs_confirmation": needs_confirmation,
    }
    return render(request, "courses/assignments/extensions.html", context)
