"""The base class of the kinds that grade by an ordered list of answers, where the first match sets the score."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import Field

from grading.core.answers import Answer
from grading.core.diagnoses import AuthoredMarkdown, get_authored_code
from grading.core.exercise_text import ExerciseText
from grading.core.schema import Spec, SpecError, Text
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import Kind, SampleAnswer
lazy from grading.draws.context import BuildContext

MAX_RULES = 100


class RuleSpec(Spec):
    credit: float = Field(1, ge=-1, le=1, description="The fraction of the points that this answer earns.")
    feedback: Text = ""


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    credit: float


class RulesKey(Protocol):
    @property
    def rules(self) -> tuple[Rule, ...]: ...


class RulesKind[SpecT: Spec, KeyT: RulesKey](Kind[SpecT, KeyT]):
    @abstractmethod
    def create_key(self, spec: SpecT) -> KeyT: ...

    @abstractmethod
    def generate_examples(self, key: KeyT, rule: Any) -> Iterable[str]:
        """Answers that match `rule`."""

    @abstractmethod
    def grade_text(self, key: KeyT, text: str, locale: str) -> PartVerdict: ...

    def find_correct_example(self, key: KeyT) -> str | None:
        """An earlier rule can match the example of a later one, so each example is graded."""
        examples = (text for rule in key.rules if rule.credit == 1 for text in self.generate_examples(key, rule))
        return next((text for text in examples if self.grade_text(key, text, "en").score == 1), None)

    def build_key(self, spec: SpecT, context: BuildContext) -> KeyT:
        return self.create_checked_key(spec)

    def create_checked_key(self, spec: SpecT) -> KeyT:
        key = self.create_key(spec)
        if self.find_correct_example(key) is None:
            raise SpecError(("answers",), 'No answer earns full credit. Give one "credit: 1", before any wider answer.')
        return key

    def generate_samples(self, key: KeyT) -> Iterator[SampleAnswer]:
        yield SampleAnswer(Answer(self.find_correct_example(key) or ""), Status.CORRECT)
        for rule in key.rules:
            text = next(iter(self.generate_examples(key, rule)), "")
            if text and self.grade_text(key, text, "en").parameters.get("rule") == rule.id:
                yield SampleAnswer(Answer(text), Status.from_score(rule.credit))

    def get_texts(self, spec: Any) -> Mapping[str, Any]:
        return {"answers": {name: {"feedback": answer.feedback} for name, answer in spec.answers.items()}}

    def get_feedback(self, key: KeyT, verdict: PartVerdict, text: ExerciseText) -> list[str]:
        feedback = text.get(f"answers.{verdict.parameters.get('rule')}.feedback")
        return [*([AuthoredMarkdown(feedback)] if feedback else ()), *super().get_feedback(key, verdict, text)]


def create_rule_verdict(rule: Rule, read_as: str) -> PartVerdict:
    diagnosis = get_authored_code(rule.id) if rule.credit < 1 else None
    return PartVerdict(Status.from_score(rule.credit), rule.credit, diagnosis, {"rule": rule.id}, read_as)
