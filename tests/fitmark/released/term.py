"""Simulates a short term with every kind of exercise, to create each release's stored fixture.

To add a release, call `simulate_term()` from `python manage.py shell` on an empty site, and save the output of `fitmark
backup` and `fitmark gradebook glm` in this directory, as VERSION.zip and VERSION.csv.
"""

import re

from django.urls import reverse

from courses.assessment.attempts.models import PENDING, Submission
from courses.assessment.loading.loader import load_course
from courses.assessment.submissions.grading import grade_submission
from courses.content.files import read_directory
from courses.enrolment.models import Enrolment, Role
from fixtures import BUNDLED_COURSE
from grading.samples import generate_sample_answers
from tests.support.factories import get_assigned_question, make_assignment, make_client, make_enrolment, submit_answer

LESSONS = ["formulas", "challenger", "overdispersion"]


def simulate_term():
    files = read_directory(BUNDLED_COURSE)
    course_yaml = re.sub(r"lessons:(\n  - \w+)+", f"lessons: {LESSONS}", files.contents["course.yaml"].decode())
    files = files.with_file("course.yaml", course_yaml.encode())
    for path in (f"{lesson}/exercises.yaml" for lesson in LESSONS):
        files = files.with_file(path, re.sub(rb"count: \d+", b"count: 1", files.contents[path]))
    course = load_course(files)
    make_enrolment(course, Role.INSTRUCTOR, "Instructor")
    items = make_assignment(course, "challenger/three-scales", "challenger/p-29f", points="2.5").items.all()
    for name, status in [("Right", "correct"), ("Mistaken", "incorrect")]:
        enrolment = make_enrolment(course, name=name, student_id=f"00{len(name)}")
        for target in [*items, *course.exercises.values_list("slug", flat=True)]:
            samples = generate_sample_answers(get_assigned_question(enrolment, target))
            answers = next((sample for sample in samples if sample.status == status), samples[0]).answers
            language = next(iter(answers.values())).language
            submit_answer(
                enrolment, target, {part: part_answer.text for part, part_answer in answers.items()}, language=language
            )


def find_broken_submissions():
    """Yields the ids of submissions that fail to render, or whose stored question now grades them differently."""
    instructor = make_client(Enrolment.objects.get(role=Role.INSTRUCTOR))
    for submission in Submission.objects.all():
        page = instructor.get(reverse("courses:staff_submission", args=["glm", submission.pk]), SERVER_NAME="localhost")
        if page.status_code != 200:
            yield submission.pk
        elif submission.status != PENDING:
            verdict = grade_submission(submission, None, submission.question_id)[1]
            if (verdict.status, verdict.score) != (submission.status, submission.score):
                yield submission.pk
