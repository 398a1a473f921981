"""The files that a child may read.

A Landlock rule allows a whole directory tree, so where a hidden path is inside a library directory, its siblings are
allowed individually. A library inside a hidden directory is allowed as usual.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

SYSTEM_PATHS = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/fontconfig",
    "/usr/share/fonts",
    "/usr/share/icu",
    "/usr/share/zoneinfo",
    "/usr/local/share/fonts",
    "/var/cache/fontconfig",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/dev/urandom",
)


@dataclass(frozen=True)
class ReadablePaths:
    # The outermost directories and files, including any hidden paths inside them.
    roots: list[Path]
    # The same, without the hidden paths.
    allowed: list[Path]
    # Directories that may be listed but whose files may not be read: imports have to list sys.path.
    listable: list[Path]


def list_prefix_paths(prefix: Path) -> list[str]:
    """The shared libraries and fonts of an interpreter installed under its own prefix, as by conda."""
    return [str(prefix / name) for name in ("lib", "etc/fonts", "fonts", "var/cache/fontconfig")]


def find_readable_paths(libraries: Iterable[str], hidden: Iterable[str]) -> ReadablePaths:
    python = list_prefix_paths(Path(sys.base_prefix))
    roots = {Path(path).resolve() for path in (*SYSTEM_PATHS, *python, *libraries) if Path(path).exists()}
    hidden_paths = {Path(path).resolve() for path in hidden}
    allowed = {path for root in roots for path in _exclude_hidden(root, hidden_paths)}
    return ReadablePaths(
        roots=[root for root in roots if roots.isdisjoint(root.parents)],
        allowed=list(allowed),
        listable=[root for root in roots - allowed - hidden_paths if str(root) in sys.path],
    )


def _exclude_hidden(path: Path, hidden_paths: set[Path]) -> Iterator[Path]:
    if path in hidden_paths:
        return
    if not any(secret.is_relative_to(path) for secret in hidden_paths):
        yield path
        return
    for entry in path.iterdir():
        # Landlock checks a symlink's target when it is followed.
        if not entry.is_symlink():
            yield from _exclude_hidden(entry, hidden_paths)
