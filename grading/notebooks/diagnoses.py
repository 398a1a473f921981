"""Messages for a file that cannot be read, and for the cell in which a run stopped."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from grading.core.diagnoses import Diagnosis
from grading.notebooks.cells import Notebook, NotebookCell

_UNREADABLE = _("File cannot be read")
_TOO_LARGE = _("File too large")

DIAGNOSES = {
    "wrong-file-type": Diagnosis(
        _("Wrong type of file"), _("This type of file is not accepted here. Upload one of these: %(suffixes)s.")
    ),
    "file-too-large": Diagnosis(_TOO_LARGE, _("This file is too large. The limit is %(limit)s MiB.")),
    "file-text-too-long": Diagnosis(
        _TOO_LARGE, _("This file has too much text. The limit is %(limit)s characters, without outputs.")
    ),
    "too-many-cells": Diagnosis(_TOO_LARGE, _("This file has too many cells or chunks. The limit is %(limit)s.")),
    "not-a-notebook": Diagnosis(
        _UNREADABLE,
        _("This is not a complete Jupyter notebook. Open it in Jupyter or Colab, and save or download it as .ipynb."),
    ),
    "not-text": Diagnosis(_UNREADABLE, _("This is not a text file. Upload the source file that you edit.")),
    "invalid-front-matter": Diagnosis(
        _UNREADABLE, _("The YAML header of this document cannot be read. Check its params, execute and knitr entries.")
    ),
    "no-code": Diagnosis(
        _("No code"), _("This file has no Python or R code to run. Put your code in code cells or chunks, and save it.")
    ),
}


def get_location_parameters(notebook: Notebook, cell: NotebookCell) -> dict[str, Any]:
    opening = next((line.strip() for line in cell.source.split("\n") if line.strip()), "")
    return {
        "unit": notebook.unit,
        "cell": cell.number,
        "label": cell.label[:60],
        "opening": opening[:60],
        "first_line": cell.first_line,
    }


def format_location(parameters: Mapping[str, Any]) -> str:
    """Empty unless `parameters` has those of `get_location_parameters`."""
    match parameters.get("unit"):
        case "cell":
            message = gettext("It stopped in cell %(cell)s, counting text cells too, which begins “%(opening)s”.")
            return message % parameters
        case "chunk":
            name = f"{parameters['cell']} ({parameters['label']})" if parameters["label"] else parameters["cell"]
            line = parameters.get("line", parameters["first_line"])
            return gettext("It stopped in chunk %(name)s, at line %(line)s of the file.") % {"name": name, "line": line}
        case "script" if "line" in parameters:
            return gettext("It stopped at line %(line)s of the file.") % parameters
    return ""
