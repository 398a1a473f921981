"""Finds a library's own copy of a data set in a submission. Hidden data cannot replace that copy."""

import re

from grading.sandbox import Run

_PYTHON_DATASET = re.compile(
    r"""^[^#\n]*?\b(
        get_rdataset | load_dataset | fetch_openml
        | (?:sm|statsmodels|sklearn|scipy)\.datasets(?:\.(?!make_)\w+|(?=\ +(?:import|as)\ +(?!make_)))
        | plotnine\.data | load_(?:iris|wine|diabetes|breast_cancer|linnerud|digits|pandas)
    )\b""",
    re.MULTILINE | re.VERBOSE,
)
_PYTHON_DOWNLOAD = re.compile(r"\b(?:get_rdataset|load_dataset|fetch_openml)\b")


def find_package_dataset(language: str, code: str, run: Run) -> str | None:
    """How the code refers to it. In R a bare name can be one, so there the sandbox reports it."""
    if language == "python":
        return match[1] if (match := _PYTHON_DATASET.search(code)) else None
    return run.package_dataset or None


def find_failed_download(code: str, run: Run) -> str | None:
    """The function that tried to download a data set, if the traceback of the run shows one."""
    if run.ending != "code-error" or run.line is None:
        return None
    failed_line = "".join(code.split("\n")[run.line - 1 : run.line])
    return match[0] if (match := _PYTHON_DOWNLOAD.search(failed_line.partition("#")[0])) else None
