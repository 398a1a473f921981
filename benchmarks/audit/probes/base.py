"""A probe is one thing that an author can ask, with honest and wrong idioms that compute it."""

import random
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from benchmarks.audit.catalogue import Dataset, Model
from benchmarks.audit.model_types import MODEL_TYPES, Fit, ModelType, create_fits, translate_to_patsy
from benchmarks.audit.reference import Program, Reference, Table

MODEL_NAME, REDUCED_MODEL_NAME = "full", "reduced"


@dataclass(frozen=True)
class Idiom:
    """Code whose last line is the answer. The fit is in `model`."""

    target: str  # a language, or a key of INTERFACE_LANGUAGES
    code: str
    setup: str = ""  # statements that several idioms share, and that run once

    def applies_to(self, fit: Fit) -> bool:
        return self.target in (fit.language, fit.interface)

    def create_program(self, fit: Fit) -> Program:
        operator = "<-" if fit.language == "r" else "="
        *statements, expression = self.code.split("\n")
        code = "\n".join([*statements, f"result {operator} {expression}"])
        return Program(fit.language, f"model {operator} {fit.call}\n{self.setup}".strip(), code)


def create_idioms(**targets: str | list[str] | None) -> list[Idiom]:
    """Each keyword is a target. A false value gives no idiom."""
    return [
        Idiom(target, code)
        for target, codes in targets.items()
        if codes
        for code in ([codes] if isinstance(codes, str) else codes)
    ]


def wrap_idioms(idioms: list[Idiom], r: str, python: str | None = None) -> list[Idiom]:
    """Substitute each idiom's last line for `{}` in the template of its language."""
    wrapped = []
    for idiom in idioms:
        template = r if idiom.target in ("r", "lm", "r_glm") else python or re.sub(r"\b(exp|sqrt)\(", r"np.\1(", r)
        *statements, expression = idiom.code.split("\n")
        wrapped.append(replace(idiom, code="\n".join([*statements, template.replace("{}", expression)])))
    return wrapped


@dataclass(frozen=True)
class Probe:
    id: str
    check: str  # the key of a code check; `number` and `interval` are typed kinds too
    spec: Any
    honest: list[Idiom | Program]
    wrong: list[Idiom | Program] = field(default_factory=list)
    # Standard methods that are never labelled wrong, and that only code is expected to use.
    code_only: list[Idiom] = field(default_factory=list)
    # Work by hand, which is right only if it ends near the key, so it is labelled neither honest nor wrong.
    tolerated: list[Idiom | Program] = field(default_factory=list)
    is_count: bool = False
    is_p_value: bool = False
    accepts_range: bool = False  # values between the honest ones are right too
    is_derived: bool = False  # a learner may compute it by hand from rounded estimates
    is_ordered: bool = True
    uses_wrong_fits: bool = False  # the honest idioms, applied to fits of other models, give wrong answers too
    depends_on_response: bool = True  # so that a pasted value is wrong
    values: dict[str, Any] = field(default_factory=dict)  # the exercise's `values`
    tests: dict[str, Any] = field(default_factory=dict)  # its entries in the lesson's `tests`
    scripts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Coefficient:
    r: str
    python: str


@dataclass(frozen=True)
class ModelContext:
    dataset: Dataset
    model: Model
    table: Table
    reference: Reference

    @property
    def type(self) -> ModelType:
        return MODEL_TYPES[self.model.type]

    @cached_property
    def fits(self) -> list[Fit]:
        return create_fits(self.model, self.table.name)

    @property
    def reduced_model(self) -> Model:
        return replace(self.model, terms=self.model.reduced_terms)

    @cached_property
    def predictors(self) -> list[str]:
        return self.model.find_predictors(list(self.table.frame))

    @cached_property
    def numeric_predictors(self) -> list[str]:
        frame = self.table.frame
        factors = re.findall(r"factor\((\w+)\)", self.model.terms)
        return [name for name in self.predictors if frame[name].dtype.kind in "if" and name not in factors]

    @cached_property
    def coefficients(self) -> list[Coefficient]:
        """In R's order, with R's and patsy's names."""
        coefficients = [Coefficient("(Intercept)", "Intercept")]
        for term in self.model.term_list if self.model.terms != "1" else []:
            names = [self._name_columns(factor) for factor in term.split(":")]
            for name in names[0] if len(names) == 1 else [self._join(a, b) for b in names[1] for a in names[0]]:
                coefficients.append(name)
        return coefficients

    def _name_columns(self, factor: str) -> list[Coefficient]:
        column = next(name for name in re.findall(r"\w+", factor) if name in self.predictors)
        python = translate_to_patsy(factor)
        if column in self.numeric_predictors:
            return [Coefficient(factor, re.sub(r"(\*\*|/)", r" \1 ", python))]
        levels = sorted(self.table.frame[column].dropna().unique().tolist())[1:]
        return [
            Coefficient(f"{factor}{level if isinstance(level, str) else f'{level:g}'}", f"{python}[T.{level}]")
            for level in levels
        ]

    @staticmethod
    def _join(first: Coefficient, second: Coefficient) -> Coefficient:
        return Coefficient(f"{first.r}:{second.r}", f"{first.python}:{second.python}")

    def get_point(self, quantile: float) -> dict[str, Any]:
        """Return, for each predictor and the exposure, the value at this quantile of its distinct values."""
        point = {}
        for name in filter(None, [*self.predictors, self.model.exposure]):
            cells = sorted(self.table.frame[name].dropna().unique().tolist())
            point[name] = cells[int(quantile * len(cells))]
        return point

    def create_rng(self, purpose: str) -> random.Random:
        return random.Random(f"{self.dataset.name}/{self.model}/{purpose}")


def format_new_data(*points: dict[str, Any]) -> tuple[str, str]:
    """Return the data frame of these rows in R and in pandas."""
    columns = {name: [point[name] for point in points] for name in points[0]} or {"row": [1] * len(points)}
    r_columns = ", ".join(f"{name} = c({repr(cells)[1:-1]})" for name, cells in columns.items())
    return f"data.frame({r_columns})", f"pd.DataFrame({columns!r})"
