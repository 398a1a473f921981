"""An in-memory course directory, so that no path in a course can refer to a file on the host."""

import hashlib
import io
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from courses.content.issues import CourseValidationError, ValidationIssue

COURSE_FILE = "course.yaml"
MIB = 2**20
MAX_ZIP_BYTES = 20 * MIB
MAX_UNPACKED_BYTES = 50 * MIB
MAX_FILES = 10_000
IGNORED_NAMES = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class CourseFiles:
    contents: Mapping[str, bytes]  # by POSIX path relative to the course directory

    def with_file(self, path: str, data: bytes) -> CourseFiles:
        return _collect_files(iter({**self.contents, _normalize_path(path): data}.items()), path)

    def with_changes(self, changes: Mapping[str, bytes | None]) -> CourseFiles:
        """None deletes a file. Raises CourseValidationError if the result exceeds the size limits."""
        contents = {**self.contents, **changes}
        remaining = ((path, data) for path, data in contents.items() if data is not None)
        return _collect_files(remaining, next(iter(changes), COURSE_FILE))

    def to_zip(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, data in sorted(self.contents.items()):
                entry = zipfile.ZipInfo(path)  # no timestamp, so that the archive is reproducible
                entry.external_attr = (stat.S_IFREG | 0o644) << 16
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    def write(self, directory: Path) -> None:
        for path, data in self.contents.items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_bytes(data)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for path, data in sorted(self.contents.items()):
            digest.update(f"{path}\0{len(data)}\0".encode() + data)
        return digest.hexdigest()


def read_directory(path: Path | str) -> CourseFiles:
    directory = Path(path)
    try:
        if not (directory / COURSE_FILE).is_file():
            problem = f"there is no {COURSE_FILE} here" if directory.is_dir() else "no such directory"
            raise _create_error(str(path), f"{problem}. Give a course directory, or create one with `fitmark new`.")
        return _collect_files(_iter_directory_files(directory.resolve()), str(path))
    except OSError as error:
        raise _create_error(str(error.filename), f"cannot be read: {error.strerror}.") from error


def read_zip(data: bytes, name: str = "course.zip") -> CourseFiles:
    if len(data) > MAX_ZIP_BYTES:
        raise _create_error(
            name, f"the zip is over {MAX_ZIP_BYTES // MIB} MiB. Leave out what the course does not use."
        )
    return unpack_archive(data, name)


def unpack_archive(data: bytes, name: str = "course.zip") -> CourseFiles:
    """Like `read_zip`, but for a stored archive, which may exceed MAX_ZIP_BYTES."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _collect_files(_iter_zip_files(archive, name), name)
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, OSError, ValueError) as error:
        raise _create_error(name, "this is not a readable zip file. Zip the course directory again.") from error


def _iter_directory_files(root: Path) -> Iterator[tuple[str, bytes]]:
    for parent, directories, files in os.walk(root):
        directories[:] = sorted(name for name in directories if not _is_ignored(name))
        for name in directories + sorted(name for name in files if not _is_ignored(name)):
            entry = Path(parent, name)
            path = _normalize_path(entry.relative_to(root).as_posix())
            if entry.is_symlink() and not (entry.is_file() and entry.resolve().is_relative_to(root)):
                raise _create_error(path, "a link must lead to a file inside the course directory. Put a copy here.")
            if entry.is_file():
                with entry.open("rb") as file:
                    yield path, file.read(min(entry.stat().st_size, MAX_UNPACKED_BYTES) + 1)


def _iter_zip_files(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[str, bytes]]:
    entries = [(_normalize_path(entry.filename), entry) for entry in archive.infolist() if not entry.is_dir()]
    entries = [(path, entry) for path, entry in entries if not any(map(_is_ignored, path.split("/")))]
    _check_size(name, len(entries), sum(entry.file_size for _, entry in entries))
    roots = [path.removesuffix(COURSE_FILE) for path, _ in entries if PurePosixPath(path).name == COURSE_FILE]
    if not roots:
        raise _create_error(name, f"there is no {COURSE_FILE} in the zip. Zip the directory that contains it.")
    root = min(roots, key=len)
    if not all(other.startswith(root) for other in roots):
        raise _create_error(name, "the zip holds several courses. Zip one course directory.")
    for path, entry in entries:
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise _create_error(path, "a zip cannot hold links. Put a copy of the file here.")
        if entry.flag_bits & 1:
            raise _create_error(name, "the zip has a password. Zip the directory without one.")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile decompresses the other methods without a size limit, whatever size the entry declares.
            raise _create_error(name, "the zip uses an unusual compression. Use the default, Deflate.")
        if path.startswith(root) and not entry.filename.endswith("\\"):
            with archive.open(entry) as file:
                yield path.removeprefix(root), file.read(entry.file_size)


def _collect_files(files: Iterator[tuple[str, bytes]], name: str) -> CourseFiles:
    contents: dict[str, bytes] = {}
    size = 0
    for path, data in files:
        if path in contents:
            raise _create_error(path, "two files have this name. Keep one.")
        contents[path] = data
        size += len(data)
        _check_size(name, len(contents), size)
    return CourseFiles(contents)


def _check_size(name: str, file_count: int, byte_count: int) -> None:
    if file_count > MAX_FILES:
        raise _create_error(name, f"there are over {MAX_FILES} files. Leave out what the course does not use.")
    if byte_count > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES // MIB
        raise _create_error(name, f"the files come to over {limit} MiB. Leave out what the course does not use.")


def _normalize_path(raw_path: str) -> str:
    # Windows zip tools write backslashes, and macOS stores names in NFD.
    path = PurePosixPath(unicodedata.normalize("NFC", raw_path.replace("\\", "/")))
    if path.is_absolute() or ".." in path.parts or not path.parts or path.parts[0].endswith(":"):
        raise _create_error(raw_path, "this path leads out of the course directory. Keep every file inside it.")
    if not str(path).isprintable():
        raise _create_error(ascii(raw_path), "this name holds a character that cannot be printed. Rename the file.")
    return str(path)


def _is_ignored(name: str) -> bool:
    return name in IGNORED_NAMES or name.startswith((".", "~$"))


def _create_error(file: str, message: str) -> CourseValidationError:
    return CourseValidationError([ValidationIssue(file, 0, message)])
