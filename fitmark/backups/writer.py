"""Writes a backup of a running site."""

import io
import json
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Model
from django.utils import timezone

from fitmark.backups.format import (
    FORMAT_VERSION,
    MANIFEST_NAME,
    TRANSIENT_MODELS,
    Manifest,
    Table,
    get_codec,
    get_entry_name,
    get_historical_models,
)

encode_json = json.JSONEncoder(separators=(",", ":")).encode


def write_backup(target: Path) -> Manifest:
    """Writes the file atomically, readable only by its owner."""
    descriptor, temp_path = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive, open_snapshot():
                manifest = write_site(archive)
            file.flush()
            os.fsync(descriptor)
        Path(temp_path).replace(target)
    finally:
        Path(temp_path).unlink(missing_ok=True)
    return manifest


@contextmanager
def open_snapshot() -> Iterator[None]:
    """A transaction with snapshot isolation, which blocks no writer."""
    connection.ensure_connection()
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    previous_mode, connection.transaction_mode = connection.transaction_mode, "DEFERRED"  # type: ignore[attr-defined]
    try:
        with transaction.atomic():
            yield
    finally:
        connection.transaction_mode = previous_mode  # type: ignore[attr-defined]


def write_site(archive: zipfile.ZipFile) -> Manifest:
    loader = MigrationLoader(connection)
    migrations = sorted(key for key in loader.applied_migrations if key in loader.graph.nodes)
    models = get_historical_models(loader, migrations)
    manifest = Manifest(
        format=FORMAT_VERSION,
        release=version("fitmark"),
        made_at=timezone.now(),
        secret_key=settings.SECRET_KEY,
        migrations=migrations,
        tables={label: write_table(archive, model) for label, model in models.items() if label not in TRANSIENT_MODELS},
    )
    archive.writestr(MANIFEST_NAME, manifest.model_dump_json(indent=2))
    return manifest


def write_table(archive: zipfile.ZipFile, model: type[Model]) -> Table:
    fields = model._meta.local_concrete_fields
    table = Table(columns=[field.attname for field in fields], rows=0)
    encoders = [(index, field_codec.encode) for index, field in enumerate(fields) if (field_codec := get_codec(field))]
    # A binary column can hold an uploaded file of many megabytes.
    chunk_size = 4 if any(isinstance(field, BinaryField) for field in fields) else 200
    # The buffer saves a call to the compressor for every row.
    with io.BufferedWriter(
        archive.open(get_entry_name(model._meta.label_lower), "w", force_zip64=True), 2**18
    ) as entry:
        for values in model._base_manager.order_by("pk").values_list(*table.columns).iterator(chunk_size=chunk_size):
            row = list(values)
            for index, encode in encoders:
                if row[index] is not None:
                    row[index] = encode(row[index])
            entry.write(encode_json(row).encode() + b"\n")
            table.rows += 1
    return table
