"""The bundled course Introductory statistics, and its selection on the page that starts a course."""

import pytest

from courses.authoring.editing.models import Revision
from courses.authoring.editing.sources import build_proposed_files
from courses.content.files import read_directory
from courses.content.validation import validate_course
from fixtures import STARTER_COURSES
from tests.support.factories import make_client


@pytest.mark.needs("sandbox", "R")
def test_intro_course_validates_with_its_solutions_and_samples(sandbox):
    files = read_directory(STARTER_COURSES["intro"])
    # Smaller pools of variants save time.
    for path, content in files.contents.items():
        files = files.with_file(path, content.replace(b"count: 10", b"count: 2"))
    report = validate_course(files, sandbox)
    assert (list(map(str, report.errors + report.warnings)), report.not_run) == ([], {})
    assert report.exercises >= 80
    assert report.code_runs > 0


@pytest.mark.parametrize(("source", "expected_id"), [("intro", "intro"), ("glm", "glm"), ("", "glm"), ("../x", None)])
def test_new_course_form_selects_the_bundled_course(instructor, source, expected_id):
    instructor.user.can_create_courses = True
    instructor.user.save()
    make_client(instructor).post("/new-course/", {"title": "Autumn", "time_zone": "UTC", "source": source})
    proposals = [build_proposed_files(revision, None, print) for revision in Revision.objects.all()]
    id_lines = [files.contents["course.yaml"].decode().splitlines()[1] for files in proposals]
    assert id_lines == ([f"id: {expected_id}"] if expected_id else [])
