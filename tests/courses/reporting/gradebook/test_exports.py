import csv
import io
import zipfile
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.utils import timezone
from python_calamine import CalamineWorkbook

from fitmark.cli import main
from tests.support.factories import make_assignment, make_enrolment, submit_answer
from tests.support.staff import BASELINE, RATE_RATIO, fetch_export, fetch_text, get_staff_url


def fetch_rows(client, name):
    return list(csv.reader(io.StringIO(client.get(get_staff_url("export", name)).content.decode())))


@pytest.fixture
def graded_class(course):
    item = make_assignment(course, RATE_RATIO, points=5).items.get()
    make_assignment(course, BASELINE, title="Unopened", opens_at=timezone.now() + timedelta(hours=1))
    submit_answer(
        make_enrolment(course, name="Işık, Ayşe", student_id="00123", email="a@example.edu", section="A"), item
    )
    make_enrolment(course, name="Points Possible", email="b@example.edu")
    make_enrolment(course, name="Self-enrolled")


def test_the_csv_has_a_column_for_each_exercise_and_leaves_unattempted_ones_empty(instructor_client, learner):
    submit_answer(learner, RATE_RATIO)
    submit_answer(learner, BASELINE, "9.99")
    [row] = fetch_export(instructor_client)
    assert [row[name] for name in (RATE_RATIO, BASELINE, "poisson/link")] == ["1.00", "0.00", ""]
    assert row["Practice total (out of 7)"] == "1.00"


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1+1", " =1+1"])
def test_a_name_is_never_a_formula_in_csv(course, instructor_client, name):
    make_enrolment(course, name=name)
    assert fetch_export(instructor_client)[0]["Name"] == f"'{name}"


def test_the_workbook_keeps_text_as_text_and_scores_as_numbers(course, instructor_client):
    submit_answer(make_enrolment(course, name="=1+1", student_id="00123"), RATE_RATIO)
    file = io.BytesIO(instructor_client.get(get_staff_url("export", "xlsx")).content)
    sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False)
    headings, values = sheet.to_python()
    row = dict(zip(headings, values, strict=True))
    assert (row["Name"], row["Student ID"], row[RATE_RATIO]) == ("=1+1", "00123", 1.0)
    assert b"<f>" not in zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")


def test_moodle_gets_only_rows_that_it_can_match(instructor_client, graded_class):
    assert fetch_rows(instructor_client, "moodle") == [
        ["ID number", "Full name", "Practice (out of 7)", "Homework (out of 5)"],
        ["00123", "Işık, Ayşe", "0.00", "5.00"],
    ]
    assert [row[0] for row in fetch_rows(instructor_client, "moodle-email")] == [
        "Email address",
        "a@example.edu",
        "b@example.edu",
    ]
    assert "2 learners are left out" in fetch_text(instructor_client, get_staff_url("exports"))


def test_canvas_gets_its_five_columns_and_one_row_of_points_possible(instructor_client, graded_class):
    assert fetch_rows(instructor_client, "canvas") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Practice", "Homework"],
        ["Points Possible", "", "", "", "", "7", "5.00"],
        ["Işık, Ayşe", "", "00123", "a@example.edu", "A", "0.00", "5.00"],
        ["points possible", "", "", "b@example.edu", "", "0.00", "0.00"],
    ]


def test_assignments_with_one_title_get_different_columns(course, instructor_client, learner):
    make_assignment(course, RATE_RATIO)
    make_assignment(course, RATE_RATIO)
    headings = fetch_rows(instructor_client, "csv")[0]
    assert len(set(headings)) == len(headings) == 4 + 4 + 7 + 2


def test_the_file_is_the_same_in_every_language(instructor_client, graded_class):
    url = get_staff_url("export", "csv")
    assert instructor_client.get(url, headers={"Accept-Language": "tr"}).content == instructor_client.get(url).content


def test_the_command_writes_what_the_site_gives(instructor_client, graded_class):
    result = CliRunner().invoke(main, ["gradebook", "small", "--section", "A"])
    assert list(csv.DictReader(io.StringIO(result.stdout))) == fetch_export(instructor_client, section="A")
    assert "Işık, Ayşe" in result.stdout


def test_the_command_names_excluded_learners(graded_class):
    assert "Self-enrolled" in CliRunner().invoke(main, ["gradebook", "small", "--format", "canvas"]).stderr


def test_the_command_lists_the_courses_when_one_is_unknown(course):
    result = CliRunner().invoke(main, ["gradebook", "smal"])
    assert (result.exit_code, result.stderr) == (1, 'Error: There is no course "smal". This site has: small.\n')


@pytest.mark.parametrize("name", ["moodle", "moodle-email", "canvas"])
def test_lms_exports_omit_withheld_scores_unless_requested(course, instructor_client, name):
    make_enrolment(course, student_id="s1", email="ada@example.org")
    make_assignment(course, BASELINE, title="Exam", feedback_release="after-close")

    def has_exam_column(format_name, **parameters):
        return any("Exam" in heading for heading in fetch_export(instructor_client, format_name, **parameters)[0])

    assert not has_exam_column(name)
    assert has_exam_column(name, withheld="include") and has_exam_column("csv")
    assert "would show them: Exam." in fetch_text(instructor_client, get_staff_url("exports"))
    page = instructor_client.get(get_staff_url("exports"), {"withheld": "include"}).text
    assert f"{get_staff_url('export', name)}?withheld=include" in page
    course.assignments.update(feedback_release="at-once")
    assert has_exam_column(name)
