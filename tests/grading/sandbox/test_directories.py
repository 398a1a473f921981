import os
import sys
import tempfile

import pytest

from grading.sandbox.directories import PREFIX, create_server_directory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox runs only on Linux")


def test_a_new_server_removes_only_stale_directories(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with create_server_directory() as active:
        stale, recent, other = (tmp_path / name for name in (f"{PREFIX}old", f"{PREFIX}new", "other"))
        for directory in (stale, recent, other):
            (directory / "run").mkdir(parents=True)
        link = tmp_path / f"{PREFIX}link"
        link.symlink_to(other)
        for path in (active, stale, other, link):
            os.utime(path, (0, 0), follow_symlinks=False)
        with create_server_directory():
            pass
        assert set(tmp_path.iterdir()) == {active, recent, other, link}
        assert (other / "run").exists()
