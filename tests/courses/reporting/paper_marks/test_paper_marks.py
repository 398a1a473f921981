import io
from decimal import Decimal

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from courses.assessment.instances.draws import get_assigned_items
from courses.assessment.manual_grading.overrides import set_override
from courses.assessment.scores.models import MarkChange, Override, Score
from courses.common.tables import TableError
from courses.enrolment.learners import list_learners
from courses.reporting.paper_marks.sheets import MarkSheet
from courses.reporting.paper_marks.spreadsheets import read_marks, write_template
from tests.support.factories import make_assignment, make_enrolment


@pytest.fixture
def assignment(course):
    make_enrolment(course, name="Ayşe Işık", student_id="007", email="ayse@example.org")
    make_enrolment(course, name="=Bo Li", student_id="8")
    make_enrolment(course, name="Sam Twin", student_id="9")
    make_enrolment(course, name="Sam Twin", student_id="10")
    return make_assignment(course, "poisson/link", "poisson/baseline", points=4)


def get_url(name, assignment):
    return reverse(f"courses:{name}", args=["small", assignment.pk])


def get_cell_name(assignment, student_id, index):
    return f"mark-{assignment.course.enrolments.get(student_id=student_id).pk}-{assignment.items.all()[index].pk}"


def confirm_preview(client, assignment, preview, comment=""):
    form = {"marks": preview.context["signed"], "comment": comment}
    return client.post(get_url("paper_marks_confirm", assignment), form)


def get_scores():
    return set(
        Score.objects.filter(is_overridden=True).values_list("enrolment__student_id", "item__position", "fraction")
    )


def parse_marks(assignment, content, language="en"):
    sheet = MarkSheet(assignment, list_learners(assignment.course))
    parsed = read_marks(sheet, content.encode() if isinstance(content, str) else content, "marks.csv", language)
    student_ids = {learner.pk: learner.student_id for learner in sheet.learners}
    numbers = {column.item.pk: column.number for column in sheet.columns}
    return {
        (student_ids[pk], numbers[item_id]): points for (pk, item_id), points in parsed.entries.items()
    }, parsed.errors


def test_grid_previews_then_stores_marks_with_an_audit_trail(assignment, assistant, assistant_client):
    form = {get_cell_name(assignment, "007", 0): "2,5", get_cell_name(assignment, "8", 1): "0"}
    preview = assistant_client.post(get_url("paper_marks", assignment), form)
    assert "Marks to save: 2" in preview.text
    assert get_scores() == set()
    for _click in range(2):
        assert confirm_preview(assistant_client, assignment, preview, "Paper").status_code == 302
    assert get_scores() == {("007", 0, 0.625), ("8", 1, 0)}
    assert sorted(MarkChange.objects.values_list("after", "cause", "actor", "comment")) == [
        (fraction, "override", assistant.user_id, "Paper") for fraction in (0, 0.625)
    ]


@pytest.mark.parametrize("text", ["4.01", "-1", "abs", "nan", "1e999"])
def test_grid_refuses_a_bad_mark_and_keeps_the_others_typed(assignment, assistant_client, text):
    form = {get_cell_name(assignment, "007", 0): text, get_cell_name(assignment, "007", 1): "3.25"}
    response = assistant_client.post(get_url("paper_marks", assignment), form)
    assert response.status_code == 400
    assert "is not a number from 0 to 4" in response.text
    assert 'value="3.25"' in response.text


def test_emptied_cell_removes_a_mark_and_an_untouched_one_keeps_a_colleagues(assignment, assistant_client):
    learner = assignment.course.enrolments.get(student_id="007")
    for item in assignment.items.all():
        set_override(learner, item.exercise, item, 0.5, "", None)
    emptied, untouched = (get_cell_name(assignment, "007", index) for index in (0, 1))
    form = {emptied: "", f"{emptied}-original": "2", untouched: "", f"{untouched}-original": ""}
    confirm_preview(assistant_client, assignment, assistant_client.post(get_url("paper_marks", assignment), form))
    assert get_scores() == {("007", 1, 0.5)}


