"""What a learner can see of an exam before, during and after it."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from courses.assessment.loading.loader import load_course
from courses.assessment.policy.release import get_embargo, get_withheld_assignments
from courses.assessment.uploads.storage import store_upload
from courses.learning.exercises.cache_keys import derive_cache_key
from grading.core.attachments import CODE_FILE_RULE
from tests.support.exams import LAUNCH, RATE_RATIO, ExamClient, collect_exams, make_exam
from tests.support.factories import submit_answer
from tests.support.small_course import read_small_course, replace_in_file
from tests.support.uploads import submit_file

GET_NAMES = ["exercise", "history", "hint", "solution"]
POST_NAMES = ["submit", "reading", "run", "another_variant"]


def list_accessible_urls(student, item, table):
    """The names of the exercise's URLs that do not return 404, in the exam or as practice."""
    names = set()
    for query in ("", f"?item={item.pk}"):
        for name in [*GET_NAMES, *POST_NAMES, "variant_data", "variant_csv"]:
            arguments = [student.exam.course.slug, item.exercise_id, *[table] * name.startswith("variant")]
            send = student.client.post if name in POST_NAMES else student.client.get
            if send(reverse(f"courses:{name}", args=arguments) + query).status_code != 404:
                names.add(f"{name} in the exam" if query else name)
    for submission in student.enrolment.submissions.all():
        for name in ("submission", "verdict"):
            if student.client.get(student.get_url(name, submission.pk)).status_code != 404:
                names.add(name)
    return names


def test_nothing_is_disclosed_until_the_last_instance_has_closed(clock, course, learner, other_learner):
    exam = make_exam(course, feedback_release="at-once")
    early, late, item = ExamClient(learner, exam), ExamClient(other_learner, exam), exam.items.get()
    solution_url = f"{early.get_url('solution', item.exercise_id)}?item={item.pk}"

    def is_disclosed():
        pages = early.get_page() + early.client.get(f"/c/{course.slug}/").text
        signs = {
            bool(re.search(r"Points: 1(\.0*)? of 1", pages)),
            "each kilogram" in pages,
            early.client.get(solution_url).status_code == 200,
            early.client.get(early.get_url("submission", learner.submissions.get().pk)).status_code == 200,
            get_embargo(exam, clock.now) is None,
            not get_withheld_assignments(course, clock.now),
        }
        assert len(signs) == 1
        return signs.pop()

    assert not any("exam" in name for name in list_accessible_urls(early, item, "crab"))
    learner.submissions.all().delete()
    early.start()
    assert early.client.get(solution_url).status_code == 403
    assert early.client.get(solution_url.replace("solution", "hint")).status_code == 403
    early.save()
    early.finish()
    assert not is_disclosed()
    clock.advance(minutes=59)
    late.start()
    clock.advance(minutes=2)
    assert not is_disclosed()
    collect_exams()
    assert is_disclosed()


def test_a_learner_who_never_started_sees_no_question(clock, course, learner):
    student = ExamClient(learner, make_exam(course))
    clock.advance(minutes=61)
    page = student.get_page()
    assert "Not started" in page
    assert "each kilogram" not in page
    assert student.start().status_code == 409


@pytest.mark.parametrize("lessons", ["[poisson]", "[poisson, challenger]"])
def test_an_exam_only_exercise_is_shown_only_during_the_learners_exam(clock, course, learner, lessons):
    submit_answer(learner, LAUNCH, "0.1234")
    files = replace_in_file(
        read_small_course(), "course.yaml", "[poisson, challenger]", f"{lessons}\nexam_only: [challenger]"
    )
    load_course(files, course)
    student = ExamClient(learner, make_exam(course, LAUNCH, RATE_RATIO))
    item = student.exam.items.get(exercise__slug=LAUNCH)

    def check_hidden():
        assert list_accessible_urls(student, item, "challenger") == set()
        for path in ("lessons/challenger/", "data/challenger/", "data/challenger.csv"):
            assert student.client.get(f"/c/{course.slug}/{path}").status_code == 404
        pages = [student.get_page(), *(student.client.get(f"/c/{course.slug}/{path}").text for path in ("", "review/"))]
        assert "0.1234" not in student.client.get(reverse("courses:my_data")).text
        assert not any("29°F" in page or "O-rings" in page for page in pages)

    check_hidden()
    student.start()
    assert "29°F" in student.get_page()
    accessible = list_accessible_urls(student, item, "challenger")
    assert "variant_csv in the exam" in accessible
    assert all("exam" in name for name in accessible)
    student.save("0.1234", LAUNCH)
    student.finish()
    check_hidden()
    clock.advance(minutes=61)
    check_hidden()
    assert re.search(r"Exercise 1.*?Points: 0 of 1", student.get_page(), re.DOTALL)


def test_derive_cache_key_includes_every_column_of_a_row(course):
    item = make_exam(course).items.get()
    for field in item._meta.concrete_fields:
        key = repr(derive_cache_key(item))
        setattr(item, field.attname, "changed")
        assert repr(derive_cache_key(item)) != key, field.name


def test_the_personal_data_download_omits_the_files_of_a_hidden_exam(clock, course, learner):
    def upload_script(filename):
        store_upload(learner, CODE_FILE_RULE, SimpleUploadedFile(filename, b"x = 1"), "en", clock.now)

    def list_filenames():
        return {file["filename"] for file in student.client.get(reverse("courses:my_data")).json()["files"]}

    student = ExamClient(learner, make_exam(course))
    upload_script("before.py")
    assert list_filenames() == {"before.py"}
    clock.advance(minutes=1)
    student.start()
    upload_script("exam.py")
    submit_file(learner, "poisson/fit", "practice.py", "x = 2")
    student.finish()
    assert list_filenames() == {"before.py", "practice.py"}
    clock.advance(minutes=61)
    assert list_filenames() == {"before.py", "exam.py", "practice.py"}
