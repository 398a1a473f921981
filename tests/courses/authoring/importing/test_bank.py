"""Reading a bank, grouping its questions, and the limits."""

import base64
import re

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from courses.authoring.importing import lessons, moodle_xml
from courses.authoring.importing.bank import import_bank
from courses.authoring.importing.formulas import evaluate_formula
from courses.authoring.importing.lessons import Capacity
from courses.authoring.importing.report import BankError, QuestionError
from courses.content.files import read_directory
from fitmark.cli import main
from tests.support.banks import (
    DATA_DIRECTORY,
    create_bank,
    create_category,
    create_question,
    import_course,
    import_sample,
)

ENTITIES = b'<!DOCTYPE quiz [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><quiz>&b;</quiz>'


def create_answer(text, fraction=100):
    return f'<answer fraction="{fraction}"><text>{text}</text></answer>'


def create_file(name, content):
    return f'<file name="{name}" encoding="base64">{base64.b64encode(content).decode()}</file>'


def test_replicas_become_variants_with_their_own_keys_and_files():
    course = import_sample("r-exams.xml")
    assert [lesson.id for lesson in course.source.lessons] == ["five-types"]
    assert list(course.questions) == ["rate", "waiting", "shape", "link", "claims"]
    xml = (DATA_DIRECTORY / "r-exams.xml").read_text(encoding="utf-8")
    files = re.findall(r'<file name="crab.csv" encoding="base64">([^<]+)', xml)
    for variant, key, file in zip((0, 1001, 1), ("1.684", "1.604", "1.795"), files, strict=True):
        question = course.questions["rate"][variant]
        scores = {text: course.grade_responses(question, [text]).score for text in ("1.684", "1.604", "1.795")}
        assert [text for text, score in scores.items() if score] == [key]
        [path] = re.findall(r"attachment:([^)]+)", course.get_text(question).prompt)
        assert course.source.files.contents[f"five-types/{path}"] == base64.b64decode(file)
        assert list(question.displays) == [f"image:attachment:{path}"]


@pytest.mark.parametrize(
    "data, message",
    [
        (ENTITIES, "DOCTYPE"),
        (ENTITIES.decode().encode("utf-16"), "DOCTYPE"),
        (b'<!DOCTYPE quiz SYSTEM "quiz.dtd"><quiz/>', "DOCTYPE"),
        (b"<quiz><question></quiz>", "mismatched tag: line 1"),
        (b"", "not readable XML"),
        (b"<html/>", "root element is <html>"),
        (b"<quiz/>", "no questions"),
    ],
)
def test_unreadable_bank_is_rejected(data, message):
    with pytest.raises(BankError, match=message):
        import_bank(data)


def test_oversized_bank_is_rejected():
    with pytest.raises(BankError, match="over 64 MiB"):
        import_bank(bytes(moodle_xml.MAX_BANK_BYTES + 1))


