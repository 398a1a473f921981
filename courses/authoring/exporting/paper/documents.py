"""Write papers, their keys and their data files."""

import csv
import hashlib
import io
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.utils import translation
from django.utils.translation import gettext

from courses.authoring.exporting.banks import Bank, BankExercise, VariantPool
from courses.authoring.exporting.items import ExportedFile, check_export_size, describe_levels, list_linked_files
from courses.authoring.exporting.limitations import ExportReport, Limitation
from courses.authoring.exporting.paper.answers import render_paper_key, render_paper_question
from courses.authoring.exporting.paper.markup_tree import Node, TreeBuilder
from courses.authoring.exporting.paper.typesetting import compile_pdf
from courses.authoring.exporting.rendering import render_question
from courses.common.formatting import points
from courses.content.models import JOIN_CODE_ALPHABET
from grading.core.csv_tables import mark_missing_text
from grading.questions import Question

MAX_PRINTED_CELLS = 2000
MAX_PRINTED_COLUMNS = 20
CODE_LENGTH = 5


@dataclass(frozen=True)
class PaperItem:
    exercise: BankExercise
    variant: int
    points: Decimal | None = None
    column_number: int | None = None  # in the grid of marks


@dataclass(frozen=True)
class Paper:
    items: Sequence[PaperItem]
    number: int
    name: str = ""
    student_id: str = ""


@dataclass(frozen=True)
class PaperSettings:
    title: str
    page_size: str = "a4"
    prints_data: bool = True


def create_versions(exercises: Sequence[BankExercise], pool: VariantPool, version_count: int) -> list[Paper]:
    """Versions repeat an exercise's variants once they are used up."""
    pools = [(exercise, exercise.list_variants(pool)) for exercise in exercises]
    return [
        Paper([PaperItem(exercise, variants[index % len(variants)]) for exercise, variants in pools], index + 1)
        for index in range(version_count)
    ]


@dataclass(frozen=True)
class _Variant:
    index: int  # in the documents' lists of questions
    question: Question
    digest: str  # of what the paper and the key show
    linked_files: Sequence[ExportedFile]


