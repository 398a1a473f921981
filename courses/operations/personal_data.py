"""Exports or erases one person's data: accounts, enrolments, and every row that cascades from them.

No table is named here, so a new one is covered as soon as it has a cascading key to an enrolment or an account.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, transaction
from django.db.models import BinaryField, Model, Q
from django.db.models.deletion import Collector

from courses.accounts.models import User
from courses.assessment.uploads.models import Upload
from courses.enrolment.models import Enrolment

CREDENTIAL_FIELD_WORDS = ("password", "secret", "token", "digest")
BATCH_SIZE = 500


@dataclass(frozen=True)
class DataSubject:
    accounts: Sequence[User]
    enrolments: Sequence[Enrolment]


def get_subject_by_account(user: User) -> DataSubject:
    return DataSubject([user], list(user.enrolments.select_related("course")))


def find_subject_by_identifier(identifier: str) -> DataSubject:
    """Enrolments whose student ID or e-mail address is `identifier`, including those without an account."""
    enrolments = Enrolment.objects.filter(Q(student_id=identifier) | Q(email__iexact=identifier))
    return DataSubject([], list(enrolments.select_related("course")) if identifier else [])


class FullCollector(Collector):
    def can_fast_delete(self, *args: Any, **kwargs: Any) -> bool:
        return False


def export_data(subject: DataSubject) -> dict[str, list[dict[str, Any]]]:
    """Rows by table. Includes scores that may still be withheld, so only the operator can request it."""
    collector = FullCollector(using=DEFAULT_DB_ALIAS)
    collector.collect(list(subject.accounts))
    collector.collect(list(subject.enrolments))
    tables = {
        model._meta.label_lower: serialize_rows(model, [row.pk for row in rows])
        for model, rows in collector.data.items()
    }
    return dict(sorted(tables.items()))


def serialize_rows(model: type[Model], keys: list[Any]) -> list[dict[str, Any]]:
    columns = []
    for field in model._meta.concrete_fields:
        # Other binary columns hold course content, which is not personal data.
        is_course_content = isinstance(field, BinaryField) and model is not Upload
        if not is_course_content and not any(word in field.name for word in CREDENTIAL_FIELD_WORDS):
            columns.append(field.attname)
            if isinstance(field.related_model, type) and hasattr(field.related_model, "slug"):
                columns.append(f"{field.name}__slug")
    rows = model._base_manager.order_by("pk").values(*columns)
    return [
        {name: encode_binary(value) for name, value in row.items()}
        for batch in batched(sorted(keys), BATCH_SIZE, strict=False)
        for row in rows.filter(pk__in=batch)
    ]


def encode_binary(value: Any) -> Any:
    """The content of an uploaded file is exported in Base64."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else value


def erase_data(subject: DataSubject) -> int:
    """Returns the number of rows deleted. The subject's actions as staff are retained without attribution."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA secure_delete=ON")
    with transaction.atomic():
        return sum(row.delete()[0] for row in [*subject.enrolments, *subject.accounts])
