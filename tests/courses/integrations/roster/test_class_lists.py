"""Parsing and importing class lists in real-world formats."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from courses.common.tables import TableError
from courses.enrolment.learners import list_learners
from courses.enrolment.models import Role
from courses.integrations.roster.importer import import_class_list
from courses.integrations.roster.parser import read_class_list
from courses.reporting.gradebook.exports import serialize_workbook
from tests.support.factories import make_enrolment
from tests.support.staff import get_staff_url, get_text, parse_main

ADA = ("Ada Lovelace", "ada@example.edu", "007", "A")
MOODLE_PARTICIPANTS = (
    '\ufeff"First name","Last name","ID number","Email address",Groups\nAda,Lovelace,007,ada@example.edu,A\n'
)
MOODLE_GRADES = (
    '"First name",Surname,"ID number",Institution,Department,"Email address","Quiz: One (Real)",'
    '"Last downloaded from this course"\nAda,Lovelace,007,,,ada@example.edu,-,1700000000\n'
)
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (12),Current Score\n,,,,,Manual Posting,\n"
    "    Points Possible,,,,,10.00,(read only)\n"
    '"Lovelace, Ada",5150,007,ada@example.edu,A,9,90\n"Student, Test",5151,,0a1b2c3d4e5f,A,,\n'
)
CANVAS_SPLIT_NAMES = (
    "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Quiz (12)\n    Points Possible,,,,,,10.00\n"
    "Lovelace,Ada,5150,007,ada@example.edu,A,9\nStudent,Test,5151,,0a1b2c3d4e5f,A,\n"
)
TURKISH = "2027 Güz\n\nSıra No;ÖĞRENCİ NO;ADI;SOYADI;E-Posta;Şube\n1;007;Çağrı;Işık;c@example.edu;1\nToplam: 1\n"
THAI = "ลำดับ,รหัสนักศึกษา,ชื่อ-สกุล,อีเมล์,กลุ่ม\n1,007,สมชาย ใจดี,s@example.edu,1\n"
ESTONIAN = "Eesnimi\tPerekonnanimi\tE-post\tMatrikli nr\tRühm\nŠarlote\tÕunapuu\ts@example.edu\t007\t1\n"


def import_text(course, text, **options):
    return import_class_list(course, read_class_list(text.encode(), "class.csv"), **options)


def get_roster_rows(course):
    return list(course.enrolments.order_by("pk").values_list("name", "email", "student_id", "section"))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (MOODLE_PARTICIPANTS.encode(), ADA),
        (MOODLE_GRADES.encode(), (*ADA[:3], "")),
        (CANVAS.encode(), ADA),
        (b'Student,ID,SIS Login ID,Section\n"Lovelace, Ada",5150,ada,A\n', ("Ada Lovelace", "", "", "A")),
        (b"NAME;SURNAME;e_mail;student no.;group\n;;;;\nAda;Lovelace;ada@example.edu;007;A\n", ADA),
        (b'Name\n"Martin King, Jr."\n', ("Martin King, Jr.", "", "", "")),
        (serialize_workbook([["Autumn"], [], ["Full name", "Email", "Student ID", "Section"], ADA]), ADA),
        (CANVAS_SPLIT_NAMES.encode(), ADA),
        (TURKISH.encode("utf-16"), ("Çağrı Işık", "c@example.edu", "007", "1")),
        (THAI.encode(), ("สมชาย ใจดี", "s@example.edu", "007", "1")),
        (ESTONIAN.encode("utf-16"), ("Šarlote Õunapuu", "s@example.edu", "007", "1")),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_list_is_read_however_it_was_saved(data, expected):
    result = read_class_list(data, "class")
    assert ([entry[1:5] for entry in result.entries], result.bad_rows) == ([expected], [])


def test_an_id_that_pandas_wrote_as_a_decimal_is_restored_to_an_integer():
    result = read_class_list(b"Name,ID\nAda,20231001.0\nBob,\nEve,12.05\n", "class.csv")
    assert [entry.student_id for entry in result.entries] == ["20231001", "", "12.05"]


@pytest.mark.parametrize("student_id", ["7.0", "B7.0"])
def test_a_enrolment_that_an_lms_gave_such_an_id_is_still_matched(course, student_id):
    course.enrolments.create(name="Ada", student_id=student_id)
    plan = import_text(course, f"Name,ID\nAda,{student_id}\n")
    assert (plan.added, plan.bad_rows) == ([], [])


def test_a_list_without_a_header_is_rejected_with_the_fix():
    with pytest.raises(TableError, match="Add a first row"):
        read_class_list(b"Ada Lovelace,ada@example.edu\n", "class.csv")


@pytest.mark.parametrize(
    ("row", "expected_message"),
    [
        ("Bob,not-an-address,2,", "not an e-mail address"),
        (",bob@example.edu,2,", "no name"),
        ("Bob,,1.23457E+11,", "rounded the ID"),
        ("Bob,,2,wizard", "not a role"),
        ("Bob,ADA@example.edu,2,", "line 2"),
        ("Bob,,1,", "line 2"),
        ("Exported on 2 January", "a note"),
        ("Fisher, Bob,bob@example.edu,2,student", "more cells"),
        ("B" * 201 + ",,2,", "over 200"),
    ],
)
def test_a_invalid_row_is_reported_and_the_others_are_imported(course, row, expected_message):
    plan = import_text(course, f"Name,Email,ID,Role\nAda,ada@example.edu,1,\n{row}\n")
    [(line, message)] = plan.bad_rows
    assert line == 3 and expected_message in message
    assert get_roster_rows(course) == [("Ada", "ada@example.edu", "1", "")]


@pytest.mark.parametrize(
    "text",
    [
        CANVAS,
        TURKISH,
        "Name\nAda\nBob\n",
        "Email\nada@example.edu\n",
        "Name,ID\nAda,1\nAda,2\nAda,\n",
        "Name,ID\nAda,\nAda,1\n",
    ],
)
def test_importing_twice_changes_nothing(course, text):
    import_text(course, text)
    before = get_roster_rows(course)
    second_plan = import_text(course, text)
    assert before and (second_plan.added, second_plan.updated, get_roster_rows(course)) == ([], [], before)


def test_a_later_list_updates_but_erases_neither_cells_nor_leading_zeros(course):
    import_text(course, MOODLE_PARTICIPANTS)
    import_text(course, "Name,ID,Email,Section\nAda Lovelace,7,,B\n")
    assert get_roster_rows(course) == [(*ADA[:3], "B")]


def test_an_email_under_another_id_is_not_matched_to_the_same_person(course):
    import_text(course, MOODLE_PARTICIPANTS)
    assert import_text(course, "Name,ID,Email\nEve,9,ada@example.edu\n").bad_rows
    assert get_roster_rows(course) == [ADA]


def test_signing_up_under_a_name_or_an_email_does_not_give_the_enrolment(course, learner):
    learner.user.email = learner.user.username = "ada@example.edu"
    learner.user.save()
    import_text(course, MOODLE_PARTICIPANTS)
    assert course.enrolments.get(student_id="007").user is None


def test_a_list_gives_roles_but_never_demotes_an_instructor(course):
    teacher = make_enrolment(course, Role.INSTRUCTOR, "John", student_id="1")
    import_text(course, 'Name,ID,Roles\nJohn,1,Student\nGertrude,2,"Student, Non-editing teacher"\n')
    assert dict(course.enrolments.values_list("name", "role")) == {
        teacher.name: Role.INSTRUCTOR,
        "Gertrude": Role.ASSISTANT,
    }


def test_the_absent_are_deactivated_only_when_asked_and_never_beside_a_invalid_row(course):
    import_text(course, "Name,ID\nAda,1\nBob,2\n")
    import_text(course, "Name,ID\nAda,1\n")
    import_text(course, "Name,ID\nAda,1\n,2\n", deactivate_absent=True)
    assert not course.enrolments.filter(is_active=False).exists()
    import_text(course, "Name,ID\nAda,1\n", deactivate_absent=True)
    assert course.enrolments.get(is_active=False).name == "Bob"


def test_the_preview_writes_nothing_and_is_shown_again_if_the_roster_has_changed(course, instructor_client):
    def confirm(preview):
        fields = {field["name"]: field["value"] for field in parse_main(preview).select("input[type=hidden]")}
        return instructor_client.post(get_staff_url("roster_confirm"), fields)

    upload = {"file": SimpleUploadedFile("class.csv", b"Name,ID\nAda,1\nBob,2\n"), "language": "en"}
    preview = instructor_client.post(get_staff_url("roster_import"), upload)
    assert "2 New" in get_text(parse_main(preview)) and course.enrolments.count() == 1
    import_text(course, "Name,ID\nAda,1\n")
    second = confirm(preview)
    assert "1 New" in get_text(parse_main(second)) and course.enrolments.count() == 2
    assert confirm(second).status_code == 302 and course.enrolments.count() == 3


@pytest.mark.parametrize(
    ("text", "language", "encoding", "expected_name"),
    [
        (TURKISH, "tr", "cp1254", "Çağrı Işık"),
        ("Ad Soyad\nÇağrı Işık\n", "tr", "cp1254", "Çağrı Işık"),
        (THAI, "th", "cp874", "สมชาย ใจดี"),
        (ESTONIAN, "et", "cp1257", "Šarlote Õunapuu"),
    ],
)
def test_read_class_list_requires_the_language_of_a_legacy_code_page(text, language, encoding, expected_name):
    data = text.encode(encoding)
    assert [entry.name for entry in read_class_list(data, "class.csv", language).entries] == [expected_name]
    with pytest.raises(TableError, match="language"):
        read_class_list(data, "class.csv", "en")


@pytest.mark.parametrize(
    "footer",
    ["Total students,,2", "Total students,2", "Total number of students: 2", "Student count,,2", ",Öğrenci sayısı,2"],
)
def test_read_class_list_skips_a_total_row(footer):
    result = read_class_list(f"Name,Email,ID\nCount Basie,,1\nรวมพร ใจดี,,3\n{footer}\n".encode(), "class.csv")
    assert ([entry.name for entry in result.entries], result.bad_rows) == (["Count Basie", "รวมพร ใจดี"], [])


@pytest.mark.parametrize("placeholder", ["N/A", "-", "n.a.", "#N/A", "TBD", "0000", "?", "yok"])
def test_import_treats_a_placeholder_id_as_empty(course, placeholder):
    import_text(course, f"Name,Student ID,Email\nAda Lovelace,{placeholder},ada@example.edu\n")
    import_text(course, f"Name,Student ID,Email\nBo Chen,{placeholder},bo@example.edu\n")
    assert get_roster_rows(course) == [
        ("Ada Lovelace", "ada@example.edu", "", ""),
        ("Bo Chen", "bo@example.edu", "", ""),
    ]


def test_import_replaces_a_stored_placeholder_id(course):
    course.enrolments.create(name="Ada", email="ada@example.edu", student_id="N/A")
    import_text(course, "Name,ID,Email\nAda,7,ada@example.edu\n")
    assert get_roster_rows(course) == [("Ada", "ada@example.edu", "7", "")]


@pytest.mark.parametrize(
    ("name", "email", "is_rejected"),
    [("Bo Chen", "bo@example.edu", True), ("Ada King", ADA[1], False), (ADA[0], "king@example.edu", False)],
)
def test_import_rejects_a_change_of_both_name_and_email(course, name, email, is_rejected):
    import_text(course, MOODLE_PARTICIPANTS)
    plan = import_text(course, f"Name,ID,Email\n{name},007,{email}\n")
    assert ["belongs to Ada Lovelace" in row.message for row in plan.bad_rows] == [True] * is_rejected
    assert get_roster_rows(course) == [ADA if is_rejected else (name, email, "007", "A")]


def test_section_filters_match_each_of_several_groups(course, instructor_client):
    import_text(course, 'Name,Groups\nAda,"Tuesday, Project (A)"\nBo,Tuesday\nCy,Tuesday late\nDi,tuesday\n')
    for section, expected_names in {"Tuesday": ["Ada", "Bo"], "Project (A)": ["Ada"], "Project": []}.items():
        assert [learner.name for learner in list_learners(course, section)] == expected_names
        for route in ("roster", "gradebook"):
            page = parse_main(instructor_client.get(get_staff_url(route), {"section": section}))
            assert [link.text for link in page.select("tbody th a")] == expected_names
            assert "Project (A)" in [
                option["value"] for option in page.select("#section option, [name=section] option")
            ]