@dataclass
class _PaperBuilder:
    bank: Bank
    settings: PaperSettings
    report: ExportReport
    tree_builder: TreeBuilder = field(default_factory=TreeBuilder)
    variants: dict[tuple[str, int], _Variant] = field(default_factory=dict)
    question_nodes: list[Node] = field(default_factory=list)
    key_nodes: list[Node] = field(default_factory=list)
    data_files: dict[str, bytes] = field(default_factory=dict)

    def get_variant(self, item: PaperItem) -> _Variant:
        if (key := (item.exercise.slug, item.variant)) not in self.variants:
            [question] = item.exercise.load_questions([item.variant])
            rendered = render_question(question, item.exercise.text, self.bank.load_image, uses_latex=False)
            self.report.add_limitations(item.exercise.slug, rendered.limitations)
            paper_html, key_html = render_paper_question(rendered), render_paper_key(rendered)
            self.question_nodes.append(self.tree_builder.convert_html(paper_html))
            self.key_nodes.append(self.tree_builder.convert_html(key_html))
            digest = hashlib.sha256(repr((paper_html, key_html, question.tables)).encode()).hexdigest()
            self.variants[key] = _Variant(len(self.variants), question, digest, list_linked_files(paper_html))
        return self.variants[key]

    def build_paper(self, paper: Paper) -> tuple[dict[str, Any], dict[str, Any]]:
        """The paper's entries in the document of questions and in that of keys."""
        variants = [self.get_variant(item) for item in paper.items]
        # The code changes with the content, so keys that were printed before a correction do not match.
        digest = hashlib.sha256(repr([variant.digest for variant in variants]).encode()).digest()
        suffix = "".join(JOIN_CODE_ALPHABET[byte % len(JOIN_CODE_ALPHABET)] for byte in digest[:CODE_LENGTH])
        code = f"{paper.number}-{suffix}"
        tables: dict[tuple[str, str], dict[str, Any]] = {}
        items, key_items = [], []
        for number, (item, variant) in enumerate(zip(paper.items, variants, strict=True), start=1):
            entry = {
                "heading": f"{number}. {item.exercise.text.title}".strip(),
                "points": ""
                if item.points is None
                else gettext("Points: %(points)s") % {"points": points(item.points)},
                "question": variant.index,
            }
            notes = [
                self._add_table(tables, code, number, item.exercise.slug, variant.question, name)
                for name in variant.question.tables
            ]
            notes += [self._add_file(code, number, item.exercise.slug, file) for file in variant.linked_files]
            items.append(entry | {"notes": notes})
            column_note = gettext("Column %(number)s in the grid of marks.") % {"number": item.column_number}
            key_items.append(entry | {"notes": [] if item.column_number in (None, number) else [column_note]})
        self.report.question_count += len(items)
        identity = {"code": code, "name": paper.name, "student_id": paper.student_id}
        return identity | {"items": items, "tables": list(tables.values())}, identity | {"items": key_items}

    def _add_file(self, code: str, number: int, slug: str, file: ExportedFile) -> str:
        """Add `file` to `data_files`, and return the note that refers to it."""
        self.report.add_limitations(slug, [Limitation.LINKED_FILE])
        if (path := f"{code}/{number}/{file.name}") in self.data_files:
            path = f"{code}/{number}/{file.digest}-{file.name}"
        self.data_files[path] = file.content
        return f"{gettext('Data:')} {path}."

    def _add_table(
        self, tables: dict[tuple[str, str], Any], code: str, number: int, slug: str, question: Question, name: str
    ) -> str:
        """Add a data set to the paper's `tables` or to `data_files`, and return the note that refers to it."""
        csv_text, levels = question.tables[name], describe_levels(question, name)
        header, *rows = csv.reader(io.StringIO(csv_text))
        is_large = len(header) * len(rows) > MAX_PRINTED_CELLS or len(header) > MAX_PRINTED_COLUMNS
        if is_large or not self.settings.prints_data:
            self.report.add_limitations(slug, [Limitation.LARGE_TABLE] * self.settings.prints_data)
            path = f"{code}/{number}/{name}.csv"
            self.data_files[path] = mark_missing_text(csv_text).encode()
            return " ".join([f"{gettext('Data:')} {path}.", *levels])
        if (name, csv_text) not in tables:
            heading = gettext("Table %(number)s: %(name)s") % {"number": len(tables) + 1, "name": name}
            cells = [[" ".join(cell.split()) or "NA" for cell in row or [""]] for row in rows]
            tables[name, csv_text] = {"heading": heading, "notes": levels, "header": header, "rows": cells}
        return gettext("Data: see “%(table)s” at the end.") % {"table": tables[name, csv_text]["heading"]}


def write_papers(
    bank: Bank, papers: Sequence[Paper], settings: PaperSettings, report: ExportReport
) -> dict[str, bytes]:
    """By the ending of its name, each file: the papers, the keys, and any data that is not printed."""
    builder = _PaperBuilder(bank, settings, report)
    with translation.override(bank.language):
        entries = [builder.build_paper(paper) for paper in papers]
        labels = {
            "name": gettext("Name"),
            "student_id": gettext("Student ID"),
            "keys": gettext("Keys. Not for learners."),
        }
    document = {
        "title": settings.title,
        "course": "" if bank.title == settings.title else bank.title,
        "language": bank.language.partition("-")[0],
        "page_size": settings.page_size,
        "labels": labels,
    }
    papers_document = {"is_key": False, "questions": builder.question_nodes, "papers": [entry[0] for entry in entries]}
    keys_document = {"is_key": True, "questions": builder.key_nodes, "papers": [entry[1] for entry in entries]}
    files = {
        ".pdf": compile_pdf(document | papers_document, builder.tree_builder.images),
        "-keys.pdf": compile_pdf(document | keys_document, builder.tree_builder.images),
    }
    if builder.data_files:
        files["-data.zip"] = _create_archive(builder.data_files)
    return files


def _create_archive(files: dict[str, bytes]) -> bytes:
    check_export_size(sum(map(len, files.values())))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()
