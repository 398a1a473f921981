"""A server's directory, which contains the temporary directories of its children.

The owner holds a lock on it. An unlocked one is stale: its owner and server were killed together.
"""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
lazy import fcntl

PREFIX = "fitmark-runs-"
# A new directory is briefly unlocked.
GRACE_SECONDS = 60


@contextlib.contextmanager
def create_server_directory() -> Iterator[Path]:
    _remove_stale_directories()
    directory = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
    try:
        with _lock_directory(directory):
            yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)


@contextlib.contextmanager
def _lock_directory(directory: Path) -> Iterator[None]:

    descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _remove_stale_directories() -> None:
    for directory in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with contextlib.suppress(OSError):
            status = directory.lstat()
            if status.st_uid == os.geteuid() and status.st_mtime < time.time() - GRACE_SECONDS:
                with _lock_directory(directory):
                    shutil.rmtree(directory)
