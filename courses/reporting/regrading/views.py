from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from courses.assessment.regrading import services
from courses.assessment.regrading.models import ACTIVE_STAGES, Stage
from courses.assessment.regrading.scope import count_stale_submissions
from courses.common.fragments import is_htmx_request, render_progress_or_reload
from courses.common.parameters import get_int_parameter
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.reporting.changes import build_change_view_models
from courses.reporting.regrade_requests.descriptions import describe_acceptance

CHANGES_PER_PAGE = 100
MAX_RECENT_REGRADES = 10


@course_view(Role.INSTRUCTOR)
def regrades_view(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    course = enrolment.course
    if request.method == "POST":
        exercise_id = get_int_parameter(request.POST, "exercise")
        exercise = None if exercise_id is None else get_object_or_404(course.exercises, pk=exercise_id)
        regrade = services.start_regrade(course, enrolment.user, exercise, retains_marks="strict" not in request.POST)
        return redirect("courses:remarking_round", course.slug, regrade.pk)
    services.close_outdated_preview(course)
    counts = count_stale_submissions(course)
    exercises = list(course.exercises.select_related("lesson"))
    recent = list(course.remarkings.select_related("actor", "exercise").order_by("-pk")[:MAX_RECENT_REGRADES])
    context = {
        "enrolment": enrolment,
        "stale": [(exercise, counts[exercise.pk]) for exercise in exercises if exercise.pk in counts],
        "exercises": exercises,
        "recent": recent,
        "active_regrade": next((regrade for regrade in recent if regrade.stage in ACTIVE_STAGES), None),
    }
    return render(request, "courses/regrading/start.html", context)


@course_view(Role.INSTRUCTOR)
def show_regrade(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    services.close_outdated_preview(enrolment.course)
    regrade = get_object_or_404(enrolment.course.remarkings.select_related("job", "exercise"), pk=pk)
    context = {"enrolment": enrolment, "regrade": regrade, "to_apply": regrade.judged - regrade.skipped}
    if is_htmx_request(request):
        is_running = regrade.is_in_progress and not regrade.is_stalled
        return render_progress_or_reload(request, is_running, "courses/regrading/progress.html", context)
    context |= {"cause": regrade.cause, "description": regrade.acceptance and describe_acceptance(regrade.acceptance)}
    if regrade.stage in (Stage.READY, Stage.APPLIED):
        changes = regrade.changes.order_by("direction", "enrolment__name", "pk")
        page = Paginator(changes.select_related("enrolment"), CHANGES_PER_PAGE).get_page(request.GET.get("page"))
        context |= {"page": page, "changes": build_change_view_models(enrolment.course, page)}
        context |= changes.aggregate(
            increase_count=Count("pk", filter=Q(direction=1)),
            decrease_count=Count("pk", filter=Q(direction=-1)),
            unchanged_count=Count("pk", filter=Q(direction=0)),
        )
    return render(request, "courses/regrading/detail.html", context)


@course_view(Role.INSTRUCTOR)
@require_POST
def update_regrade(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    regrade = get_object_or_404(enrolment.course.remarkings, pk=pk)
    match request.POST.get("decision"):
        case "apply":
            services.apply_regrade(regrade.pk, enrolment.user)
        case "resume":
            services.resume_regrade(regrade.pk)
        case "discard":
            services.discard_regrade(regrade.pk)
    return redirect("courses:remarking_round", enrolment.course.slug, regrade.pk)
