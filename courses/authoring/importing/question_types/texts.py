"""Short-answer and essay questions."""

import re

from django.utils.translation import gettext as _

from courses.authoring.importing.moodle_xml import get_flag, get_number, get_text
from courses.authoring.importing.parts import WeightedAnswer, create_rules_part
from courses.authoring.importing.reader import Part, QuestionReader, Variant, get_credit
from courses.authoring.importing.report import QuestionError
from grading.core.attachments import HAND_IN_SUFFIXES


def convert_short_answer(reader: QuestionReader) -> Variant:
    answers = [
        WeightedAnswer({"match": get_text(answer)}, get_credit(answer), reader.read_feedback(answer))
        for answer in reader.list_answers()
    ]
    part = create_rules_part("text_rules", answers, case_sensitive=get_flag(reader.element, "usecase"))
    return Variant(reader.read_prompt(), [part])


def convert_essay(reader: QuestionReader) -> Variant:
    element, paragraphs = reader.element, [reader.read_prompt()]
    file_types = _read_file_types(reader) if get_flag(element, "attachments") else []
    if get_text(element, "responseformat") == "noinline" and not file_types:
        raise QuestionError(_("It is answered only with files that are neither PDF nor images."))
    if get_flag(element, "minwordlimit") or get_flag(element, "maxwordlimit"):
        reader.resources.add_change(_("The word limits were removed."))
    has_file_limits = any(get_number(element, tag) > 0 for tag in ("attachments", "attachmentsrequired", "maxbytes"))
    if file_types and has_file_limits:
        reader.resources.add_change(_("Its limits on the number and size of attachments were replaced by the site’s."))
    if template := reader.read_markdown(element.find("responsetemplate")):
        reader.resources.add_change(_("The response template moved to the end of the prompt."))
        paragraphs.append(template)
    criterion = {"text": reader.labels.criterion, "points": get_number(element, "defaultgrade") or 1}
    spec = {"rubric": {"overall": criterion}, **({"files": file_types} if file_types else {})}
    return Variant("\n\n".join(paragraphs), [Part("written", spec)])


def _read_file_types(reader: QuestionReader) -> list[str]:
    """Moodle's list has suffixes, media types and group names. An empty one allows every type."""
    names = set(re.findall(r"[\w/]+", get_text(reader.element, "filetypeslist").lower()))
    known_names = {
        file_type: {file_type, *(suffix.removeprefix(".") for suffix in suffixes)}
        for file_type, suffixes in HAND_IN_SUFFIXES.items()
    }
    names = {name.removeprefix("web_").rpartition("/")[2] for name in names}
    if not names or names.difference(*known_names.values()):
        reader.resources.add_change(_("Learners can attach no files other than PDFs and images."))
    return [file_type for file_type, known in known_names.items() if not names or names & known]
