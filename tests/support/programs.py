import os
import shutil
import sys
from pathlib import Path

import pytest


def find_program(program):
    if program == "sandbox":
        return sys.platform == "linux"
    # Debian keeps PostgreSQL's servers off the PATH.
    directories = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    return shutil.which(program, path=os.pathsep.join(directories))


def require_program(program):
    """Return the program's path. Without it a test is skipped on a user's machine, and fails in CI."""
    path = find_program(program)
    if not path:
        reason = "running code needs Linux" if program == "sandbox" else f"{program} is not installed"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return path
