"""The base class of the choice and multiple-choice kinds."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from django.utils.translation import gettext_lazy as _
from pydantic import Field

from grading import markup
from grading.core.answers import Answer
from grading.core.diagnoses import AuthoredMarkdown, Diagnosis, InvalidAnswerError
from grading.core.exercise_text import ExerciseText
from grading.core.schema import Id, Spec, SpecError, Text, add_error_path
from grading.core.verdicts import PartVerdict
from grading.kinds.base import GradingContext, Kind, WidgetContext
from grading.numbers.expressions import evaluate_finite, find_names
from grading.quantities import diagnoses as mistakes
lazy from grading.draws.context import BuildContext


class OptionSpec(Spec):
    text: Text = Field(min_length=1)
    right: bool | str = Field(False, description='true, or a condition over values, such as "p < 0.05".')
    feedback: Text = ""
    credit: float | None = Field(None, ge=-1, le=1, description="The fraction of the points that choosing it earns.")


class OptionsSpec(Spec):
    options: dict[Id, OptionSpec] = Field(min_length=2, max_length=100)
    shuffle: bool = True


@dataclass(frozen=True, slots=True)
class Option:
    id: str
    token: str  # replaces the id in the page, since an id could leak the key
    right: bool
    conditional: bool  # correctness depends on the data, so its feedback assumes it is incorrect
    carried: Any = None  # the condition, as an expression over the names of earlier parts
    # Omitted when unset, so that the keys of other questions serialize as they always did.
    credit: Annotated[float | None, Field(exclude_if=lambda credit: credit is None)] = None


@dataclass(frozen=True, slots=True)
class OptionsKey:
    options: tuple[Option, ...]  # in the order shown
    dropdown: Annotated[bool, Field(exclude_if=lambda dropdown: not dropdown)] = False

    @property
    def has_credits(self) -> bool:
        return any(option.credit is not None for option in self.options)

    def get_credit(self, option: Option) -> float:
        """Without a `credit`, the right options share the points equally and the others earn none."""
        if option.credit is not None:
            return option.credit
        return 1 / len(self.correct_ids) if option.right else 0.0

    @property
    def correct_ids(self) -> list[str]:
        return [option.id for option in self.options if option.right]

    def get_option(self, option_id: str) -> Option:
        for option in self.options:
            if option.id == option_id:
                return option
        raise InvalidAnswerError("unknown-option")

    def resolve_token(self, token: str) -> str:
        """Only tokens are accepted; otherwise a form could probe ids such as "right" without using an attempt."""
        return next((option.id for option in self.options if option.token == token), "?") if token else ""


class OptionsKind(Kind[OptionsSpec, OptionsKey]):
    spec_type = OptionsSpec
    key_type = OptionsKey
    diagnoses = {
        "unknown-option": Diagnosis(
            _("Not an option"), _("This is not one of the options. Reload the page and choose.")
        ),
        "carried-forward": mistakes.DIAGNOSES["carried-forward"],
        "wrong-option": Diagnosis(_("Chose a wrong option"), _("That is not right. Weigh each option again.")),
    }

    def build_options(self, spec: OptionsSpec, context: BuildContext) -> OptionsKey:
        options = []
        for option_id, option in spec.options.items():
            with add_error_path("options", option_id, "right"):
                is_correct = context.evaluate_condition(option.right)
                carried = context.build_carried_condition(option.right) if isinstance(option.right, str) else None
            token, is_conditional = context.create_token(option_id), isinstance(option.right, str)
            if is_conditional and any(other.credit is not None for other in spec.options.values()):
                raise SpecError(("options", option_id, "right"), 'A condition cannot be combined with "credit".')
            options.append(Option(option_id, token, is_correct, is_conditional, carried, option.credit))
        return OptionsKey(tuple(sorted(options, key=lambda option: option.token) if spec.shuffle else options))

    @abstractmethod
    def grade_selection(self, key: OptionsKey, answer: Answer) -> PartVerdict: ...

    def grade_answer(self, key: OptionsKey, answer: Answer, context: GradingContext) -> PartVerdict:
        """The better of two verdicts: by the key, and by what follows from the learner's own earlier answers."""
        verdict = self.grade_selection(key, answer)
        answers = context.get_carried_answers(name for option in key.options for name in find_names(option.carried))
        learner_key = OptionsKey(tuple(_evaluate_option(option, answers) for option in key.options))
        if not learner_key.correct_ids or (carried := self.grade_selection(learner_key, answer)).score <= verdict.score:
            return verdict
        has_error = not all(context.earlier_answers[name][1] for name in answers)
        diagnosis = carried.diagnosis or ("carried-forward" if has_error else None)
        # Only selected options are recorded, so that the verdict holds no part of the key.
        correct_ids = [option_id for option_id in carried.read_as.split(", ") if option_id in learner_key.correct_ids]
        return replace(carried, diagnosis=diagnosis, parameters={"right_ids": correct_ids})

    def get_texts(self, spec: OptionsSpec) -> dict[str, Any]:
        return {"options": {name: {"text": o.text, "feedback": o.feedback} for name, o in spec.options.items()}}

    def format_key(self, key: OptionsKey, text: ExerciseText, locale: str) -> AuthoredMarkdown:
        return AuthoredMarkdown("; ".join(get_option_texts(key.correct_ids, text)))

    def render_options(
        self, key: OptionsKey, context: WidgetContext, selected: Collection[str]
    ) -> list[dict[str, Any]]:
        labels = get_option_texts([option.id for option in key.options], context.text)
        return [
            {
                "token": option.token,
                "label": markup.render_inline(
                    label, context.question.values, context.locale, context.question.displays
                ),
                "is_selected": option.id in selected,
            }
            for option, label in zip(key.options, labels, strict=True)
        ]


def _evaluate_option(option: Option, answers: Mapping[str, float]) -> Option:
    is_true = None if option.carried is None else evaluate_finite(option.carried, answers)
    return option if is_true is None else replace(option, right=bool(is_true))


def get_option_texts(ids: Iterable[str], text: ExerciseText) -> list[str]:
    """An id that the exercise no longer has is returned unchanged."""
    return [AuthoredMarkdown(text[path]) if (path := f"options.{name}.text") in text else name for name in ids]


def get_option_feedback(
    key: OptionsKey, selected: Collection[str], verdict: PartVerdict, text: ExerciseText
) -> list[str]:
    correct_ids = verdict.parameters.get("right_ids", key.correct_ids)
    ids = [o.id for o in key.options if o.id in selected and not (o.id in correct_ids and o.conditional)]
    return [AuthoredMarkdown(text[path]) for name in ids if (path := f"options.{name}.feedback") in text]
