"""Compile a document with Typst."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.utils.translation import gettext
lazy import typst

from courses.authoring.exporting.limitations import ExportError

_DIRECTORY = Path(__file__).parent


def compile_pdf(document: Mapping[str, Any], images: Mapping[str, bytes]) -> bytes:
    # Typst reads only below its root, also for a link in an SVG. It fetches only packages, and we import none.
    with TemporaryDirectory(prefix="fitmark-paper-") as directory_name:
        root = Path(directory_name)
        for template in _DIRECTORY.glob("*.typ"):
            shutil.copy(template, root)
        for name, content in images.items():
            (root / name).write_bytes(content)
        (root / "document.json").write_text(json.dumps(document), encoding="utf-8")
        try:
            return typst.compile(root / "paper.typ", root=root, font_paths=[_DIRECTORY / "fonts"], format="pdf")
        except typst.TypstError as error:
            message = gettext("The PDF cannot be made: %(error)s. Check the exercises’ images.")
            raise ExportError(message % {"error": error.message}) from error
