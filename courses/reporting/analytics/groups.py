"""Groups learners by their mistakes in one exercise. A repeated mistake counts once per learner."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation

from courses.enrolment.learners import Learner
from courses.reporting.analytics.answers import GradedAnswer
from courses.reporting.analytics.descriptions import describe_mistake
from courses.reporting.learner_filter import LearnerFilter
from grading.core.exercise_text import ExerciseText
from grading.questions import Question

MIN_DIGITS_TO_MERGE = 3

Members = list[tuple[Learner, int]]  # each with the id of their first matching submission


@dataclass(frozen=True)
class Group:
    label: str
    members: Members
    attempted_count: int
    variant: int = 0

    @property
    def fraction(self) -> float:
        return len(self.members) / self.attempted_count


def group_by_mistake(
    answers: list[GradedAnswer], learner_filter: LearnerFilter, question: Question, text: ExerciseText
) -> list[Group]:
    attempted_count = len({answer.learner_id for answer in answers})
    groups = _group_learners(
        ((mistake_key, answer) for answer in answers for mistake_key in answer.mistake_keys), learner_filter
    )
    return [
        Group(
            describe_mistake(mistake_key, len(members) / attempted_count, question.values, text),
            members,
            attempted_count,
        )
        for mistake_key, members in groups
    ]


def group_by_value(answers: list[GradedAnswer], learner_filter: LearnerFilter) -> list[Group]:
    """Groups undiagnosed incorrect answers by variant and value, since variants have different keys."""
    attempted_count = len({answer.learner_id for answer in answers})
    undiagnosed = [answer for answer in answers if answer.score < 1 and not answer.mistake_keys and answer.read_as]
    values = defaultdict(set)
    for answer in undiagnosed:
        values[answer.variant].add(answer.read_as)
    forms = {variant: get_shortest_forms(texts) for variant, texts in values.items()}
    groups = _group_learners(
        (((answer.variant, forms[answer.variant][answer.read_as]), answer) for answer in undiagnosed), learner_filter
    )
    return [Group(value, members, attempted_count, variant) for (variant, value), members in groups]


def get_shortest_forms(texts: Iterable[str]) -> dict[str, str]:
    """Maps each text to the shortest submitted form of the same number: 2.7183 and 2.720 both map to 2.72."""
    forms = {text: text for text in texts}
    numbers = {
        text: number
        for text in sorted(forms, key=lambda text: (len(text), text))
        if (number := _parse_number(text)) is not None
    }
    shortest = {number: text for text, number in reversed(numbers.items())}
    for text, number in numbers.items():
        digits = range(MIN_DIGITS_TO_MERGE, len(number.as_tuple().digits))
        roundings = (Context(prec=count, rounding=ROUND_HALF_UP, traps=[]).plus(number) for count in digits)
        forms[text] = shortest[next((rounded for rounded in roundings if rounded in shortest), number)]
    return forms


def _parse_number(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _group_learners[Key: Hashable](
    keyed_answers: Iterable[tuple[Key, GradedAnswer]], learner_filter: LearnerFilter
) -> list[tuple[Key, Members]]:
    """Largest group first, with members sorted by name."""
    members_by_key: defaultdict[Key, dict[int, int]] = defaultdict(dict)
    for key, answer in keyed_answers:
        members_by_key[key].setdefault(answer.learner_id, answer.submission_id)
    rank = {learner.pk: index for index, learner in enumerate(learner_filter.learners)}
    return [
        (key, [(learner_filter.by_id[pk], members[pk]) for pk in sorted(members, key=rank.__getitem__)])
        for key, members in sorted(members_by_key.items(), key=lambda entry: (-len(entry[1]), str(entry[0])))
    ]
