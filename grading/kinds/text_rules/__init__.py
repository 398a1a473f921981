"""A short text, graded by the first listed pattern that matches it character for character."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import translate
from glob import escape
from typing import Any

from pydantic import Field

from grading.core.answers import Answer
from grading.core.diagnoses import InvalidAnswerError
from grading.core.exercise_text import ExerciseText
from grading.core.schema import Id, Spec
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import GradingContext, SampleAnswer, WidgetContext
from grading.kinds.rules import MAX_RULES, Rule, RulesKind, RuleSpec, create_rule_verdict
from grading.kinds.text import KIND as TEXT

MAX_LENGTH = 1000
_WILDCARD = re.compile(r"(?<!\\)\*+")


class TextRuleSpec(RuleSpec):
    match: str = Field(min_length=1, max_length=MAX_LENGTH, description=r"* stands for any text, and \* for a star.")


class TextRulesSpec(Spec):
    answers: dict[Id, TextRuleSpec] = Field(min_length=1, max_length=MAX_RULES)
    case_sensitive: bool = False


@dataclass(frozen=True, slots=True)
class TextRule(Rule):
    pattern: str

    @property
    def literals(self) -> list[str]:
        """The texts between the wildcards."""
        return [piece.replace(r"\*", "*") for piece in _WILDCARD.split(unicodedata.normalize("NFC", self.pattern))]

    def matches(self, text: str, case_sensitive: bool) -> bool:
        # `translate` emits atomic groups, so many wildcards cannot cause exponential backtracking.
        expression = translate("*".join(map(escape, self.literals)))
        return bool(re.match(expression, text, re.NOFLAG if case_sensitive else re.IGNORECASE))


@dataclass(frozen=True, slots=True)
class TextRulesKey:
    rules: tuple[TextRule, ...]
    case_sensitive: bool = False


class TextRulesKind(RulesKind[TextRulesSpec, TextRulesKey]):
    spec_type = TextRulesSpec
    key_type = TextRulesKey
    diagnoses = TEXT.diagnoses

    def create_key(self, spec: TextRulesSpec) -> TextRulesKey:
        rules = tuple(TextRule(name, answer.credit, answer.match.strip()) for name, answer in spec.answers.items())
        return TextRulesKey(rules, spec.case_sensitive)

    def grade_answer(self, key: TextRulesKey, answer: Answer, context: GradingContext) -> PartVerdict:
        if len(answer.text.strip()) > MAX_LENGTH:
            raise InvalidAnswerError("text-too-long", limit=MAX_LENGTH)
        return self.grade_text(key, answer.text, context.locale)

    def grade_text(self, key: TextRulesKey, text: str, locale: str) -> PartVerdict:
        text = unicodedata.normalize("NFC", text.strip())
        rule = next((rule for rule in key.rules if rule.matches(text, key.case_sensitive)), None)
        return create_rule_verdict(rule, text) if rule else PartVerdict.incorrect("wrong-text", read_as=text)

    def generate_examples(self, key: TextRulesKey, rule: TextRule) -> Iterator[str]:
        texts = (filler.join(rule.literals).strip() for filler in (" ", "…"))
        return (text for text in texts if text and rule.matches(text, key.case_sensitive))

    def generate_samples(self, key: TextRulesKey) -> Iterator[SampleAnswer]:
        yield from super().generate_samples(key)
        yield SampleAnswer(Answer("a" * (MAX_LENGTH + 1)), Status.INVALID, "text-too-long")

    def format_key(self, key: TextRulesKey, text: ExerciseText, locale: str) -> str:
        return self.find_correct_example(key) or ""

    def get_widget_variables(self, key: TextRulesKey, context: WidgetContext) -> dict[str, Any]:
        return {"limit": MAX_LENGTH, "case_sensitive": key.case_sensitive}


KIND = TextRulesKind()
