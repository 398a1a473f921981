"""Reads the data frame of an .rds or .RData file."""

import bz2
import gzip
import lzma
import warnings
from collections.abc import Iterator
from io import SEEK_CUR, BytesIO
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from django.utils.translation import gettext as _
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectType
from rdata.parser._parser import BYTECODE_SPECIAL_SET, get_altrep_name, parse_r_object_info
from rdata.parser._xdr import ParserXDR

from courses.common.tables.rows import MAX_BYTES, TableError, check_shape
from courses.common.tables.statistical.columns import (
    NamedColumns,
    apply_value_labels,
    check_byte_count,
    convert_timestamps,
    create_factor,
)

# Each string is one object, and costs several microseconds to parse.
MAX_OBJECT_COUNT = 600_000
_OPENERS_BY_MAGIC: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_WORKSPACE_HEADERS = (b"RDX2\n", b"RDX3\n")
_XDR_HEADER = b"X\n"
# The base namespace and an unbound value. rdata rejects them, but a workspace that holds a fitted glm has both.
_UNSUPPORTED_MARKERS = tuple(code.to_bytes(4) for code in (250, 252))


class BoundedParser(ParserXDR):
    """Limits the allocations that a few bytes of input can request."""

    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(memoryview(data), expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP)
        self._data, self._name, self._object_count, self._byte_count = data, name, 0, len(data)

    def parse_int(self) -> int:
        """Several times faster than the base method, which creates an array for each integer."""
        if len(encoded := self.file.read(4)) < 4:
            raise EOFError("The serialized data end inside an integer.")
        return int.from_bytes(encoded, signed=True)

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> RObject:
        self._count_objects(1)
        starts_with_flags = info_int is None or RObjectType(info_int) not in BYTECODE_SPECIAL_SET
        if starts_with_flags and self._data.startswith(_UNSUPPORTED_MARKERS, self.file.tell()):
            self.parse_int()
            return RObject(parse_r_object_info(RObjectType.NILVALUE.value), None, None)
        return super().parse_R_object(reference_list, bytecode_rep_list, info_int)

    def expand_altrep_to_object(self, info: RObject, state: RObject) -> Any:
        kind = get_altrep_name(info)
        if kind.startswith(b"compact_"):
            self._byte_count += 8 * abs(int(state.value[0]))
            check_byte_count(self._name, self._byte_count)
        elif kind == b"deferred_string":
            self._count_objects(len(state.value[0].value))
        return super().expand_altrep_to_object(info, state)

    def _parse_bytecode(self, reference_list: Any, bytecode_rep_list: Any = None) -> Any:
        if bytecode_rep_list is None:
            self._count_objects(abs(self.parse_int()))  # the length of a list that the base method allocates
            self.file.seek(-4, SEEK_CUR)
        return super()._parse_bytecode(reference_list, bytecode_rep_list)

    def _count_objects(self, count: int) -> None:
        self._object_count += count
        if self._object_count > MAX_OBJECT_COUNT:
            message = _("The file holds more than %(count)d strings and other objects. Save one smaller data frame.")
            raise TableError(self._name, 0, message % {"count": MAX_OBJECT_COUNT})


def read_columns(data: bytes, name: str) -> NamedColumns:
    opener = next((opener for magic, opener in _OPENERS_BY_MAGIC.items() if data.startswith(magic)), None)
    if opener:
        with opener(BytesIO(data)) as file:
            data = file.read(MAX_BYTES + 1)
        check_byte_count(name, len(data))
    is_workspace = data.startswith(_WORKSPACE_HEADERS)
    data = data[len(_WORKSPACE_HEADERS[0]) :] if is_workspace else data
    if not data.startswith(_XDR_HEADER):
        raise ValueError(f"Expected R's XDR serialization, but the data start with {data[:4]!r}.")
    with warnings.catch_warnings(action="ignore"):
        parsed = BoundedParser(data.removeprefix(_XDR_HEADER), name).parse_all()
    objects = dict(_iter_pairs(parsed.object)) if is_workspace else {PurePath(name).stem: parsed.object}
    frame, encoding = _select_frame(objects, name), parsed.extra.encoding or "utf-8"
    titles = _decode_strings(_get_attributes(frame)["names"], encoding)
    check_shape(name, 0, len(titles))
    columns = []
    for title, vector in zip(titles, frame.value, strict=True):
        if (column := _convert_vector(vector, encoding)) is None:
            message = _('The column "%(column)s" is a list or a matrix. Keep columns of numbers, text and factors.')
            raise TableError(name, 0, message % {"column": title})
        columns.append((title or "", column))
    return columns


