"""The formats of a question bank."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext

from courses.authoring.exporting.banks import Bank, Selection
from courses.authoring.exporting.limitations import ExportError, ExportReport
from courses.authoring.exporting.moodle import write_moodle_xml
from courses.authoring.exporting.qti import write_qti_package


@dataclass(frozen=True)
class BankFormat:
    label: str
    suffix: str
    write: Callable[[Bank, Selection, ExportReport], bytes]


BANK_FORMATS = {
    "moodle": BankFormat("Moodle XML", ".xml", write_moodle_xml),
    "qti": BankFormat("Canvas (QTI 1.2)", ".zip", write_qti_package),
}


def export_bank(format_name: str, bank: Bank, selection: Selection, report: ExportReport) -> bytes:
    content = BANK_FORMATS[format_name].write(bank, selection, report)
    if not report.question_count:
        reasons = " ".join(message for message, _slugs in report.list_limitations())
        raise ExportError(f"{gettext('This format can hold none of the exercises.')} {reasons}")
    return content
