"""The YAML schema of a quantity and of an interval."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from grading.core.schema import AuthoredMistake, Cell, Id, Spec
from grading.quantities.extended_specs import ProbabilitySpec, RandomSpec
from grading.quantities.introductory_specs import QUANTILE_METHODS, TEST_MEASURES, ColumnSpec
from grading.quantities.linear_specs import AnovaSpec, TukeySpec
from grading.quantities.tolerance import Tolerance
from grading.sources.base import SourceId
from grading.sources.registry import SOURCE_SECTIONS

Measure = Literal[
    "deviance",
    "null_deviance",
    "aic",
    "dispersion",
    "pearson",
    "pearson_dispersion",
    "df_residual",
    "df_null",
    "loglik",
    "theta",
    "nobs",
    "iterations",
    "parameters",
    "deviance_p_value",
    "icc",
    "r_squared",
    "adj_r_squared",
    "sigma",
    "bic",
    "f_statistic",
    "f_p_value",
]
RowMeasure = Literal[
    "number",
    "observed",
    "fitted",
    "response_residual",
    "pearson_residual",
    "deviance_residual",
    "standardised_residual",
    "studentised_residual",
    "leverage",
    "cooks_distance",
]
Drawn = Annotated[str, Field(pattern=r"^\$\w+$")]
Operand = int | float | str  # a number, or arithmetic
MAX_OVERRIDES = 30
RowNumber = Annotated[int, Field(ge=1)] | Drawn

type YamlPath = tuple[str | int, ...]

ESTIMATES = (
    "coefficient",
    "ratio",
    "percent_change",
    "contrast",
    "prediction",
    "tukey",
    "cumulative_ratio",
    "count_part",
    "zero_part",
)
SUBJECTS = (
    *ESTIMATES,
    *("probability", "random"),
    *("standard_error", "statistic", "p_value", "variance", "crossing"),
    *("anova", "vif"),
    *("measure", "comparison", "row", "column", "arithmetic", "variable", "value"),
)

# These values of `method` select no standard method, and are allowed on any quantity.
INTERVAL_TYPES = ("wald", "profile", "either")
METHODS_BY_QUANTITY = {
    "a confidence limit": ("z", "t"),
    "p_value": ("z", "t"),
    "a quantile": QUANTILE_METHODS,
    "aic": ("r", "statsmodels", "reml", "ml"),
    "loglik": ("r", "statsmodels", "reml", "ml"),
    "bic": ("r", "statsmodels", "reml", "ml"),
    "vif": ("r", "statsmodels"),
    "tukey": ("r", "emmeans"),
    "row standardised_residual": ("deviance", "pearson"),
    "arithmetic": ("exact",),
    "value": ("exact",),
    "comparison aic_difference": ("r", "statsmodels"),
    "comparison statistic": ("anova", "drop1"),
    "comparison p_value": ("anova", "drop1"),
}
METHOD_NAMES = tuple(dict.fromkeys(chain(INTERVAL_TYPES, *METHODS_BY_QUANTITY.values())))


class CrossingSpec(Spec):
    column: str
    mean: float | Drawn = 0.5
    at: dict[str, Cell] = {}


class ComparisonSpec(Spec):
    against: str = Field(description="The smaller model.")
    measure: Literal["statistic", "p_value", "df", "aic_difference"] = "statistic"


class RowSpec(Spec):
    number: RowNumber | Literal["most_influential", "largest_residual"]
    measure: RowMeasure


class EstimateSpec(Spec):
    """What numbers and intervals have in common."""

    model: str | None = None
    coefficient: str | None = None
    ratio: str | None = Field(None, description="exp(step × coefficient): a rate ratio or an odds ratio.")
    percent_change: str | None = None
    step: float | Drawn = 1
    contrast: dict[str, float | Drawn] | None = Field(None, min_length=1)
    exponentiate: bool = False
    prediction: dict[str, Cell] | None = None
    scale: Literal["response", "link", "odds", "original"] = "response"
    level: Annotated[float, Field(gt=0, lt=1)] | Drawn = 0.95
    method: Literal[*METHOD_NAMES] = "either"  # type: ignore[valid-type]
    digits: int | None = Field(None, ge=1, le=10, description="Significant digits; 3 unless decimals are given.")
    decimals: int | None = Field(None, ge=0, le=12)
    allow_arithmetic: bool = True
    type: Literal["confidence", "prediction"] = Field("confidence", description="For the mean, or for a new row.")
    tukey: TukeySpec | None = None
    test: str | None = None
    data: str | None = Field(None, description="A file, for a summary of one of its columns.")
    script: str | None = Field(None, description="By default the exercise's script.")
    variable: str | None = None
    cumulative_ratio: str | None = Field(None, description="exp(−step × coefficient): the odds ratio of Y ≤ k.")
    count_part: dict[str, Cell] | None = Field(None, description="The prediction of a two-part model's count part.")
    zero_part: dict[str, Cell] | None = Field(None, description="The prediction of a two-part model's zero part.")
    tolerance: Tolerance | None = None

    @property
    def source_id(self) -> SourceId | None:
        """The source that it names, if any."""
        if all(getattr(self, source_type) is None for source_type in SOURCE_SECTIONS):
            return None
        source_type = self.require_one_of(*SOURCE_SECTIONS)
        return SourceId(source_type, getattr(self, source_type))

    @property
    def has_precision(self) -> bool:
        return self.digits is not None or self.decimals is not None

    def get_precision(self, default_digits: int) -> tuple[int | None, int | None]:
        """The required (digits, decimals)."""
        if self.has_precision:
            return self.digits, self.decimals
        return self.tolerance.get_precision() if self.tolerance else (default_digits, None)

    def check_modifiers(self, subject: str) -> None:
        if self.digits is not None and self.decimals is not None:
            raise ValueError("Give digits or decimals, not both.")
        subjects_by_modifier = {
            "step": ("ratio", "percent_change", "cumulative_ratio"),
            "exponentiate": ("contrast",),
            "scale": ("prediction", "count_part", "zero_part"),
            "type": ("prediction",),
        }
        for modifier, subjects in subjects_by_modifier.items():
            if getattr(self, modifier) != EstimateSpec.model_fields[modifier].default and subject not in subjects:
                raise ValueError(f'"{modifier}" goes with {" or ".join(subjects)}, not with {subject}.')
        if subject == "variable" and self.source_id and self.source_id.type != "script":
            raise ValueError(f'"variable" goes with script, not with {self.source_id.type}.')
        is_limit = bool(getattr(self, "end", True))  # An interval has no `end`: it asks for both.
        if self.tukey and self.tukey.measure == "p_value" and is_limit:
            raise ValueError('A p-value has no confidence limits. Remove "measure: p_value" from "tukey".')
        if self.method == "profile" and subject in ("contrast", "prediction", "count_part", "zero_part"):
            raise ValueError(f"The interval of a {subject} is a Wald interval; remove the method.")

    def check_method(self, quantity: str) -> None:
        quantity = "tukey" if self.tukey else quantity
        methods = METHODS_BY_QUANTITY.get(quantity, ())
        if self.method not in (*INTERVAL_TYPES, *methods):
            advice = f"Use {' or '.join(methods)}." if methods else "Remove it."
            raise ValueError(f'"method: {self.method}" does not apply to {quantity}. {advice}')


def _expand_value(raw: Any) -> Any:
    return raw if isinstance(raw, dict | Spec) else {"value": raw}


class QuantitySpec(EstimateSpec):
    standard_error: str | None = None
    statistic: str | None = None
    p_value: str | None = None
    variance: dict[str, Cell] | None = None
    crossing: CrossingSpec | None = None
    measure: Literal[Measure, *TEST_MEASURES] | None = None  # type: ignore[valid-type]
    comparison: ComparisonSpec | None = None
    row: RowSpec | None = None
    column: ColumnSpec | None = None
    arithmetic: str | None = None
    end: Literal["lower", "upper"] | None = Field(None, description="Ask for a confidence limit.")
    absolute: bool = False
    probability: ProbabilitySpec | None = None
    random: RandomSpec | None = None
    anova: AnovaSpec | None = None
    vif: str | None = Field(None, description="A term or a coefficient.")
    cell: dict[str, Cell] | None = Field(None, description="One cell of the table of a test: a level of each variable.")
    value: Operand | None = None
    also: list[AcceptedQuantity] = Field([], max_length=MAX_OVERRIDES)
    mistakes: dict[Id, QuantityMistakeSpec] = Field({}, max_length=MAX_OVERRIDES)

    @property
    def subject(self) -> str:
        if self.test and self.end and all(getattr(self, name) is None for name in SUBJECTS):
            return "end"
        return self.require_one_of(*SUBJECTS)

    @model_validator(mode="after")
    def _validate_options(self) -> Self:
        self.check_modifiers(self.subject)
        _check_no_overrides([*self.also, *self.mistakes.values()])
        if self.end and self.subject not in (*ESTIMATES, "variable", "end"):
            raise ValueError(f'"end" goes with {", ".join(ESTIMATES)}.')
        if self.cell and not self.test:
            raise ValueError('"cell" goes with "test".')
        if self.test:
            self.check_method("a test")
        elif self.column and self.column.is_quantile:
            self.check_method("a quantile")
        elif self.comparison:
            self.check_method(f"comparison {self.comparison.measure}")
        elif self.row:
            self.check_method(f"row {self.row.measure}")
        else:
            self.check_method("a confidence limit" if self.end else self.measure or self.subject)
        return self


class QuantityMistakeSpec(AuthoredMistake, QuantitySpec):
    pass


type AcceptedQuantity = Annotated[
    QuantitySpec, BeforeValidator(_expand_value, json_schema_input_type=Operand | QuantitySpec)
]
QuantitySpec.model_rebuild()


class IntervalSpec(EstimateSpec):
    between: tuple[QuantitySpec, QuantitySpec] | None = None
    value: tuple[Operand, Operand] | None = None
    also: list[AcceptedInterval] = Field([], max_length=MAX_OVERRIDES)
    mistakes: dict[Id, IntervalMistakeSpec] = Field({}, max_length=MAX_OVERRIDES)

    @model_validator(mode="after")
    def _validate_options(self) -> Self:
        is_test_interval = self.test and all(getattr(self, name) is None for name in (*ESTIMATES, "between", "value"))
        self.check_modifiers(
            "test" if is_test_interval else self.require_one_of(*ESTIMATES, "variable", "between", "value")
        )
        _check_no_overrides([*self.also, *self.mistakes.values(), *(self.between or ())])
        limit_name = "a test" if self.test else "a confidence limit"
        self.check_method("between" if self.between else "value" if self.value else limit_name)
        return self

    def get_bound_specs(self) -> list[QuantitySpec]:
        if self.value:
            return [QuantitySpec(value=bound, method=self.method) for bound in self.value]
        if self.between:
            source = {self.source_id.type: self.source_id.name} if self.source_id else {}
            return [end if end.source_id else end.model_copy(update=source) for end in self.between]
        shared = {name: getattr(self, name) for name in self.model_fields_set & EstimateSpec.model_fields.keys()}
        return [QuantitySpec(**shared, end=end) for end in ("lower", "upper")]


class IntervalMistakeSpec(AuthoredMistake, IntervalSpec):
    pass


type AcceptedInterval = Annotated[
    IntervalSpec, BeforeValidator(_expand_value, json_schema_input_type=tuple[Operand, Operand] | IntervalSpec)
]
IntervalSpec.model_rebuild()


def _check_no_overrides(nested: Iterable[QuantitySpec | IntervalSpec]) -> None:
    if any(spec.tolerance or spec.also or spec.mistakes for spec in nested):
        raise ValueError('"tolerance", "also" and "mistakes" apply to the whole answer. Move them out one level.')


def find_quantities(node: object, path: YamlPath = ()) -> Iterator[tuple[YamlPath, EstimateSpec]]:
    """Every number and interval inside a spec, with its path."""
    if isinstance(node, EstimateSpec):
        yield path, node
    fields = vars(node) if isinstance(node, Spec) else dict(enumerate(node)) if isinstance(node, list | tuple) else node
    for key, child in fields.items() if isinstance(fields, dict) else ():
        if isinstance(child, Spec | dict | list | tuple):
            yield from find_quantities(child, (*path, key))
