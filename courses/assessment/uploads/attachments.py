"""Resolves an answer's references to uploaded files.

A stored answer to a code part has the file's code as its text, for reports. Grading reads the file itself again.
"""

from collections.abc import Mapping
from dataclasses import replace

from django.utils.translation import gettext as _

from courses.assessment.uploads.models import Upload
from courses.assessment.uploads.storage import CODE_MEDIA_TYPE, UploadRejectedError
from courses.common.tables import decode_text
from grading.core.answers import Answer, Attachment
from grading.notebooks.parser import parse_notebook
from grading.notebooks.starters import remove_data_code
from grading.questions import Part, Question


def resolve_attachments(
    enrolment_id: int, question: Question, answers: Mapping[str, Answer], locale: str, *, is_final: bool = False
) -> dict[str, Answer]:
    """The answers as they are stored. Raises UploadRejectedError unless each file is the learner's and fits its part.

    With `is_final` the learner cannot correct the answer, so such a part loses its attachments instead.
    """
    resolved = dict(answers)
    for part in question.parts:
        if (answer := answers.get(part.id)) and answer.attachments:
            try:
                resolved[part.id] = _resolve_answer(enrolment_id, question, part, answer, locale)
            except UploadRejectedError:
                if not is_final:
                    raise
                resolved[part.id] = replace(answer, attachments=())
    return resolved


def _resolve_answer(enrolment_id: int, question: Question, part: Part, answer: Answer, locale: str) -> Answer:
    rule = part.kind.get_file_rule(part.key)
    ids = list(dict.fromkeys(attachment.id for attachment in answer.attachments))
    if rule and len(ids) > rule.max_count:
        raise UploadRejectedError(_("Too many files. The limit is %(limit)s.") % {"limit": rule.max_count})
    uploads = Upload.objects.filter(enrolment=enrolment_id, pk__in=ids)
    filenames = dict(uploads.values_list("pk", "filename"))
    if not rule or not all(rule.accepts_filename(filenames.get(pk, "")) for pk in ids):
        raise UploadRejectedError(_("An attached file is no longer available. Remove it, and upload it again."))
    uploads.filter(is_submitted=False).update(is_submitted=True)
    attachments = tuple(Attachment(pk, filenames[pk]) for pk in ids)
    if not part.kind.runs_code:
        return replace(answer, attachments=attachments)
    notebook = parse_notebook(attachments[0].filename, read_upload_text(uploads.get(), locale))
    code = remove_data_code(notebook.code, notebook.language, question.tables, question.factors)
    return Answer(code, notebook.language, attachments=attachments)


def load_attached_code(enrolment_id: int, answers: Mapping[str, Answer], locale: str) -> dict[str, Answer]:
    """The answers as they are graded: a reference to a notebook or script is replaced by the file's text."""
    if not any(answer.attachments for answer in answers.values()):
        return dict(answers)
    uploads = Upload.objects.filter(enrolment=enrolment_id, media_type=CODE_MEDIA_TYPE)
    return dict(answers) | {
        part_id: Answer(read_upload_text(upload, locale), filename=upload.filename)
        for part_id, answer in answers.items()
        if answer.attachments and (upload := uploads.filter(pk=answer.attachments[0].id).first())
    }


def read_upload_text(upload: Upload, locale: str) -> str:
    return decode_text(bytes(upload.content), locale)
