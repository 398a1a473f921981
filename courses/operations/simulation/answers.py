"""Generates a simulated learner's answers, which the real grader then grades."""

import math
import random
import re
from collections.abc import Iterator, Mapping

from courses.operations.simulation.profiles import LearnerProfile
from grading import markup
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import Status
from grading.questions import Question
from grading.samples import Sample, generate_sample_answers

Answers = Mapping[str, Answer]

GAIN_FROM_FEEDBACK = 0.8
ASSESSED_EXTRA_DIFFICULTY = 0.7
HABIT_WEIGHT = 4
SIGNIFICANT_DIGITS = 5
ARITHMETIC_ERROR_PROBABILITY = 0.2
INVALID_PROBABILITY = 0.03
MAX_INVALID_LENGTH = 100
DECIMAL = re.compile(r"-?\d+\.(\d+)")
CODE_MUTATIONS = [
    (r"np\.exp\(", "("),
    (r",\s*family=sm\.families\.\w+\(\)", ""),
    (r"data=(\w+)", r"data=\1_data"),
    (r"\n[^\n]+\n*$", "\n"),
]


def generate_attempts(
    profile: LearnerProfile, question: Question, text: ExerciseText, rng: random.Random
) -> Iterator[Answers]:
    """Yields answers until one is intended to be correct, or `profile.max_attempts` is reached."""
    key, *others = generate_sample_answers(question)
    if question.needs_manual_grading:
        yield {**key.answers, **_build_free_text_answers(profile, question, text, rng)}
        return
    difficulty = random.Random(question.exercise).gauss(-0.7, 0.9) + (
        ASSESSED_EXTRA_DIFFICULTY if question.assessed else 0
    )
    invalid_samples = [
        sample
        for sample in others
        if sample.status is Status.INVALID and len(sample.answers[sample.part].text) < MAX_INVALID_LENGTH
    ]
    if invalid_samples and not question.runs_code and rng.random() < INVALID_PROBABILITY:
        yield invalid_samples[0].answers
    for attempt_index in range(profile.max_attempts):
        if _draw_success(profile.ability - difficulty + GAIN_FROM_FEEDBACK * attempt_index, rng):
            yield _round_answers(key.answers)
            return
        yield _round_answers(_build_incorrect_answers(profile, key, others, rng))


def _round_answers(answers: Answers) -> Answers:
    """The samples have more digits than a learner would type."""

    def round_number(number: re.Match[str]) -> str:
        exponent = math.floor(math.log10(abs(float(number[0])) or 1))
        return f"{float(number[0]):.{min(len(number[1]), max(3, SIGNIFICANT_DIGITS - 1 - exponent))}f}"

    return {
        part: answer if answer.language else Answer(DECIMAL.sub(round_number, answer.text))
        for part, answer in answers.items()
    }


def _draw_success(log_odds: float, rng: random.Random) -> bool:
    return rng.random() < 1 / (1 + math.exp(-log_odds))


def _build_incorrect_answers(profile: LearnerProfile, key: Sample, others: list[Sample], rng: random.Random) -> Answers:
    mistakes = [sample for sample in others if sample.status in (Status.INCORRECT, Status.PARTIAL)]
    part, correct = rng.choice(list(key.answers.items()))
    if correct.language:
        mutants = [re.sub(pattern, mutation, correct.text, count=1) for pattern, mutation in CODE_MUTATIONS]
        code = rng.choice([mutation for mutation in mutants if mutation != correct.text] or [correct.text])
        return {**key.answers, part: Answer(code, correct.language)}
    if not mistakes or (DECIMAL.fullmatch(correct.text) and rng.random() < ARITHMETIC_ERROR_PROBABILITY):
        factor = rng.choice([2, 2, 0.5, 0.9])
        perturbed = DECIMAL.sub(lambda number: f"{float(number[0]) * factor:.{len(number[1])}f}", correct.text)
        return {**key.answers, part: Answer(perturbed)}
    # As in a real class, one or two mistakes account for most.
    weights = [
        (HABIT_WEIGHT if sample.diagnosis == profile.common_mistake else 1) / rank**1.5
        for rank, sample in enumerate(mistakes, 1)
    ]
    return rng.choices(mistakes, weights)[0].answers


def _build_free_text_answers(
    profile: LearnerProfile, question: Question, text: ExerciseText, rng: random.Random
) -> Answers:
    """Samples sentences of the solution, so that some rubric criteria are met."""
    sentences = re.split(r"(?<=\.)\s+", markup.fill_placeholders(text.solution, question.values, "en"))
    selected = [sentence for sentence in sentences if _draw_success(profile.ability + 0.5, rng)]
    answer = Answer(" ".join(["(Simulated answer.)", *(selected or ["I am not sure."])]))
    return {part.id: answer for part in question.parts if part.kind.needs_manual_grading}
