"""A word or a short phrase, compared with a list of accepted texts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from django.utils.translation import gettext_lazy as _
from pydantic import BeforeValidator, Field

from grading.core.answers import Answer
from grading.core.diagnoses import Diagnosis, InvalidAnswerError, get_authored_code
from grading.core.exercise_text import PLACEHOLDER
from grading.core.schema import AuthoredMistake, Id, Spec, SpecError, add_error_path, create_unknown_name_error
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import GradingContext, Kind, SampleAnswer, WidgetContext, get_mistake_texts
from grading.kinds.text.matching import TextMatcher
from grading.kinds.written import KIND as WRITTEN
from grading.quantities.spec import QuantitySpec
lazy from grading.core.exercise_text import ExerciseText
lazy from grading.draws.context import BuildContext

MAX_LENGTH = 200

Patterns = Annotated[
    list[Annotated[str, Field(max_length=MAX_LENGTH)] | QuantitySpec],
    BeforeValidator(lambda raw: raw if isinstance(raw, list) else [raw]),
    Field(min_length=1, max_length=100, description="Texts, which may hold {{ name }}, or quantities."),
]


class TextMistakeSpec(AuthoredMistake):
    match: Patterns


class TextSpec(Spec):
    accept: Patterns
    mistakes: dict[Id, TextMistakeSpec] = Field({}, max_length=30)
    case_sensitive: bool = False
    accent_sensitive: bool = False
    space_sensitive: bool = False
    wildcards: bool = Field(False, description="Whether * stands for any text.")


@dataclass(frozen=True, slots=True)
class TextMistake:
    code: str
    patterns: tuple[str, ...]
    credit: float


@dataclass(frozen=True, slots=True)
class TextKey:
    accepted: tuple[str, ...]
    matcher: TextMatcher
    mistakes: tuple[TextMistake, ...] = ()

    def create_example(self, pattern: str) -> str:
        return (pattern.replace("*", "").strip() or "…") if self.matcher.wildcards else pattern


class TextKind(Kind[TextSpec, TextKey]):
    spec_type = TextSpec
    key_type = TextKey
    diagnoses = {
        "wrong-text": Diagnosis(_("Another word or phrase"), _("That is not right. Check the term and its spelling.")),
        "text-too-long": WRITTEN.diagnoses["text-too-long"],
    }

    def build_key(self, spec: TextSpec, context: BuildContext) -> TextKey:
        matcher = TextMatcher(spec.case_sensitive, spec.accent_sensitive, spec.space_sensitive, spec.wildcards)
        with add_error_path("accept"):
            accepted = _resolve_patterns(spec.accept, matcher, context)
        mistakes = []
        for mistake_id, mistake in spec.mistakes.items():
            with add_error_path("mistakes", mistake_id, "match"):
                patterns = _resolve_patterns(mistake.match, matcher, context)
                # A mistake may equal a computed key in some variants, but never a fixed one.
                for pattern in set(patterns).intersection(_list_literals(mistake.match)):
                    if matcher.matches_any(pattern, _list_literals(spec.accept)):
                        advice = "Remove it, or set case_sensitive, accent_sensitive or space_sensitive."
                        raise SpecError((), f'The mistake "{pattern}" matches an accepted text. {advice}')
            mistakes.append(TextMistake(get_authored_code(mistake_id), patterns, mistake.credit))
        return TextKey(accepted, matcher, tuple(mistakes))

    def get_texts(self, spec: TextSpec) -> dict[str, Any]:
        return get_mistake_texts(spec.mistakes)

    def grade_answer(self, key: TextKey, answer: Answer, context: GradingContext) -> PartVerdict:
        text = answer.text.strip()
        if len(text) > MAX_LENGTH:
            raise InvalidAnswerError("text-too-long", limit=MAX_LENGTH)
        if key.matcher.matches_any(text, key.accepted):
            return PartVerdict.correct(read_as=text)
        if mistake := _find_mistake(key, text):
            return PartVerdict(Status.from_score(mistake.credit), mistake.credit, mistake.code, read_as=text)
        return PartVerdict.incorrect("wrong-text", read_as=text)

    def generate_samples(self, key: TextKey) -> Iterator[SampleAnswer]:
        yield from (SampleAnswer(Answer(key.create_example(pattern)), Status.CORRECT) for pattern in key.accepted)
        for mistake in key.mistakes:
            text = key.create_example(mistake.patterns[0])
            if not key.matcher.matches_any(text, key.accepted) and _find_mistake(key, text) is mistake:
                yield SampleAnswer(Answer(text), Status.INCORRECT, mistake.code)
        yield SampleAnswer(Answer("a" * (MAX_LENGTH + 1)), Status.INVALID, "text-too-long")

    def format_key(self, key: TextKey, text: ExerciseText, locale: str) -> str:
        return key.create_example(key.accepted[0])

    def get_widget_variables(self, key: TextKey, context: WidgetContext) -> dict[str, Any]:
        return {"limit": MAX_LENGTH, "case_sensitive": key.matcher.case_sensitive}


def _find_mistake(key: TextKey, text: str) -> TextMistake | None:
    return next((mistake for mistake in key.mistakes if key.matcher.matches_any(text, mistake.patterns)), None)


def _list_literals(patterns: Patterns) -> tuple[str, ...]:
    return tuple(pattern for pattern in patterns if isinstance(pattern, str) and not PLACEHOLDER.search(pattern))


def _resolve_patterns(patterns: Patterns, matcher: TextMatcher, context: BuildContext) -> tuple[str, ...]:
    def format_value(name: str) -> str:
        if name not in context.draw and name not in context.plan.values:
            if value := context.find_script_value(name):
                return value.code
            raise create_unknown_name_error("value", name, [*context.draw, *context.plan.values])
        return context.get_value(name).code

    texts = []
    for index, pattern in enumerate(patterns):
        with add_error_path(index):
            if isinstance(pattern, str):
                text = PLACEHOLDER.sub(lambda match: format_value(match[1]), pattern)
            else:
                text = context.evaluate_quantity(pattern).code
            if not matcher.normalise_text(text) or len(text) > MAX_LENGTH:
                raise SpecError((), f"A text to match has 1 to {MAX_LENGTH} characters, not counting outer spaces.")
        texts.append(text)
    return tuple(texts)


KIND = TextKind()
