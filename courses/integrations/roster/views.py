from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from courses.common.fingerprints import compute_fingerprint
from courses.common.parameters import get_int_parameter
from courses.common.staleness import StaleFormError
from courses.enrolment.access import course_view
from courses.enrolment.learners import fold_text, search_learners
from courses.enrolment.models import Enrolment, Role
from courses.enrolment.sections import build_section_filter, parse_section
from courses.integrations.roster import services
from courses.integrations.roster.forms import EnrolmentForm, MatchForm
from courses.integrations.roster.links import get_link_rejection_reason
from courses.integrations.roster.matching import match_enrolments

PAGE_SIZE = 100


@course_view(Role.INSTRUCTOR)
def show_roster(request: HttpRequest, actor: Enrolment) -> HttpResponse:
    course, section, search = actor.course, parse_section(request.GET), request.GET.get("search", "")
    enrolments = course.enrolments.select_related("user", "link")
    matches = search_learners(enrolments.filter(build_section_filter(section)), search)
    matches.sort(
        key=lambda enrolment: (
            not enrolment.is_active,
            -enrolment.role,
            enrolment.is_simulated,
            fold_text(enrolment.name),
            enrolment.pk,
        )
    )
    context = {
        "enrolment": actor,
        "page": Paginator(matches, PAGE_SIZE).get_page(request.GET.get("page")),
        "sections": services.get_course_sections(course),
        "section": section,
        "search": search,
        "self_enrolled": set(services.get_self_enrolled(course).values_list("pk", flat=True)),
        "unclaimed": services.get_unclaimed_enrolments(course).count(),
        "now": timezone.now(),
    }
    return render(request, "courses/roster/roster.html", context)


@course_view(Role.INSTRUCTOR)
def edit_enrolment(request: HttpRequest, actor: Enrolment, pk: int | None = None) -> HttpResponse:
    course = actor.course
    stored = None if pk is None else get_object_or_404(course.enrolments, pk=pk)
    # A copy, so that rejected values do not appear in the rest of the page.
    instance = course.enrolments.get(pk=pk) if pk else Enrolment(course=course)
    form = EnrolmentForm(request.POST or None, instance=instance)
    rendered_fingerprint = request.POST.get("seen") or (
        compute_fingerprint(services.get_editable_values(stored)) if stored else ""
    )
    if form.is_valid():
        try:
            services.save_enrolment(instance, rendered_fingerprint)
        except StaleFormError as error:
            form.add_error(None, error)
            rendered_fingerprint = error.stored_fingerprint
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, _("%(name)s is saved.") % {"name": instance.name})
            if instance.pk == actor.pk and not (instance.is_instructor and instance.is_active):
                return redirect("courses:home")
            return (
                redirect("courses:roster", course.slug) if pk else redirect("courses:person", course.slug, instance.pk)
            )
    context = {
        "enrolment": actor,
        "form": form,
        "fingerprint": rendered_fingerprint,
        "member": stored,
        "sections": services.get_course_sections(course),
        "no_link": stored and get_link_rejection_reason(stored, actor),
        "is_deletable": stored and stored.pk != actor.pk and not services.has_submissions_or_scores(stored),
    }
    return render(request, "courses/roster/enrolment.html", context)


@course_view(Role.INSTRUCTOR)
@require_POST
def delete_enrolment(request: HttpRequest, actor: Enrolment, pk: int) -> HttpResponse:
    enrolment = get_object_or_404(actor.course.enrolments, pk=pk)
    try:
        services.delete_enrolment(enrolment, actor=actor)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("courses:person", actor.course.slug, pk)
    messages.success(request, _("%(name)s is deleted from the roster.") % {"name": enrolment.name})
    return redirect("courses:roster", actor.course.slug)


@course_view(Role.INSTRUCTOR)
def match_learner(request: HttpRequest, actor: Enrolment) -> HttpResponse:
    course = actor.course
    form = MatchForm(course, request.POST or None, initial={"joined": get_int_parameter(request.GET, "joined")})
    if form.is_valid():
        try:
            matched = match_enrolments(form.cleaned_data["row"], form.cleaned_data["joined"], actor.user)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            names = {"account": matched.user and matched.user.username, "name": matched.name}
            messages.success(request, _("The account %(account)s now has the enrolment of %(name)s.") % names)
            return redirect("courses:roster_match", course.slug)
    is_possible = services.get_self_enrolled(course).exists() and services.get_unclaimed_enrolments(course).exists()
    return render(request, "courses/roster/match.html", {"enrolment": actor, "form": form, "is_possible": is_possible})
