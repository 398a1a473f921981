"""How each language's server is started. The rest of a language is its runtime, under inside/."""

import shutil
import sys
from collections.abc import Callable

from grading.sandbox.errors import SandboxUnavailable

CONTAINER_REMEDIATION = "Run Fitmark on Linux, or in its container."


def _get_r_launcher() -> list[str]:
    program = shutil.which("R")
    if program is None:
        raise SandboxUnavailable(
            "not-installed",
            "R is not installed.",
            "Install it (apt install r-base-core r-cran-ggplot2) and restart Fitmark.",
        )
    # `R CMD` runs a program with R_HOME and the library path set as this installation of R needs them.
    return [program, "CMD"]


_LAUNCHERS: dict[str, Callable[[], list[str]]] = {"python": list, "r": _get_r_launcher}
LANGUAGES = tuple(_LAUNCHERS)


def build_server_command(language: str) -> list[str]:
    if sys.platform != "linux":
        raise SandboxUnavailable("not-linux", "Learners' code can be confined only on Linux.", CONTAINER_REMEDIATION)
    return [*_LAUNCHERS[language](), sys.executable, "-S", "-m", "inside", language]
