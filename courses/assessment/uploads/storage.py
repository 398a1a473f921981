"""Validates and stores an uploaded file."""

import hashlib
import re
from datetime import datetime, timedelta

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Count, Sum
from django.utils.translation import gettext as _

from courses.assessment.uploads.models import Upload
from courses.common.tables import decode_text
from courses.enrolment.locks import lock_enrolments
from courses.enrolment.models import Enrolment
from grading.core.attachments import CODE_FILE_RULE, MAX_FILE_BYTES, FileRule
from grading.core.diagnoses import InvalidAnswerError
from grading.kinds.code.diagnoses import format_diagnosis
from grading.notebooks.parser import parse_notebook

# For one learner in one course.
MAX_TOTAL_BYTES = 500 * 2**20
MAX_TOTAL_COUNT = 2000
UNSUBMITTED_RETENTION = timedelta(days=30)

CODE_MEDIA_TYPE = "application/octet-stream"
PDF_MEDIA_TYPE = "application/pdf"
# A file is served with the type that its content has, whatever its name or the browser says.
SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    PDF_MEDIA_TYPE: rb".{0,1019}%PDF-",
}


class UploadRejectedError(Exception):
    """The message is shown to the learner."""


def store_upload(enrolment: Enrolment, rule: FileRule, file: UploadedFile, locale: str, now: datetime) -> Upload:
    """Returns the existing row if the learner has uploaded the same file before."""
    filename = file.name or ""
    try:
        if not rule.accepts_filename(filename):
            raise InvalidAnswerError("wrong-file-type", suffixes=", ".join(rule.suffixes))
        if (file.size or 0) > MAX_FILE_BYTES:
            raise InvalidAnswerError("file-too-large", limit=MAX_FILE_BYTES // 2**20)
        content = file.read()
        media_type = _validate_content(filename, content, locale)
    except InvalidAnswerError as error:
        raise UploadRejectedError(format_diagnosis(error.code, error.parameters)) from error
    identity = {"filename": filename, "digest": hashlib.sha256(content).hexdigest()}
    with lock_enrolments([enrolment.pk]):
        if upload := enrolment.uploads.defer("content").filter(**identity).first():
            enrolment.uploads.filter(pk=upload.pk).update(uploaded_at=now)
            return upload
        _purge_unsubmitted_uploads(enrolment, now)
        if _fits_quota(enrolment, len(content)):
            return enrolment.uploads.create(
                **identity, media_type=media_type, size=len(content), uploaded_at=now, content=content
            )
    raise UploadRejectedError(
        _("Your uploads in this course have reached the limit of %(count)s files or %(size)s MiB in all.")
        % {"count": MAX_TOTAL_COUNT, "size": MAX_TOTAL_BYTES // 2**20}
    )


def _validate_content(filename: str, content: bytes, locale: str) -> str:
    """Returns the media type."""
    if CODE_FILE_RULE.accepts_filename(filename):
        parse_notebook(filename, decode_text(content, locale))
        return CODE_MEDIA_TYPE
    for media_type, signature in SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return media_type
    raise UploadRejectedError(
        _("This file is not a PDF or an image, whatever its name says. Export it again from the program that made it.")
    )


def _purge_unsubmitted_uploads(enrolment: Enrolment, now: datetime) -> None:
    # The saved answers of an open exam may refer to them.
    if not enrolment.instances.filter(closed_at=None, deadline_at__isnull=False).exists():
        enrolment.uploads.filter(is_submitted=False, uploaded_at__lt=now - UNSUBMITTED_RETENTION).delete()


def _fits_quota(enrolment: Enrolment, added_bytes: int) -> bool:
    usage = enrolment.uploads.aggregate(count=Count("*"), total=Sum("size", default=0))
    return usage["count"] < MAX_TOTAL_COUNT and usage["total"] + added_bytes <= MAX_TOTAL_BYTES
