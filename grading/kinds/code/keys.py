"""The stored key of a code exercise: what each check expects on the learner's data, and on the hidden data."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from grading.quantities.keys import NumericKey

Vector = tuple[float, ...]
Cells = tuple[float | str | None, ...]
LEAST_SQUARES_ERROR = 5e-5


@dataclass(frozen=True, slots=True)
class NumbersKey:
    """A number, an interval or a vector. `conventions` are the results of other accepted solution methods."""

    shape: Literal["number", "interval", "vector", "test"]
    numeric: NumericKey
    conventions: tuple[Vector, ...] = ()
    any_order: bool = False  # if so, every vector in the key is sorted
    uncertainties: Vector = ()  # the standard error of each value: zero or empty where there is none
    convergence_error: float = LEAST_SQUARES_ERROR  # how far two converged fits may differ, in standard errors
    undefined_count: int = 0  # elements left out of the key because they are 0/0, for which any value is accepted
    components: tuple[str, ...] = ()  # where to find the values if the variable holds the result of a test
    kind: Literal["numbers"] = "numbers"
    must_vary: bool = False  # even a count must differ on the hidden data


@dataclass(frozen=True, slots=True)
class FrameKey:
    rows: dict[str, tuple[float | str, ...]]
    columns: dict[str, NumbersKey]
    kind: Literal["frame"] = "frame"


@dataclass(frozen=True, slots=True)
class TableKey:
    """A script's data frame or vector. A vector is a column of values, after one of labels if it has names."""

    shape: Literal["vector", "frame"]
    columns: dict[str, Cells]
    is_ordered: bool = False
    sorted_by: tuple[str, ...] = ()  # if any, rows that are equal in these columns may be in any order
    allows_extra_columns: bool = True
    digits: int | None = None
    decimals: int | None = None
    kind: Literal["table"] = "table"


@dataclass(frozen=True, slots=True)
class MatrixKey:
    rows: tuple[Vector, ...]
    coding: Literal["same", "any"]
    kind: Literal["design"] = "design"


@dataclass(frozen=True, slots=True)
class ModelKey:
    family: str
    link: str
    theta: float | None
    rank: int
    response: Vector
    weights: Vector
    offset: Vector
    linear_predictor: Vector
    matrix: MatrixKey
    coefficients: Vector = ()  # for `coding: same`, where a fit is too large for its design to be returned
    kind: Literal["model"] = "model"


@dataclass(frozen=True, slots=True)
class LikelihoodKey:
    """A mixed, ordinal, multinomial or two-part model. The fields correspond to those of `LikelihoodFit`."""

    family: str
    link: str
    is_reml: bool
    logliks: Vector  # of each accepted method
    mistakes: dict[str, float]  # the log-likelihood after each mistake, by its code
    parameter_count: int
    covariance_parameter_count: int
    level_counts: tuple[int, ...]  # sorted
    observation_count: float
    response_range: tuple[float, float] | None  # of `response_mean`
    coefficients: Vector  # sorted; empty unless the coding must be the same
    coefficient_tolerance: float
    kind: Literal["likelihood"] = "likelihood"


@dataclass(frozen=True, slots=True)
class CurveKey:
    """Each vector holds the heights along a grid of x, from `start` to `end`."""

    start: float
    end: float
    routes: tuple[Vector, ...]  # the fit, and what follows from its printed coefficients
    mistakes: dict[str, Vector]
    grid: Vector = ()  # empty if it is evenly spaced


@dataclass(frozen=True, slots=True)
class PlotKey:
    x_name: str
    points: tuple[Vector, Vector] | None
    curve: CurveKey | None
    height: float  # of the plot in data units; tolerances are fractions of it
    kind: Literal["plot"] = "plot"


@dataclass(frozen=True, slots=True)
class DeferredKey:
    """What builds one of the other keys from a sample's tables. See `deferred_keys`."""

    check: dict[str, Any]
    model: dict[str, Any]
    text_columns: tuple[str, ...]
    draw: dict[str, Any]
    kind: Literal["deferred"] = "deferred"


Expected = Annotated[
    NumbersKey | FrameKey | TableKey | MatrixKey | ModelKey | LikelihoodKey | PlotKey | DeferredKey,
    Field(discriminator="kind"),
]


@dataclass(frozen=True, slots=True)
class Check:
    variable: str | None  # a plot has none
    weight: float
    visible: Expected
    hidden: Expected | None  # on the first hidden sample; None if the check is not run on it


@dataclass(frozen=True, slots=True)
class HiddenSample:
    tables: dict[str, str]  # packed by `pack_table`
    keys: dict[int, Expected]  # by the index of the check


@dataclass(frozen=True, slots=True)
class CodeKey:
    starters: dict[str, str]
    solutions: dict[str, str]
    checks: tuple[Check, ...]
    hidden_tables: dict[str, str]  # of the first hidden sample
    fallback_samples: tuple[HiddenSample, ...] = ()  # run only for a check that has not passed on an earlier sample
    time_limit: float | None = None  # seconds for one run; None for the default

    @property
    def hidden_samples(self) -> tuple[HiddenSample, ...]:
        first_keys = {index: check.hidden for index, check in enumerate(self.checks) if check.hidden}
        return (HiddenSample(self.hidden_tables, first_keys), *self.fallback_samples) if first_keys else ()
