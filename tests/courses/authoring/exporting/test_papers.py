import base64
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from courses.authoring.exporting.banks import VariantPool, create_directory_bank
from courses.authoring.exporting.limitations import ExportError, ExportReport
from courses.authoring.exporting.paper import documents
from courses.authoring.exporting.paper.documents import PaperSettings, create_versions, write_papers
from courses.content.builder import build_course
from courses.content.displays.schemas import Picture
from fitmark.cli import main
from tests.support.banks import import_sample
from tests.support.pdfs import read_pdf_text

pytestmark = pytest.mark.needs("pdftotext")
VERSION_CODE = re.compile(r"\b\d+-[A-Z2-9]{5}\b")


def write_slope_papers(bank, report=None, **settings):
    papers = create_versions(bank.exercises[:1], VariantPool.PRACTICE, 2)
    return write_papers(bank, papers, PaperSettings("Exam", **settings), report or ExportReport())


def test_command_writes_versions_and_keeps_their_keys_apart(tmp_path):
    arguments = [str(Path(__file__).with_name("course")), "--format", "pdf", "--versions", "2"]
    result = CliRunner().invoke(main, ["export", *arguments, "--output", str(tmp_path / "exam.pdf")])
    assert result.exit_code == 0, result.output
    assert "hidden/secret" in result.output
    papers, keys = (read_pdf_text((tmp_path / name).read_bytes()) for name in ("exam.pdf", "exam-keys.pdf"))
    assert len(set(VERSION_CODE.findall(papers))) == 2
    assert set(VERSION_CODE.findall(papers)) == set(VERSION_CODE.findall(keys))
    for text in ('#read("x") & {1:NM:=2} are only text', "ไม่ใช่ ğış õäö", "Table 1: cars", "Levels of road"):
        assert text in papers
    for text in ("0.93384", "Faster cars need longer", "smf.ols"):
        assert text in keys
        assert text not in papers
    assert "secret" not in papers + keys


def test_each_paper_starts_on_a_new_sheet(bank):
    papers = create_versions([e for e in bank.exercises if e.slug == "cars/several"], VariantPool.PRACTICE, 2)
    pages = read_pdf_text(write_papers(bank, papers, PaperSettings("Exam"), ExportReport())[".pdf"]).split("\f")
    assert ["Student ID" in page for page in pages[:3]] == [True, False, True]


def test_data_past_the_limit_is_listed_and_written_as_csv(bank, monkeypatch):
    monkeypatch.setattr(documents, "MAX_PRINTED_CELLS", 35)
    report = ExportReport()
    files = write_slope_papers(bank, report)
    paths = zipfile.ZipFile(io.BytesIO(files["-data.zip"])).namelist()
    assert report.slugs_by_limitation == {"large-table": ["cars/slope"]}
    assert len(paths) == 2
    assert all(path in read_pdf_text(files[".pdf"]) for path in paths)


def test_each_versions_linked_file_is_listed_and_written():
    source, report = import_sample("r-exams.xml").source, ExportReport()
    files = write_slope_papers(create_directory_bank(source, build_course(source, "", {}), "en"), report)
    archive = zipfile.ZipFile(io.BytesIO(files["-data.zip"]))
    contents = {archive.read(path) for path in archive.namelist()}
    assert report.slugs_by_limitation == {"linked-file": ["five-types/rate"]}
    assert len(contents) == 2
    assert contents < set(source.files.contents.values())
    assert all(path in read_pdf_text(files[".pdf"]) for path in archive.namelist())


def test_image_cannot_pull_in_a_local_file(bank, tmp_path):
    opening = '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99">'
    (tmp_path / "private.svg").write_text(f'{opening}<text y="20">private</text></svg>')
    svg = f'{opening}<image href="{tmp_path}/private.svg" width="99" height="99"/></svg>'
    image = Picture(media_type="image/svg+xml", base64=base64.b64encode(svg.encode()).decode())
    with pytest.raises(ExportError, match="Check the exercises’ images"):
        write_slope_papers(replace(bank, load_image=lambda _name: image))
