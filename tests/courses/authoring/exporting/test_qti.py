import io
import re
import zipfile
from xml.etree import ElementTree

import pytest

from courses.authoring.exporting.banks import Selection
from courses.authoring.exporting.formats import export_bank
from courses.authoring.exporting.limitations import ExportReport


def export_quiz(bank, slug, report=None):
    content = export_bank("qti", bank, Selection(names=[slug]), report or ExportReport())
    archive = zipfile.ZipFile(io.BytesIO(content))
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    assert {file.get("href") for file in manifest.findall(".//{*}file")} == {*archive.namelist()} - {"imsmanifest.xml"}
    path = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']").get("href")
    return ElementTree.fromstring(re.sub(rb' xmlns=".*?"', b"", archive.read(path))), archive


def get_metadata(item):
    return {field.findtext("fieldlabel"): field.findtext("fieldentry") for field in item.iter("qtimetadatafield")}


def get_ranges(item):
    return [
        (float(low.text), float(high.text)) for low, high in zip(item.iter("vargte"), item.iter("varlte"), strict=True)
    ]


def test_variants_are_a_group_with_their_files(bank):
    quiz, archive = export_quiz(bank, "cars/slope")
    group = quiz.find("assessment/section/section")
    assert (group.findtext(".//selection_number"), len(group.findall("item"))) == ("1", 3)
    paths = re.findall(r'"(files/.*?)"', group.findtext("item/presentation/material/mattext"))
    assert [archive.read(path)[:4] for path in paths] == [b"<svg", b"<svg", b"spee"]


def test_mistakes_are_feedback_because_canvas_accepts_every_range(bank):
    report = ExportReport()
    item = export_quiz(bank, "cars/slope", report)[0].find(".//item")
    assert get_ranges(item) == [pytest.approx((2.15492958 - 0.0051, 2.15492958 + 0.0051))]  # coef() in R
    assert "If you answered 4.310:" in item.findtext("itemfeedback[@ident='general_incorrect_fb']//mattext")
    assert {"mistakes", "partial-credit", "hints"} == set(report.slugs_by_limitation)


def test_each_accepted_method_has_a_range(bank):
    ranges = get_ranges(export_quiz(bank, "cars/p")[0])
    welch, pooled = 0.93384269, 0.93327669  # t.test() in R
    numbers = (welch, pooled, (welch + pooled) / 2)
    assert [any(low <= number <= high for low, high in ranges) for number in numbers] == [True, True, False]


def test_blanks_become_questions_that_share_the_points(bank):
    choice, number = export_quiz(bank, "cars/sentence")[0].iter("item")
    assert get_metadata(choice) == {"question_type": "multiple_choice_question", "points_possible": "0.5"}
    assert get_metadata(number) == {"question_type": "numerical_question", "points_possible": "0.5"}
    option_id = choice.findtext(".//respcondition[setvar]//varequal")
    assert choice.findtext(f".//response_label[@ident='{option_id}']//mattext") == "<div>rises</div>"
    assert "The distance …… by <strong>[ ? ]</strong> feet." in number.findtext("presentation/material/mattext")


def test_multiple_answers_require_the_right_options_only(bank):
    test = export_quiz(bank, "cars/several")[0].find(".//respcondition[setvar]/conditionvar/and")
    assert [child.tag for child in test] == ["varequal", "not", "not"]
