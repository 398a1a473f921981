from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.learning.review.mistakes import build_review


@course_view(Role.LEARNER)
def show_review(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    mistakes, unsolved = build_review(enrolment, timezone.now())
    return render(
        request, "courses/review/review.html", {"enrolment": enrolment, "mistakes": mistakes, "unsolved": unsolved}
    )
