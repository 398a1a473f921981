from typing import cast

from allauth.account.utils import get_next_redirect_url
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.content.models import Course
from courses.enrolment.self_enrolment import JOINED_SESSION_KEY, JoinForm, enrol_user


def show_home(request: HttpRequest) -> HttpResponse:
    enrolments = []
    if request.user.is_authenticated:
        enrolments = list(request.user.enrolments.filter(is_active=True).select_related("course").order_by("-pk"))
    public_courses = Course.objects.filter(is_public=True).exclude(
        pk__in=[enrolment.course_id for enrolment in enrolments]
    )
    context = {"enrolments": enrolments, "public_courses": public_courses.order_by("title"), "form": JoinForm()}
    return render(request, "courses/enrolment/home.html", context)


@login_required
def join_course(request: HttpRequest) -> HttpResponse:
    if joined_slug := request.session.pop(JOINED_SESSION_KEY, None):
        return _redirect_to_course(request, joined_slug)
    form = JoinForm(request.POST or None, initial={"code": request.GET.get("code")})
    if form.is_valid():
        enrolment = enrol_user(cast(User, request.user), form.cleaned_data["code"])
        if enrolment.is_active:
            return _redirect_to_course(request, enrolment.course.slug)
        form.add_error("code", _("Your enrolment in this course was deactivated. Ask the instructor to restore it."))
    return render(request, "courses/enrolment/join.html", {"form": form})


def _redirect_to_course(request: HttpRequest, slug: str) -> HttpResponse:
    messages.success(request, _("You have joined the course."))
    return redirect(get_next_redirect_url(request) or reverse("courses:course", args=[slug]))