def _select_frame(objects: dict[str, RObject], name: str) -> RObject:
    """The only data frame, or the one that is named like the file."""
    frames = {key: value for key, value in objects.items() if "data.frame" in _get_classes(value)}
    stem = PurePath(name).stem
    if len(frames) == 1 or stem in frames:
        return frames.get(stem) or next(iter(frames.values()))
    if not frames:
        raise TableError(
            name, 0, _("The file holds no data frame. Convert the data with as.data.frame() and save them.")
        )
    message = _("The file holds several data frames: %(names)s. Name the file after one, or save that one alone.")
    raise TableError(name, 0, message % {"names": ", ".join(frames)[:200]})


def _iter_pairs(node: RObject | None) -> Iterator[tuple[str, RObject]]:
    """The named entries of a pairlist."""
    while node is not None and node.info.type == RObjectType.LIST and node.tag:
        symbol, (value, node) = node.tag.referenced_object or node.tag, node.value
        yield symbol.value.value.decode(errors="replace"), value


def _get_attributes(node: RObject) -> dict[str, RObject]:
    return dict(_iter_pairs(node.attributes))


def _get_classes(node: RObject) -> list[str | None]:
    classes = _get_attributes(node).get("class")
    return _decode_strings(classes, "utf-8") if classes else []


def _decode_strings(vector: RObject, native_encoding: str) -> list[str | None]:
    def decode_string(node: RObject) -> str:
        flags = node.info.gp
        return node.value.decode(
            "utf-8" if flags & CharFlags.UTF8 else "cp1252" if flags & CharFlags.LATIN1 else native_encoding
        )

    return [None if node.value is None else decode_string(node) for node in vector.value]


def _read_values(vector: RObject, encoding: str) -> pd.Series:
    if vector.info.type == RObjectType.STR:
        return pd.Series(_decode_strings(vector, encoding), dtype=object)
    numbers = np.ma.filled(vector.value.astype(float), np.nan)
    # R's NA is a signalling NaN, on which arithmetic warns.
    return pd.Series(np.where(np.isnan(numbers), np.nan, numbers))


def _convert_vector(vector: RObject, encoding: str) -> pd.Series | None:
    """None for a column that is not an atomic vector. A matrix of one column, as from scale(), is a vector."""
    kind, attributes, classes = vector.info.type, _get_attributes(vector), _get_classes(vector)
    is_atomic = kind in (RObjectType.STR, RObjectType.LGL, RObjectType.INT, RObjectType.REAL)
    if not is_atomic or ("dim" in attributes and np.prod(attributes["dim"].value[1:]) != 1):
        return None
    values = _read_values(vector, encoding)
    if "factor" in classes:
        codes, labels = values.fillna(0).to_numpy(dtype=int) - 1, _decode_strings(attributes["levels"], encoding)
        return create_factor(codes, labels, is_ordered="ordered" in classes)
    if kind == RObjectType.LGL:
        return values.map({0.0: False, 1.0: True})
    if "Date" in classes or "POSIXct" in classes:
        return convert_timestamps(values.to_numpy() * (86400 if "Date" in classes else 1))
    if "integer64" in classes:
        integers = vector.value.view(np.int64)
        return pd.Series(np.where(integers == np.iinfo(np.int64).min, np.nan, integers))
    if "haven_labelled" in classes and (value_labels := attributes.get("labels")):
        names = _decode_strings(_get_attributes(value_labels)["names"], encoding)
        pairs = zip(_read_values(value_labels, encoding), names, strict=True)
        return apply_value_labels(values, {code: label or "" for code, label in pairs})
    return values
