"""A number, with an optional unit, graded by the first listed answer whose tolerance includes it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from django.utils.translation import gettext_lazy as _
from pydantic import Field

from grading.core.answers import Answer
from grading.core.diagnoses import Diagnosis, InvalidAnswerError
from grading.core.exercise_text import ExerciseText
from grading.core.schema import Id, Spec
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import GradingContext, SampleAnswer, WidgetContext
from grading.kinds.rules import MAX_RULES, Rule, RulesKind, RuleSpec, create_rule_verdict
from grading.numbers import diagnoses as parser_diagnoses
from grading.numbers.grammar import MAX_LENGTH
from grading.numbers.notation import localise_number
from grading.numbers.parser import ParsedNumber, parse_number
from grading.quantities import diagnoses as mistakes

# Relative. It includes the bounds of a tolerance despite binary rounding.
_EPSILON = 1e-14
_MAX_MAGNITUDE = 1e200
_NUMBER = r"[-+−]?[\d.,]+(?:(?:[eE]|[x*×]10(?:\^|\*\*))[-+−]?\d+)?"
_NUMBER_THEN_UNIT = re.compile(rf"(?P<number>{_NUMBER})(?P<unit>.*)")
_UNIT_THEN_NUMBER = re.compile(rf"(?P<unit>.*?)(?P<number>{_NUMBER})")

type PenaltyBase = Literal["score", "maximum"]


class NumberRuleSpec(RuleSpec):
    value: float | None = Field(
        None, gt=-_MAX_MAGNITUDE, lt=_MAX_MAGNITUDE, description="Leave it out to match every number."
    )
    tolerance: float = Field(0, ge=0, lt=_MAX_MAGNITUDE, description="The largest accepted distance from the value.")


class NumberRulesSpec(Spec):
    answers: dict[Id, NumberRuleSpec] = Field(min_length=1, max_length=MAX_RULES)
    units: dict[Annotated[str, Field(pattern=r"^\S{1,50}$")], Annotated[float, Field(gt=0)]] = Field(
        {}, max_length=30, description="How many of each unit equal one unit of the answers."
    )
    unit_penalty: float = Field(0, ge=0, le=1, description="The fraction that a missing or wrong unit costs.")
    unit_penalty_of: Literal["score", "maximum"] = "score"
    unit_first: bool = Field(False, description="Whether the unit precedes the number, as in $5.")
    show_units: bool = Field(False, description="Whether learners see the list of units.")


@dataclass(frozen=True, slots=True)
class NumberRule(Rule):
    value: float | None
    tolerance: float

    def matches(self, number: float) -> bool:
        if self.value is None:
            return True
        margin = self.tolerance + _EPSILON * max(self.tolerance, abs(self.value), _EPSILON)
        return self.value - margin <= number <= self.value + margin


@dataclass(frozen=True, slots=True)
class NumberRulesKey:
    rules: tuple[NumberRule, ...]
    units: tuple[tuple[str, float], ...] = ()  # name and multiplier
    unit_penalty: float = 0.0
    unit_penalty_of: PenaltyBase = "score"
    unit_first: bool = False
    show_units: bool = False

    def add_unit(self, number: str, unit: str) -> str:
        return (f"{unit} {number}" if self.unit_first else f"{number} {unit}").strip()


class NumberRulesKind(RulesKind[NumberRulesSpec, NumberRulesKey]):
    spec_type = NumberRulesSpec
    key_type = NumberRulesKey
    supports_preview = True
    diagnoses = parser_diagnoses.DIAGNOSES | {
        "bound": mistakes.DIAGNOSES["bound"],
        "wrong-unit": Diagnosis(_("Missing or wrong unit"), _("The unit is missing, or does not fit the number.")),
    }

    def create_key(self, spec: NumberRulesSpec) -> NumberRulesKey:
        rules = tuple(NumberRule(name, a.credit, a.value, a.tolerance) for name, a in spec.answers.items())
        units, penalty = tuple(spec.units.items()), spec.unit_penalty if spec.units else 0.0
        return NumberRulesKey(rules, units, penalty, spec.unit_penalty_of, spec.unit_first, spec.show_units)

    def grade_answer(self, key: NumberRulesKey, answer: Answer, context: GradingContext) -> PartVerdict:
        return self.grade_text(key, answer.text, context.locale)

    def grade_text(self, key: NumberRulesKey, text: str, locale: str) -> PartVerdict:
        number, unit = _parse_measurement(key, text, locale)
        read_as = key.add_unit(number.text, unit)
        converted = number.value / dict(key.units).get(unit, 1)
        rule = next((rule for rule in key.rules if rule.matches(converted) or rule.matches(number.value)), None)
        if rule is None:
            return PartVerdict.incorrect(read_as=read_as)
        verdict = create_rule_verdict(rule, read_as)
        if (unit and rule.matches(converted)) or not key.unit_penalty or rule.credit <= 0:
            return verdict
        score = max(0.0, rule.credit - key.unit_penalty * (rule.credit if key.unit_penalty_of == "score" else 1))
        return replace(verdict, status=Status.from_score(score), score=score, diagnosis="wrong-unit")

    def preview_answer(self, key: NumberRulesKey, text: str, locale: str) -> str:
        # The unit is omitted: showing only a listed unit would disclose part of the key.
        return localise_number(_parse_measurement(key, text, locale)[0].text, locale)

    def get_visible_read_as(self, key: NumberRulesKey, verdict: PartVerdict) -> str:
        return "" if key.units else verdict.read_as

    def generate_examples(self, key: NumberRulesKey, rule: NumberRule) -> Iterator[str]:
        unit, multiplier = key.units[0] if key.units else ("", 1)
        center = -987654321.0 if rule.value is None else rule.value
        for value in (center, center - rule.tolerance, center + rule.tolerance):
            yield key.add_unit(f"{value * multiplier:.15g}", unit)

    def generate_samples(self, key: NumberRulesKey) -> Iterator[SampleAnswer]:
        yield from super().generate_samples(key)
        yield SampleAnswer(Answer("no idea"), Status.INVALID)

    def format_key(self, key: NumberRulesKey, text: ExerciseText, locale: str) -> str:
        rule = next(rule for rule in key.rules if rule.credit == 1)
        if rule.value is None:
            return "…"
        unit, multiplier = key.units[0] if key.units else ("", 1)
        # Digits beyond a tenth of the tolerance carry no information.
        numbers = (f"{rule.value:.{digits}g}" for digits in range(4, 16))
        rounded = next((float(n) for n in numbers if abs(float(n) - rule.value) <= rule.tolerance / 10), rule.value)
        return key.add_unit(localise_number(f"{rounded * multiplier:.15g}", locale), unit)

    def get_widget_variables(self, key: NumberRulesKey, context: WidgetContext) -> dict[str, Any]:
        units = ", ".join(sorted(dict(key.units))) if key.show_units else ""
        return {"requires_unit": bool(key.unit_penalty), "units": units}


def _parse_measurement(key: NumberRulesKey, text: str, locale: str) -> tuple[ParsedNumber, str]:
    """The number, and its unit if that is one of `key.units`."""
    unit = ""
    pattern = _UNIT_THEN_NUMBER if key.unit_first else _NUMBER_THEN_UNIT
    if key.units and len(text) <= MAX_LENGTH and (match := pattern.fullmatch("".join(text.split()))):
        text, unit = match["number"], match["unit"] if match["unit"] in dict(key.units) else ""
    number = parse_number(text, locale, allow_arithmetic=False, in_percent=True)
    if number.bound:
        raise InvalidAnswerError("bound")
    return number, unit


KIND = NumberRulesKind()
