"""Write a question bank as a QTI 1.2 package, in the dialect that Canvas exports and imports."""

import hashlib
import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote
from xml.etree.ElementTree import Element, indent, tostring

from django.utils import translation

from courses.authoring.exporting.banks import Bank, BankExercise, Selection
from courses.authoring.exporting.fields import ExportedQuestion
from courses.authoring.exporting.items import (
    ExportedFile,
    add_element,
    check_export_size,
    clean_xml_text,
    extract_files,
    format_number,
    iter_exercise_variants,
)
from courses.authoring.exporting.limitations import ExportReport, Limitation
from courses.authoring.exporting.qti_items import CanvasQuestion, add_item, split_question

QTI_NAMESPACE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
MANIFEST_NAMESPACE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"


class _Package:
    """A zip file and its manifest."""

    def __init__(self, identifier: str) -> None:
        self.buffer = io.BytesIO()
        self.archive = zipfile.ZipFile(self.buffer, "w", zipfile.ZIP_DEFLATED)
        self.byte_count = 0
        self.manifest = Element("manifest", identifier=identifier, xmlns=MANIFEST_NAMESPACE)
        metadata = add_element(self.manifest, "metadata")
        add_element(metadata, "schema", "IMS Content")
        add_element(metadata, "schemaversion", "1.1.3")
        add_element(self.manifest, "organizations")
        self.resources = add_element(self.manifest, "resources")

    def add_resource(self, path: str, resource_type: str, content: bytes) -> None:
        if path in self.archive.NameToInfo:
            return
        self.byte_count += len(content)
        check_export_size(self.byte_count)
        self.archive.writestr(path, content)
        attributes = {"identifier": create_identifier(path), "type": resource_type, "href": path}
        add_element(add_element(self.resources, "resource", **attributes), "file", href=path)

    def convert_html(self, html: str) -> str:
        """Move the files that `html` embeds into the package."""

        def store_file(file: ExportedFile) -> str:
            path = f"files/{file.digest}/{file.name}"
            self.add_resource(path, "webcontent", file.content)
            # Canvas's importer links a URL to the file that has exactly this path in the package.
            return quote(path)

        return extract_files(html, store_file)

    def close(self) -> bytes:
        self.archive.writestr("imsmanifest.xml", _serialize_document(self.manifest))
        self.archive.close()
        return self.buffer.getvalue()


def write_qti_package(bank: Bank, selection: Selection, report: ExportReport) -> bytes:
    """Each lesson is a quiz. Each field of an exercise is a question group, which draws one of its variants."""
    package = _Package(create_identifier(bank.id))
    exercises = iter_exercise_variants(bank, selection, report)
    for lesson_id, entries in groupby(exercises, lambda entry: entry[0].lesson_id):
        # An import replaces what has the same identifier, so each language and pool has its own.
        identifier = create_identifier(bank.id, bank.language, selection.pool, lesson_id)
        root = Element("questestinterop", xmlns=QTI_NAMESPACE)
        assessment = add_element(root, "assessment", ident=identifier)
        section = add_element(assessment, "section", ident="root_section")
        for exercise, variants in entries:
            assessment.set("title", clean_xml_text(exercise.lesson_title))
            with translation.override(bank.language):
                for title, questions in _group_questions(exercise, variants, report):
                    _add_group(section, create_identifier(identifier, exercise.slug, title), title, questions, package)
                    report.question_count += len(questions)
        if len(section):
            package.add_resource(f"{identifier}/{identifier}.xml", "imsqti_xmlv1p2", _serialize_document(root))
    return package.close()


def create_identifier(*names: str) -> str:
    return "i" + hashlib.sha256("\0".join(names).encode()).hexdigest()[:32]


def _group_questions(
    exercise: BankExercise, variants: Sequence[ExportedQuestion], report: ExportReport
) -> Iterator[tuple[str, list[CanvasQuestion]]]:
    variants_by_index = defaultdict(list)
    for variant in variants:
        questions, limitations = split_question(variant)
        report.add_limitations(exercise.slug, limitations)
        for index, question in enumerate(questions):
            variants_by_index[index].append(question)
    is_split = len(variants_by_index) > 1
    report.add_limitations(exercise.slug, [Limitation.SPLIT] * is_split)
    for index, questions in variants_by_index.items():
        yield exercise.title + (f" ({index + 1})" if is_split else ""), questions


def _add_group(
    parent: Element, identifier: str, title: str, questions: Sequence[CanvasQuestion], package: _Package
) -> None:
    if len(questions) > 1:
        parent = add_element(parent, "section", ident=identifier, title=title)
        selection = add_element(add_element(parent, "selection_ordering"), "selection")
        add_element(selection, "selection_number", 1)
        add_element(
            add_element(selection, "selection_extension"), "points_per_item", format_number(questions[0].points)
        )
    for number, question in enumerate(questions, start=1):
        add_item(parent, create_identifier(identifier, str(number)), title, question, package.convert_html)


def _serialize_document(root: Element) -> bytes:
    indent(root)
    return tostring(root, encoding="UTF-8", xml_declaration=True)