@pytest.mark.parametrize(
    "options, reason",
    [
        ({"body": create_answer("1", 50)}, "No answer earns full marks"),
        ({"body": create_answer("*", 0) + create_answer("1")}, "No answer earns full marks"),
        ({"body": create_answer("one")}, "“one” is not a number"),
        ({"body": create_answer("nan")}, "“nan” is not a number"),
        ({"question_type": "multichoice"}, "fewer than two options"),
        ({"question_type": "cloze"}, "no gaps"),
        ({"question_type": "cloze", "text": "{1:SA:=a"}, "no closing brace"),
        ({"question_type": "calculated", "body": create_answer("exec(1)")}, "exec(1) cannot be evaluated"),
        ({"text": "<b>" * 3000}, "nested too deeply"),
        ({"text": "\U0001f600" * 120_000}, "over 450 kB"),
        ({"text": '<a href="@@PLUGINFILE@@/a">a</a>', "files": create_file("a", bytes(2**21 + 1))}, "over 2 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_question_is_listed_and_others_are_imported(options, reason):
    course = import_course(create_bank(create_question("bad", **options), create_question("good")))
    [(name, actual_reason)] = course.report.skipped
    assert name == "bad" and reason in actual_reason
    assert list(course.questions) == ["good"]


@pytest.mark.parametrize("name", ["../../course.yaml", "..\\a.csv", ".hidden", "Thumbs.db", "ก" * 200, "a, b.csv"])
def test_file_name_stays_inside_its_lesson(name, tmp_path):
    question = create_question(text=f'<a href="@@PLUGINFILE@@/{name}">a</a>', files=create_file(name, b"1"))
    import_course(create_bank(question)).source.files.write(tmp_path)
    [path] = [path for path, data in read_directory(tmp_path).contents.items() if data == b"1"]
    assert re.fullmatch(r"questions/files/\w+/[^/]+", path)


@pytest.mark.parametrize("text", ["1e3", ".5e3", "no", "true", "null", "a: b", "it's #1", r"\nu", "010", "a\tb", '"a"'])
def test_short_answer_survives_yaml(text):
    course = import_course(create_bank(create_question(text, text, create_answer(text), "shortanswer")))
    [variants] = course.questions.values()
    assert variants[0].parts[0].key.rules[0].pattern == text


def test_names_with_markup_stay_text():
    names = ["{{ a }} $x^$", "![a](b)", "ค่าเฉลี่ย", "ค่าเฉลี่ย 2"]
    course = import_course(create_bank(create_category("$course$/top/a//b {#c} $x^$"), *map(create_question, names)))
    assert course.source.lessons[0].original.title == "a/b {#c} $x^$"
    assert len(course.source.exercises) == 4


def test_unused_file_and_category_description_are_reported():
    category = create_category("a").replace("</question>", "<info><text>Week 1</text></info></question>")
    file = create_file("a.csv", b"1")
    questions = create_question(files=file), create_question("d", question_type="description", files=file)
    report = import_bank(create_bank(category, create_category("a/b"), *questions)).report
    assert report.changes == {
        "A file that its text does not refer to was left out.": ["q", "d"],
        "A description became text of the lesson.": ["d"],
        "The description of a category was left out.": ["a"],
    }


@pytest.mark.parametrize(
    "question_type, setting, expected",
    [
        ("multichoice", "<answernumbering>abc</answernumbering>", "no letters or numbers"),
        ("multichoice", "<shownumcorrect/>", "count the right responses"),
        ("multichoice", "<hint><text>a</text><clearwrong/></hint>", "clear the wrong ones"),
        ("multichoice", '<hint><text>&lt;span lang="et" class="multilang">a</text></hint>', "several languages"),
        ("essay", "<attachments>1</attachments><filetypeslist>.pdf</filetypeslist>", "number and size of attachments"),
    ],
)
def test_removed_setting_is_reported(question_type, setting, expected):
    question = create_question(body=create_answer("a") + create_answer("b", 0) + setting, question_type=question_type)
    [message] = import_bank(create_bank(question)).report.changes
    assert expected in message


def test_many_categories_share_lessons():
    data = create_bank(*(create_category(f"c{index}") + create_question() for index in range(3)))
    bank = import_bank(data, capacity=Capacity(lesson_count=2))
    assert (bank.lesson_ids, bank.report.exercise_count) == (["c0"], 3)
    assert b"## c1\n\n@exercise q-2" in bank.contents["c0/lesson.md"]


def test_replicas_beyond_one_file_are_split(monkeypatch):
    monkeypatch.setattr(lessons, "_MAX_LESSON_BYTES", 4500)
    replicas = [create_question(f"R{index} Q1 : big", f"{index} {'word ' * 300}") for index in range(4)]
    report = import_bank(create_bank(*replicas)).report
    assert (report.question_count, report.exercise_count, report.lesson_count) == (4, 2, 2)
    assert "split over several exercises" in next(iter(report.changes))


def test_questions_beyond_capacity_are_listed():
    report = import_bank(create_bank(*map(create_question, "abc")), capacity=Capacity(variant_count=2)).report
    assert [name for name, _reason in report.skipped] == ["c"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"19.e+-*/%(),?:<!", "**", "{a}", "{b}", "round(", "log(", "decbin("]), max_size=9))
def test_any_formula_gives_a_number_or_a_reason(tokens):
    try:
        assert isinstance(evaluate_formula("".join(tokens), {"a": "-1e300"}), float)
    except QuestionError as error:
        assert "cannot be evaluated" in str(error)


def test_command_writes_course_and_report_once(tmp_path):
    arguments = ["import", str(DATA_DIRECTORY / "moodle-export.xml"), str(tmp_path / "bank")]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0 and "Not imported: select: " in result.output
    assert "Not imported: select: " in (tmp_path / "bank" / "import-report.txt").read_text(encoding="utf-8")
    assert "numbers/exercises.yaml" in read_directory(tmp_path / "bank").contents
    assert "is not empty" in CliRunner().invoke(main, arguments).output
