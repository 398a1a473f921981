"""Reads an SPSS system file: uncompressed, bytecode-compressed (.sav) or zlib-compressed (.zsav)."""

import struct
import sys
import zlib
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from courses.common.tables.rows import MAX_BYTES, check_shape
from courses.common.tables.statistical.columns import (
    NamedColumns,
    apply_value_labels,
    check_byte_count,
    convert_timestamps,
)

# A case is a sequence of 8-byte elements: one for a number, and one or more for a string.
ELEMENT_SIZE = 8
_SYSTEM_MISSING = -sys.float_info.max
_VARIABLE, _VALUE_LABELS, _DOCUMENT, _EXTENSION, _DICTIONARY_END = 2, 3, 6, 7, 999
_MACHINE_INFO, _LONG_NAMES, _LONG_STRINGS, _ENCODING = 3, 13, 14, 20
_PADDING_CODE, _END_CODE, _LITERAL_CODE, _SPACES_CODE, _MISSING_CODE = 0, 252, 253, 254, 255
_DATE_FORMATS = {20, 22, 23, 24, 28, 29, 30, 38, 39, 41}
_SECONDS_FROM_1582_TO_1970 = 12_219_379_200
# A string wider than 255 bytes is stored as one variable for every 252 bytes of its width.
_SEGMENT_WIDTH = 252


@dataclass
class Variable:
    short_name: bytes
    index: int  # of its first element in a case
    width: int  # 0 for a number
    format_type: int
    missing_values: list[bytes]
    has_missing_range: bool  # the first two of `missing_values` are its bounds
    labels: dict[bytes, bytes] = field(default_factory=dict)


