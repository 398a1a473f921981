"""Computes one display on the bundled data, and builds a course whose exercises hold displays."""

import base64
import re

from courses.common.tables import read_data
from courses.content.displays.registry import compute_displays
from courses.content.displays.schemas import deserialize_display
from courses.content.displays.scope import DisplayScope
from courses.content.files import CourseFiles
from courses.content.specs import ExercisesFile
from fixtures import BUNDLED_COURSE
from grading.building.lessons import create_lesson_context

MODELS = {
    "crabs": {"data": "crab.csv", "formula": "sat ~ weight", "family": "poisson"},
    "quasi": {"data": "crab.csv", "formula": "sat ~ weight", "family": "quasipoisson"},
    "launch": {"data": "challenger.csv", "formula": "failure ~ temperature", "family": "binomial"},
    "looms": {"data": "warpbreaks.csv", "formula": "breaks ~ wool * tension", "family": "poisson"},
    "linear": {"data": "warpbreaks.csv", "formula": "breaks ~ wool + tension", "family": "gaussian"},
    "rates": {"data": "insurance.csv", "formula": "Claims ~ Age + offset(log(Holders))", "family": "poisson"},
}
TABLES = {m["data"]: read_data((BUNDLED_COURSE / "data" / m["data"]).read_bytes(), "").frame for m in MODELS.values()}
LABELS = {file: {"en": {"weight": "Weight"}, "th": {"weight": "น้ำหนัก"}} for file in TABLES}


def compute_display(display, tables=TABLES):
    spec = ExercisesFile.model_validate({"models": MODELS, "displays": {"it": display}})
    return compute_displays(spec.displays, DisplayScope(create_lesson_context(spec, tables), LABELS))


def build_display(tables=TABLES, **display):
    bodies, errors = compute_display(display, tables)
    assert errors == []
    return deserialize_display(bodies["it"])


def format_rows(rows):
    return [[str(cell) for cell in row] for row in rows]


def get_layer(chart, shape, position=0):
    return [layer for layer in chart.layers if layer.shape == shape][position]


def create_course_files(exercises, lesson="# Figures\n"):
    contents = {
        "course.yaml": "{id: figures, title: Figures, public: true, lessons: [one]}",
        "one/lesson.md": lesson,
        "one/exercises.yaml": exercises,
    }
    data = {f"data/{file}": (BUNDLED_COURSE / "data" / file).read_bytes() for file in ("crab.csv", "warpbreaks.csv")}
    return CourseFiles({path: text.encode() for path, text in contents.items()} | data)


def extract_svgs(html):
    """The wide rendering of each inline figure."""
    return [base64.b64decode(svg).decode() for svg in re.findall(r'<img src="data:image/svg\+xml;base64,([^"]+)', html)]
