"""Expected values are from R: lm(dist ~ speed), confint() and t.test(dist ~ road) on the course's data."""

import base64
import html
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from courses.authoring.exporting import items
from courses.authoring.exporting.banks import Selection, VariantPool
from courses.authoring.exporting.formats import export_bank
from courses.authoring.exporting.layouts import LAYOUT_BUILDERS
from courses.authoring.exporting.limitations import ExportError, ExportReport
from grading.core.answers import Answer
from grading.grader import grade_answers
from grading.kinds import KIND_NAMES


def export_questions(bank, *names, report=None, **selection):
    content = export_bank("moodle", bank, Selection(names=names, **selection), report or ExportReport())
    return [element for element in ElementTree.fromstring(content) if element.get("type") != "category"]


def find_answer(question, number):
    """The first answer whose tolerance includes `number`, as Moodle grades."""
    for answer in question.iter("answer"):
        if abs(float(answer.findtext("text")) - number) <= float(answer.findtext("tolerance")):
            return answer
    return None


def get_score(question, number):
    answer = find_answer(question, number)
    return 0 if answer is None else float(answer.get("fraction")) / 100


def test_every_kind_has_a_layout():
    assert set(LAYOUT_BUILDERS) == set(KIND_NAMES)


@pytest.mark.parametrize(
    ("slug", "number", "score"),
    [
        ("cars/slope", 2.15, 1),
        ("cars/slope", 2.1549, 1),
        ("cars/slope", 2.17, 0),
        ("cars/slope", 4.31, 0.5),
        ("cars/p", 0.93384, 1),  # Welch
        ("cars/p", 0.93328, 1),  # pooled
        ("cars/p", 0.93355, 0),  # between the two
    ],
)
def test_numerical_question_scores_as_the_site_does(bank, slug, number, score):
    assert get_score(export_questions(bank, slug)[0], number) == score


def test_every_variant_accepts_the_same_numbers_as_the_site(bank):
    exercise = bank.exercises[0]
    exported = export_questions(bank, exercise.slug, pool=VariantPool.ALL)
    for question, element in zip(exercise.load_questions([0, 1, 2, 1001, 1002]), exported, strict=True):
        for step in range(-40, 41):
            text = f"{question.parts[0].key.values[0] + step * 0.00037:.6f}"
            assert get_score(element, float(text)) == grade_answers(question, {"answer": Answer(text)}).score


def test_derived_mistake_is_a_wrong_answer_with_feedback(bank):
    answer = find_answer(export_questions(bank, "cars/slope")[0], -1.75)
    assert answer.get("fraction") == "0"
    assert "coefficient" in answer.findtext("feedback/text")


def test_question_holds_its_maths_figures_and_own_data(bank):
    original, variant, _ = export_questions(bank, "cars/slope")
    text = original.findtext("questiontext/text")
    files = {file.get("name"): base64.b64decode(file.text) for file in original.iter("file")}
    assert r"\(\operatorname{logit}(\hat\beta_1) &lt; " in text
    assert "Levels of road, in order: wet, dry." in text
    assert sorted(re.findall(r'"@@PLUGINFILE@@/(.*?)"', text)) == sorted(files)
    assert len([content for content in files.values() if content.startswith(b"<svg")]) == 2
    assert files["cars.csv"].startswith(b"speed,dist,road\n4,2,wet")
    assert base64.b64decode(variant.find(".//file[@name='cars.csv']").text) != files["cars.csv"]
    assert [original.findtext(f"{tag}/text").strip() for tag in ("name", "hint", "generalfeedback")] == [
        "R1 Q1 : Slope",
        "<p>Read the table.</p>",
        "<p>It is 2.15.</p>",
    ]


def test_default_export_withholds_assessed_variants_and_hidden_lessons(bank):
    def get_keys(**selection):
        return {question.findtext("answer/text") for question in export_questions(bank, "cars/slope", **selection)}

    report = ExportReport()
    assert b"secret" not in export_bank("moodle", bank, Selection(), report)
    assert report.slugs_by_limitation["staff-only"] == ["hidden/secret"]
    assert (len(get_keys()), len(get_keys(pool=VariantPool.ASSESSED) - get_keys())) == (3, 2)
    assert len(export_questions(bank, "hidden", includes_staff_only=True)) == 1


def test_parts_become_a_cloze_and_an_essay_and_the_rest_is_listed(bank):
    report = ExportReport()
    cloze, essay = export_questions(bank, "cars/steps", "cars/code", report=report)
    number, word = re.findall(r"\{(\d+):([A-Z]+):(.*?)\}", cloze.findtext("questiontext/text"))
    assert (number[:2], word[:2]) == (("3", "NUMERICAL"), ("2", "SHORTANSWER"))
    assert [html.unescape(alternative) for alternative in word[2].split("~")] == [
        r"%100%a\*b}",
        "%100%positive",
        r"%0%negative#No: ~ \(\{x\&#125;\) #2",
    ]
    assert "Faster cars need longer." in essay.findtext("graderinfo/text")
    assert report.slugs_by_limitation["formula"] == ["cars/steps"]
    assert report.slugs_by_limitation["code"] == ["cars/code"]


def test_interval_has_a_field_for_each_end(bank):
    [cloze] = export_questions(bank, "cars/limits")
    keys = re.findall(r"\{1:NUMERICAL:%100%([\d.]+):", cloze.findtext("questiontext/text"))
    assert list(map(float, keys)) == pytest.approx([0.089283621, 4.2205755])


def test_wrong_options_cost_as_much_as_on_the_site(bank):
    [question] = export_questions(bank, "cars/several")
    assert [answer.get("fraction") for answer in question.iter("answer")] == ["100", "-50", "-50"]
    assert question.findtext("single") == "false"


def test_control_character_does_not_break_the_file(bank):
    content = export_bank("moodle", replace(bank, title="a/b\x08"), Selection(names=["cars/p"]), ExportReport())
    assert ElementTree.fromstring(content).findtext(".//category/text") == "$course$/top/a//b\ufffd/Cars/1. Two methods"


@pytest.mark.parametrize(
    ("name", "message"), [("cars/slop", "named “cars/slop”"), ("hidden", "exam-only"), ("cars/code", "none of the")]
)
def test_export_with_nothing_to_write_names_the_cause(bank, name, message):
    with pytest.raises(ExportError, match=message):
        export_questions(bank, name)


def test_export_past_the_size_limit_is_refused(bank, monkeypatch):
    monkeypatch.setattr(items, "MAX_EXPORT_BYTES", 1000)
    with pytest.raises(ExportError, match="larger than"):
        export_questions(bank)
