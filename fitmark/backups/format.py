"""The backup file, format 1.

A zip that holds `manifest.json` and, for each table, `tables/<app>.<model>.jsonl` with one JSON array a row. The
manifest names the migrations that had been applied. Any later release can therefore build those very tables, on either
database, fill them, and migrate them forward. So a released migration is never edited, and never removed.
"""

import base64
import datetime
import decimal
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, ForeignKey, Model
from pydantic import BaseModel

FORMAT_VERSION = 1
MANIFEST_NAME = "manifest.json"
# These describe running processes, not the site.
TRANSIENT_MODELS = {"courses.addresscount", "courses.cacheentry", "courses.graderreport"}


class Codec(NamedTuple):
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


CODECS = {
    "BinaryField": Codec(lambda data: base64.b64encode(data).decode(), base64.b64decode),
    "DateTimeField": Codec(datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "DateField": Codec(datetime.date.isoformat, datetime.date.fromisoformat),
    "TimeField": Codec(datetime.time.isoformat, datetime.time.fromisoformat),
    "DurationField": Codec(lambda span: span // span.resolution, lambda count: datetime.timedelta(microseconds=count)),
    "DecimalField": Codec(str, decimal.Decimal),
    "UUIDField": Codec(str, uuid.UUID),
}


class BackupError(Exception):
    """The message says what is wrong, and that nothing was changed."""


class DamagedBackupError(Exception):
    """The archive's bytes cannot be decoded as a backup."""


@contextmanager
def report_damage() -> Iterator[None]:
    """Wraps only code that decodes the archive, so that a bug elsewhere is not blamed on the backup."""
    try:
        yield
    except (EOFError, KeyError, ValueError, NotImplementedError) as error:
        raise DamagedBackupError(error) from error


class Table(BaseModel):
    columns: list[str]
    rows: int


class FormatHeader(BaseModel):
    format: int


class Manifest(FormatHeader):
    release: str
    made_at: datetime.datetime
    secret_key: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]

    def format_summary(self) -> str:
        counts = {"courses": "courses.course", "accounts": "courses.user", "submissions": "courses.submission"}
        entries = ", ".join(f"{name}: {self.tables[label].rows}" for name, label in counts.items())
        return f"the site ({entries})"


def get_entry_name(label: str) -> str:
    return f"tables/{label}.jsonl"


def get_storage_type(field: Field) -> str:
    return (field.target_field if isinstance(field, ForeignKey) else field).get_internal_type()


def get_codec(field: Field) -> Codec | None:
    """Returns None if the field's values are JSON-serializable."""
    return CODECS.get(get_storage_type(field))


def get_historical_models(loader: MigrationLoader, migrations: list[tuple[str, str]]) -> dict[str, type[Model]]:
    """Returns the models in their state after `migrations`, independent of the current code."""
    models = loader.project_state(migrations).apps.get_models(include_auto_created=True)
    return {model._meta.label_lower: model for model in models if model._meta.managed and not model._meta.proxy}
