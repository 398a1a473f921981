"""A user's uploads, for the download of their own data."""

import base64
from typing import Any

from django.db.models import QuerySet

from courses.assessment.uploads.models import Upload

# The response is built in a web process's memory. The operator's export has no such limit.
MAX_EXPORTED_BYTES = 50 * 2**20


def export_uploads(uploads: QuerySet[Upload]) -> list[dict[str, Any]]:
    """Newest first. `base64` is None for the files past MAX_EXPORTED_BYTES."""
    rows, total_bytes = [], 0
    for upload in uploads.defer("content").order_by("-uploaded_at"):
        total_bytes += upload.size
        content = base64.b64encode(upload.content).decode() if total_bytes <= MAX_EXPORTED_BYTES else None
        rows.append({"id": upload.pk, "filename": upload.filename, "uploaded": upload.uploaded_at, "base64": content})
    return rows
