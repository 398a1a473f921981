"""The models, values and data that a kind can use while it builds the key of one variant."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

from grading.core.factors import FactorsByTable, get_factors_by_table
from grading.core.schema import Cell, SpecError, add_error_path, create_unknown_name_error
from grading.core.verdicts import SINGLE_PART
from grading.numbers.expressions import Expression, evaluate_finite
from grading.numbers.notation import Value
from grading.quantities.assembly import SoftwareFits, assemble_key, evaluate_derivation, get_roundings
from grading.quantities.carry_forward import generate_carried_solutions
from grading.quantities.conditions import parse_condition
from grading.quantities.derivers import derive_quantity, parse_arithmetic
from grading.quantities.keys import NumericKey
from grading.quantities.overrides import KeySpec, apply_overrides
from grading.quantities.spec import IntervalSpec, QuantitySpec
from grading.sources.base import ConclusionChange, SourceId
from grading.sources.datasets import Dataset, get_stem
from grading.sources.fit_expressions import FitExpressions, ModelExpressions
from grading.sources.hidden import Construction, HiddenDataset, ScriptInputs
from grading.sources.rules import DrawRejectedError, find_conclusion_change
lazy from glmkit import Model
lazy from grading.sources.scripts.results import ScriptResult

_DRAW_REFERENCE = re.compile(r"\$([A-Za-z_]\w*)")


class VariantPlan(Protocol):
    """The members of `grading.building.plans.Plan` that one variant needs."""

    @property
    def values(self) -> Mapping[str, tuple[tuple[str | int, ...], QuantitySpec]]: ...
    @property
    def seed(self) -> str: ...
    @property
    def max_draws(self) -> int: ...
    @property
    def given_names(self) -> tuple[tuple[str, ...], ...]: ...
    @property
    def script(self) -> str | None: ...
    @property
    def varies_conclusions(self) -> bool: ...
    def get_simulation_models(self, used: Iterable[ModelExpressions]) -> dict[str, str]: ...


class BuildContext:
    def __init__(
        self,
        plan: VariantPlan,
        dataset: Dataset,
        draw: Mapping[str, Cell],
        variant: int = 0,
        original: BuildContext | None = None,
    ) -> None:
        """If `original` is given, this is a new draw, which is compared with it and can be rejected."""
        self.plan, self.dataset, self.draw, self.variant, self.original = plan, dataset, draw, variant, original
        self.part_id = SINGLE_PART
        self.sources_used: dict[SourceId, Any] = {}
        self.values_used: dict[str, tuple[Expression, Value]] = {}
        self.conclusions: dict[str, bool] = {}
        self.coefficients_named: dict[tuple[str, str], None] = {}
        self._files: set[str] = set()
        self._earlier_parts: dict[str, Expression] = {}
        self._deriving: list[str] = []

    def get_model(self, name: str | None) -> Model:
        """Raises SpecError unless it is a GLM."""
        if not isinstance(fit := self.get_fit(name), FitExpressions):
            raise SpecError((), f'This needs a generalized linear model without random effects, which "{name}" is not.')
        return fit.model

    def is_glm(self, name: str | None) -> bool:
        return name is not None and isinstance(self.get_fit(name), FitExpressions)

    def get_result(self, source_id: SourceId) -> Any:
        """The source's result in this variant. The source then counts towards the question's tables and fingerprint."""
        if source_id not in self.sources_used:
            spec = self.dataset.get_spec(source_id)
            self._files.update(spec.list_generated_tables() or spec.list_files())
            for generator in filter(None, map(self.dataset.find_generator, spec.list_files())):
                self.get_result(generator)
            result = self.sources_used[source_id] = self.dataset.get_result(source_id)
            if self._has_new_data and (
                reason := spec.find_draw_error(result, self.dataset.source.get_result(source_id))
            ):
                self.reject_draw(reason)
        return self.sources_used[source_id]

    def get_script(self, name: str | None) -> ScriptResult:
        """By default the exercise's script."""
        if (name := name or self.plan.script) is None:
            raise SpecError((), 'Name the script with "script".')
        return self.get_result(SourceId("script", name))

    @property
    def scripts_used(self) -> dict[str, ScriptResult]:
        return {key.name: result for key, result in self.sources_used.items() if key.type == "script"}

    @property
    def has_generated_tables(self) -> bool:
        return any(map(self.dataset.find_generator, self._files))

    def find_script_value(self, name: str) -> Value | None:
        """The variable `name` of the exercise's script, if there is one."""
        return None if (derived := self._derive_script_variable(name)) is None else derived[1]

    def _derive_script_variable(self, name: str) -> tuple[Expression, Value] | None:
        if self.plan.script and self.get_script(None).has_variable(name):
            return self._evaluate_value(name, QuantitySpec(variable=name))
        return None

    def get_fit(self, model: str | None) -> FitExpressions:
        if model is None:
            raise SpecError((), 'Name the model with "model".')
        return self.get_result(SourceId("model", model))

    @property
    def models_used(self) -> dict[str, ModelExpressions]:
        """The models among `sources_used`, by name."""
        return {key.name: result for key, result in self.sources_used.items() if isinstance(result, ModelExpressions)}

    def get_csv_tables(self) -> dict[str, str]:
        """The tables used so far, by stem."""
        return {get_stem(file): self.dataset.get_csv(file) for file in sorted(self._files)}

    def get_table_factors(self) -> FactorsByTable:
        """The factors of the tables used so far."""
        return get_factors_by_table({get_stem(file): self.dataset.get_table(file) for file in sorted(self._files)})

    def resolve_cell(self, cell: Cell) -> Any:
        """A number or a level, with any `$name` in it replaced by the value drawn for this variant."""
        if not isinstance(cell, str):
            return cell
        if full_match := _DRAW_REFERENCE.fullmatch(cell):
            return self._get_drawn_value(full_match[1])
        return _DRAW_REFERENCE.sub(lambda match: str(self._get_drawn_value(match[1])), cell)

    def _get_drawn_value(self, name: str) -> Cell:
        if name in self.draw:
            return self.draw[name]
        if (value := self.find_script_value(name)) is None:
            raise create_unknown_name_error("drawn value", name, self.draw)
        return value.value

    def create_token(self, label: str) -> str:
        """A hash of `label` that is stable for this part and variant."""
        return hashlib.sha256(f"{self.plan.seed}/{self.variant}/{self.part_id}/{label}".encode()).hexdigest()[:12]

    def build_number_key(self, spec: QuantitySpec, name: str | None = None) -> NumericKey:
        """If `name` is given, later parts can use the value in arithmetic and carry an error in it forward."""
        return self._build_key([spec], spec, [name] if name else [])

    def build_interval_key(self, spec: IntervalSpec, name: str | None = None) -> NumericKey:
        return self._build_key(spec.get_bound_specs(), spec, [f"{name}.lower", f"{name}.upper"] if name else [])

    def _build_key(self, ends: list[QuantitySpec], spec: KeySpec, names: list[str]) -> NumericKey:
        derivations = sorted(
            (derive_quantity(end, self) for end in ends), key=lambda end: evaluate_derivation(end, spec).value
        )
        bounds = apply_overrides(derivations, spec, self)
        fits = self.models_used.values()
        glms = [fit for fit in fits if isinstance(fit, FitExpressions)]
        r_estimates = {leaf: value for fit in glms for leaf, value in fit.r_summary_values.items()}
        software = SoftwareFits(
            converged=[
                *filter(None, [r_estimates]),
                *(values for fit in fits for values in fit.generate_convergence_substitutions()),
            ],
            approximate=[values for fit in fits for values in fit.generate_optimizer_substitutions()],
            separate=[values for fit in fits for values in fit.generate_software_substitutions()],
            statsmodels=(values for fit in fits for values in fit.generate_statsmodels_substitutions()),
        )
        key = assemble_key(bounds, spec, self._roundings, self._earlier_parts, software)
        for name, end in zip(names, derivations, strict=False):
            self._earlier_parts[name] = _wrap_as_named(name, end.expression)
        return replace(key, names=tuple(names))

    @cached_property
    def _roundings(self) -> list[dict[Expression, Expression]]:
        roundings = [
            rounding for names in self.plan.given_names for rounding in get_roundings(self._get_printed_values(names))
        ]
        return [rounding for index, rounding in enumerate(roundings) if rounding not in roundings[:index]]

    def _get_printed_values(self, names: Iterable[str]) -> Iterator[tuple[Expression, Value]]:
        return (self._derive_value(name) for name in names if name not in self.draw)

    def get_value(self, name: str) -> Value:
        if name in self.draw:
            drawn = self.draw[name]
            return Value(str(drawn) if isinstance(drawn, bool) else drawn)
        return self._derive_value(name)[1]

    def _derive_value(self, name: str) -> tuple[Expression, Value]:
        if name not in self.values_used:
            path, spec = self.plan.values[name]
            with add_error_path(*path, is_absolute=True):
                if name in self._deriving:
                    raise SpecError((), f"This value depends on itself: {' → '.join([*self._deriving, name])}.")
                self._deriving.append(name)
                self.values_used[name] = self._evaluate_value(name, spec)
                self._deriving.pop()
        return self.values_used[name]

    def evaluate_quantity(self, spec: QuantitySpec) -> Value:
        return self._evaluate_value("", spec)[1]

    def _evaluate_value(self, name: str, spec: QuantitySpec) -> tuple[Expression, Value]:
        derivation = derive_quantity(spec, self)
        value = evaluate_derivation(derivation, spec)
        return _wrap_as_named(f": {name}", derivation.expression), Value(
            value.value
        ) if derivation.is_rounded else value

    def resolve_name(self, name: str) -> Expression | None:
        """The unrounded expression that a name in arithmetic stands for."""
        if name in self._earlier_parts and not self._deriving:
            return self._earlier_parts[name]
        if name in self.draw or name in self.plan.values:
            value, expression = self.get_value(name), None if name in self.draw else self._derive_value(name)[0]
        elif name not in self._earlier_parts and (derived := self._derive_script_variable(name)):
            expression, value = derived
        else:
            return self._earlier_parts.get(name)
        if isinstance(value.value, str):
            raise SpecError((), f'"{name}" is text, so it cannot be used in arithmetic.')
        return float(value.value) if expression is None else expression

    def evaluate_condition(self, condition: bool | str) -> bool:
        if isinstance(condition, bool):
            return condition
        if (result := evaluate_finite(parse_condition(condition, self))) is None:
            raise SpecError((), f'"{condition}" has no value on these data.')
        # What depends on a drawn value is meant to differ between variants.
        if (
            self.original is None
            or self.draw == self.original.draw
            or self.draw.keys().isdisjoint(_find_identifiers(condition))
        ):
            self.record_conclusion(condition, bool(result))
        return bool(result)

    def build_carried_condition(self, condition: str) -> Expression | None:
        """`condition` over the names of earlier parts, or None if it depends on none of them."""
        expression, names = parse_arithmetic(condition, self)
        operands = [name for name in names if name in self._earlier_parts]
        return next(
            (ends[0] for ends in generate_carried_solutions([[expression]], [], self._earlier_parts, operands)), None
        )

    def record_conclusion(self, question: str, conclusion: bool) -> None:
        """Record a conclusion, and reject the draw if it differs from that of the original data."""
        self.conclusions[question] = conclusion
        if self.original and self._has_new_data and self.original.conclusions.get(question, conclusion) != conclusion:
            self.reject_draw(ConclusionChange(f"the conclusion about {question} changes"))

    def preserve_conclusion(self, model: str, coefficient: str) -> None:
        self.coefficients_named[model, coefficient] = None
        if self._has_new_data:
            original = self.dataset.source.get_result(SourceId("model", model))
            reason = find_conclusion_change(self.get_fit(model), original, coefficient)
            if reason:
                self.reject_draw(reason)

    @property
    def _has_new_data(self) -> bool:
        return self.original is not None and self.dataset is not self.dataset.source

    def reject_draw(self, reason: str) -> None:
        """Raise DrawRejectedError for a new draw. Variant 0 and stored variants are never rejected."""
        if self.original is not None and not (isinstance(reason, ConclusionChange) and self.plan.varies_conclusions):
            raise DrawRejectedError(reason)

    def draw_hidden_datasets[T](
        self,
        build: Callable[[BuildContext], T],
        construction: Construction,
        draw_limit: int,
        rejections: Counter[str],
        key_scripts: Collection[str] = (),
    ) -> Iterator[tuple[BuildContext, T]]:
        """Each draw that passes the rules for variants, with its result of `build`. `rejections` counts the others.

        `key_scripts` are the scripts whose variables `build` takes as keys.
        """
        scripts = ScriptInputs(self.dataset.variant, key_scripts)
        # Generated tables may differ between variants in more than their values.
        source = self.dataset if self.has_generated_tables else self.dataset.source
        simulated = self.plan.get_simulation_models(self.models_used.values())
        resamplers = self.dataset.select_resamplers(self.sources_used)
        for attempt in range(draw_limit):
            seed = f"{self.plan.seed}/{self.variant}/{self.part_id}/hidden/{construction}/{attempt}"
            dataset = HiddenDataset(source, seed, simulated, resamplers, construction, attempt, scripts)
            context = BuildContext(self.plan, dataset, self.draw, self.variant, original=self)
            try:
                with add_error_path():
                    result = build(context)
            except (DrawRejectedError, SpecError) as rejection:
                rejections[str(rejection)] += 1
            else:
                yield context, result


def _wrap_as_named(name: str, expression: Expression) -> Expression:
    """Wrap a constant in a named node, so that later expressions can distinguish it from an equal constant."""
    return ("name", f"{name}:", expression) if isinstance(expression, float | int) else expression


def _find_identifiers(condition: str) -> list[str]:
    return re.findall(r"[A-Za-z_]\w*", condition)
