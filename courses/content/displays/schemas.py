"""Stored displays, which a web process can render without fitting. Class and field names are persisted."""

import hashlib
from typing import Literal, get_args

lazy import numpy as np
lazy from numpy.typing import ArrayLike

from courses.content.displays.labels import FrozenModel, Label
from grading.core.schema import Cell

Pair = tuple[float, float]
MAX_POINTS = 2000
MAX_STORED_DIGITS = 12
# No URL serves a `StoredDisplay` with this prefix.
EXERCISE_IMAGE_PREFIX = "exercise-image."


Shape = Literal[
    "points", "line", "band", "stems", "intervals", "marks", "rule", "span", "area", "bars", "boxes", "whiskers"
]


class Layer(FrozenModel):
    """`rule` is a horizontal line at each y, and `span` a shaded interval between two x values.

    `area` fills from zero to y. `bars` extend horizontally from `low` to `high`. `boxes` and `whiskers` extend
    vertically from `low` to `high`, and y is the median of a box.
    """

    shape: Shape
    x: list[float] = []
    y: list[float] = []
    low: list[float] = []
    high: list[float] = []
    notes: list[str] = []  # written beside the marks
    series: int | None = None  # chooses colour, dashes and marker; None is neutral


class LegendEntry(FrozenModel):
    """An entry of the legend."""

    label: Label
    shapes: list[str]
    series: int | None = None


class Chart(FrozenModel):
    x_label: Label
    y_label: Label
    layers: list[Layer]
    legend: list[LegendEntry] = []
    legend_title: Label | None = None
    categories: list[Label] = []  # the names of x = 0, 1, 2...
    y_range: Pair | None = None
    x_ticks: list[float] = []  # by default, round numbers
    is_count: bool = False  # whether the y ticks are integers
    description: Label | None = None  # starts the text alternative, so it must not describe the data


class Grid(FrozenModel):
    """The first cell of each row is its header."""

    header: list[Label]
    rows: list[list[Label]]
    footer: list[list[Label]] = []
    inputs: int = 0  # the number of input columns after the first; the rest are computed
    column_group: Label | None = None  # heads the columns after the first
    has_total_row: bool = False
    facts_above: list[tuple[Label, Label]] = []
    facts_below: list[tuple[Label, Label]] = []


class FormulaExplorer(FrozenModel):
    rows: dict[str, list[Cell]]
    formula: str
    examples: list[str]
    grid: Grid


class Slider(FrozenModel):
    low: float
    high: float
    step: float
    initial: float
    decimals: int


class CoefficientExplorer(FrozenModel):
    x_label: Label
    y_label: Label
    family: str
    link: str
    x: list[float]
    column: list[float]  # of the design matrix: x itself, or what the formula makes of it
    y: list[float]
    weights: list[float]
    curve_x: list[float]
    curve_column: list[float]
    estimates: Pair
    covariance_root: tuple[Pair, Pair]
    loglik: float
    sliders: tuple[Slider, Slider]


class PredictionExplorer(FrozenModel):
    """The lists of predictions have one entry for each position of the slider."""

    x_label: Label
    y_label: Label
    is_probability: bool
    x: list[float]
    y: list[float]
    slider: Slider
    fitted: list[float]
    low: list[float]
    high: list[float]
    decimals: int


class Output(FrozenModel):
    """Console text."""

    text: str


class Picture(FrozenModel):
    """An author's image file, or a script's plot."""

    media_type: str
    base64: str
    file_name: str = ""  # set for an attachment, which is downloaded instead of shown

    @property
    def reference(self) -> ImageReference:
        digest = hashlib.sha256(f"{self.media_type} {self.base64}".encode()).hexdigest()
        return FileReference(digest=digest, name=self.file_name) if self.file_name else ImageReference(digest=digest)


class ImageReference(FrozenModel):
    """An exercise's image, which is stored once with its lesson instead of in every variant."""

    digest: str

    @property
    def stored_name(self) -> str:
        return f"{EXERCISE_IMAGE_PREFIX}{self.digest}"


class FileReference(ImageReference):
    """An exercise's attachment."""

    name: str


Explorer = FormulaExplorer | CoefficientExplorer | PredictionExplorer
DisplayData = Chart | Grid | Output | Picture | Explorer
DISPLAY_TYPES = {
    display_type.__name__: display_type for display_type in (*get_args(DisplayData), ImageReference, FileReference)
}


def serialize_display(display: DisplayData | ImageReference) -> str:
    return f"{type(display).__name__} {display.model_dump_json(exclude_defaults=True)}"


def deserialize_display(body: str) -> DisplayData | ImageReference:
    type_name, _, fields = body.partition(" ")
    return DISPLAY_TYPES[type_name].model_validate_json(fields)


def is_explorer(display: DisplayData) -> bool:
    return isinstance(display, Explorer)


def to_rounded_list(values: ArrayLike, digits: int = 6) -> list[float]:
    """Rounds to significant `digits`, so that floating-point noise does not change a stored display."""
    numbers = np.asarray(values, dtype=float)
    finite = numbers[np.isfinite(numbers)]
    # Values such as timestamps differ only in their later digits.
    if finite.size and 1e-10 < np.ptp(finite) / (np.abs(finite).max() or 1) < 1e-2:
        digits = MAX_STORED_DIGITS
    return [float(f"{value:.{digits}g}") for value in numbers.tolist()]


def create_rounded_layer(shape: Shape, series: int | None = None, **coordinates: ArrayLike) -> Layer:
    rounded = {name: to_rounded_list(values) for name, values in coordinates.items()}
    return Layer.model_validate({"shape": shape, "series": series, **rounded})


def sample_plotted_rows(rows: np.ndarray) -> np.ndarray:
    """At most MAX_POINTS of these indexes, to avoid overplotting."""
    return rows if len(rows) <= MAX_POINTS else np.sort(np.random.default_rng(0).choice(rows, MAX_POINTS, False))