class SystemFile:
    def __init__(self, data: bytes, name: str) -> None:
        if not data.startswith((b"$FL2", b"$FL3")):
            raise ValueError(f"Expected an SPSS system file, but the data start with {data[:4]!r}.")
        self._name, self._stream = name, BytesIO(data)
        self._byte_order = "<" if data[64] else ">"  # the layout code is 2 or 3
        self._compression, self._case_count, self._bias = self._unpack("72xi4xid84x")
        self._variables: dict[int, Variable] = {}
        self._element_count = 0
        self._extensions: dict[int, bytes] = {}
        self._read_dictionary()
        self._encoding = self._get_encoding()

    def _read_bytes(self, size: int) -> bytes:
        if size < 0 or len(data := self._stream.read(size)) < size:
            raise EOFError(f"The file does not hold the {size} bytes that a record declares.")
        return data

    def _unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(self._byte_order + layout, self._read_bytes(struct.calcsize(self._byte_order + layout)))

    def _read_dictionary(self) -> None:
        while (record_type := self._unpack("i")[0]) != _DICTIONARY_END:
            if record_type == _VARIABLE:
                self._read_variable()
            elif record_type == _VALUE_LABELS:
                self._read_value_labels()
            elif record_type == _DOCUMENT:
                self._read_bytes(80 * self._unpack("i")[0])
            elif record_type == _EXTENSION:
                subtype, size, count = self._unpack("3i")
                self._extensions[subtype] = self._read_bytes(size * count)
            else:
                raise ValueError(f"Unknown record type {record_type}.")
        self._read_bytes(4)

    def _read_variable(self) -> None:
        width, has_label, missing_count, print_format, short_name = self._unpack("4i4x8s")
        if has_label:
            length = self._unpack("i")[0]
            self._read_bytes(length + -length % 4)
        missing = [self._read_bytes(ELEMENT_SIZE) for _ in range(min(abs(missing_count), 3))]
        if width >= 0:  # otherwise it continues the previous string
            index, format_type = self._element_count, print_format >> 16 & 0xFF
            self._variables[index] = Variable(
                short_name.rstrip(), index, width, format_type, missing, missing_count < 0
            )
            check_shape(self._name, 0, len(self._variables))
        self._element_count += 1

    def _read_value_labels(self) -> None:
        labels = {}
        for _ in range(self._unpack("i")[0]):
            value, length = self._unpack("8sB")
            labels[value] = self._read_bytes(length + -(length + 1) % ELEMENT_SIZE)[:length]
        for _ in range(self._unpack("4xi")[0]):
            self._variables[self._unpack("i")[0] - 1].labels = labels

    def _get_encoding(self) -> str:
        if _ENCODING in self._extensions:
            return self._extensions[_ENCODING].decode("ascii")
        info = self._extensions.get(_MACHINE_INFO)
        code_page = struct.unpack(self._byte_order + "8i", info)[7] if info else 0
        # Old releases record 2 or 3, whatever the encoding.
        return "cp1252" if code_page <= 4 else f"cp{code_page}"

    def _read_cases(self) -> np.ndarray:
        """One row of bytes for each case."""
        if self._compression == 2:
            header_offset, trailer_offset, _ = self._unpack("3q")
            data = self._inflate_blocks(self._read_bytes(trailer_offset - header_offset - 24))
        else:
            data = self._stream.read()
        data = self._expand_bytecode(data) if self._compression else data
        case_size = ELEMENT_SIZE * self._element_count
        case_count = len(data) // case_size if self._case_count < 0 else self._case_count
        check_shape(self._name, case_count, len(self._variables))
        return np.frombuffer(data, np.uint8, case_count * case_size).reshape(case_count, case_size)

    def _inflate_blocks(self, blocks: bytes) -> bytes:
        output = bytearray()
        # SPSS writes blocks of about 4 MB, and each iteration copies the remaining input.
        for _ in range(100):
            decompressor = zlib.decompressobj()
            output += decompressor.decompress(blocks, MAX_BYTES + 1)
            check_byte_count(self._name, len(output))
            if not (blocks := decompressor.unused_data):
                return bytes(output)
        raise ValueError("The file has more than 100 zlib blocks.")

    def _expand_bytecode(self, data: bytes) -> bytes:
        """Each 8 one-byte codes are followed by the elements that they mark as literal."""
        elements = [struct.pack(self._byte_order + "d", code - self._bias) for code in range(256)]
        elements[_PADDING_CODE], elements[_SPACES_CODE] = b"", b" " * ELEMENT_SIZE
        elements[_MISSING_CODE] = struct.pack(self._byte_order + "d", _SYSTEM_MISSING)
        stream, output = BytesIO(data), bytearray()
        while codes := stream.read(ELEMENT_SIZE):
            for code in codes:
                if code == _END_CODE:
                    return bytes(output)
                output += stream.read(ELEMENT_SIZE) if code == _LITERAL_CODE else elements[code]
            check_byte_count(self._name, len(output))
        return bytes(output)

    def _read_pairs(self, subtype: int) -> dict[bytes, bytes]:
        entries = (entry.partition(b"=") for entry in self._extensions.get(subtype, b"").split(b"\t"))
        return {key.strip(): value.rstrip(b"\0") for key, _, value in entries}

    def _decode_text(self, data: bytes) -> str:
        # SPSS truncates a value at its width, which can split a character.
        return data.decode(self._encoding, errors="ignore").rstrip(" \0")

    def _decode_value(self, variable: Variable, data: bytes) -> Any:
        return self._decode_text(data) if variable.width else struct.unpack(self._byte_order + "d", data)[0]

    def read_columns(self) -> NamedColumns:
        cases, variables, columns = self._read_cases(), iter(self._variables.values()), []
        long_names, long_widths = self._read_pairs(_LONG_NAMES), self._read_pairs(_LONG_STRINGS)
        for variable in variables:
            extra_segment_count = (int(long_widths.get(variable.short_name, 1)) - 1) // _SEGMENT_WIDTH
            segments = [variable, *(next(variables) for _ in range(extra_segment_count))]
            cells = np.hstack([cases[:, ELEMENT_SIZE * s.index :][:, : s.width or ELEMENT_SIZE] for s in segments])
            title = self._decode_text(long_names.get(variable.short_name, variable.short_name))
            columns.append((title, self._convert_cells(variable, np.ascontiguousarray(cells))))
        return columns

    def _convert_cells(self, variable: Variable, cells: np.ndarray) -> pd.Series:
        missing = [self._decode_value(variable, value) for value in variable.missing_values]
        if variable.width:
            column = pd.Series([self._decode_text(cell.tobytes()) or None for cell in cells], dtype=object)
        else:
            column = pd.Series(cells.view(self._byte_order + "f8").ravel().astype(float))
            missing.append(_SYSTEM_MISSING)
        if variable.has_missing_range:
            low, high, *missing = missing
            column = column.mask(column.between(low, high))
        column = column.mask(column.isin(missing))
        if variable.format_type in _DATE_FORMATS:
            return convert_timestamps(column.to_numpy() - _SECONDS_FROM_1582_TO_1970)
        # Many variables can share one long list of labels, so only those of this column's values are decoded.
        labels = {
            value: self._decode_text(label)
            for value in (column.dropna().unique().tolist() if variable.labels else ())
            if (label := variable.labels.get(self._encode_value(variable, value))) is not None
        }
        return apply_value_labels(column, labels)

    def _encode_value(self, variable: Variable, value: Any) -> bytes:
        if variable.width:
            return value.encode(self._encoding).ljust(ELEMENT_SIZE)
        return struct.pack(self._byte_order + "d", value)


def read_columns(data: bytes, name: str) -> NamedColumns:
    return SystemFile(data, name).read_columns()