def test_mark_that_changed_since_the_preview_is_previewed_again(assignment, assistant_client):
    form = {get_cell_name(assignment, student_id, 0): "4" for student_id in ("007", "8")}
    preview, item = assistant_client.post(get_url("paper_marks", assignment), form), assignment.items.first()
    set_override(assignment.course.enrolments.get(student_id="8"), item.exercise, item, 0.25, "See me", None)
    second_preview = confirm_preview(assistant_client, assignment, preview)
    assert get_scores() == {("007", 0, 1), ("8", 0, 0.25)}
    confirm_preview(assistant_client, assignment, second_preview)
    assert Override.objects.filter(fraction=1, comment="See me").count() == 1


def test_import_stores_only_the_items_that_a_learner_drew(assignment, assistant_client):
    assignment.draw_counts = {"A": 1}
    assignment.save()
    assignment.items.update(pool="A")
    file = SimpleUploadedFile("marks.csv", b"Student ID,poisson/link,poisson/baseline\n8,1,1\n")
    preview = assistant_client.post(get_url("paper_marks_import", assignment), {"file": file, "language": "en"})
    assert "was not drawn" in preview.text
    confirm_preview(assistant_client, assignment, preview)
    pk = assignment.course.enrolments.get(student_id="8").pk
    assert get_scores() == {("8", get_assigned_items(assignment, [pk])[pk][0].position, 0.25)}


@pytest.mark.parametrize("fields", [{"is_shuffled": True}, {"draw_counts": {"A": 1}}])
def test_numbered_heading_is_refused_if_papers_differ_in_order(assignment, fields):
    vars(assignment).update(fields)
    with pytest.raises(TableError, match="“Q1” may mean different exercises"):
        parse_marks(assignment, "Student ID,Q1\n8,1\n")


def test_dropping_an_item_does_not_move_its_marks_to_the_next(assignment):
    assignment.items.filter(position=0).update(is_dropped=True)
    with pytest.raises(TableError, match="“Q2” may mean different exercises"):
        parse_marks(assignment, "Student ID,Q1,Q2\n8,1,3\n")
    assert parse_marks(assignment, "Student ID,poisson/link,poisson/baseline\n8,1,3\n") == ({("8", 2): 3}, [])


def test_template_is_read_by_slug_after_the_items_are_reordered(assignment):
    template = write_template(MarkSheet(assignment, list_learners(assignment.course)))
    assert '"\'=Bo Li"' in template
    assignment.items.filter(position=0).update(position=5)
    assert parse_marks(assignment, template.replace('"8","","","",""', '"8","","",3,""')) == ({("8", 2): 3}, [])


@pytest.mark.parametrize(
    "content",
    [
        "Student ID,Q1,Q2\n007,2.5,\n",
        "Midterm\nID number;1;Total\n7;2,5;2,5\n8;-;0\n",
        "E-mail\tThe link\nAYSE@example.org\t2.50\n",
        'Name,Question 1 (4)\n"Isik, Ayse",2.5\n',
        "Öğrenci numarası;Soru 1\n007;2,5\n".encode("cp1254"),
    ],
)
def test_read_marks_accepts_common_layouts(assignment, content):
    assert parse_marks(assignment, content, "tr") == ({("007", 1): Decimal("2.5")}, [])


def test_read_marks_accepts_a_workbook(assignment):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
        worksheet = workbook.add_worksheet()
        worksheet.write_row(0, 0, ["Student ID", 1, 2])
        worksheet.write_row(1, 0, [7, 7 / 3, 0])
    assert parse_marks(assignment, buffer.getvalue()) == ({("007", 1): Decimal("2.33"), ("007", 2): 0}, [])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Ayşe Işık,99,1", "No learner"),
        ("Ayşe Işık,8,1", "more than one learner"),
        ("Sam Twin,,1", "more than one learner"),
        (",8,1\n,8,2", "more than one row"),
        (",8,5", "not a number from 0 to 4"),
        (",8,2,5", "more cells than the header"),
    ],
)
def test_read_marks_never_guesses(assignment, rows, message):
    entries, errors = parse_marks(assignment, f"Name,Student ID,Q1\nSam Twin,10,4\n{rows}\n")
    assert entries == {("10", 1): 4}
    assert errors[0][0] == 3
    assert message in errors[0][1]


@pytest.mark.parametrize(("header", "message"), [("Name,Total", "No header"), ("Name,Q1,The link", "Several columns")])
def test_read_marks_refuses_an_unclear_header(assignment, header, message):
    with pytest.raises(TableError, match=message):
        parse_marks(assignment, f"{header}\nSam Twin,1\n")
