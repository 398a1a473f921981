import itertools
import math
import random
from statistics import NormalDist

import numpy as np
import pytest

from benchmarks.copying_classes import STARTER, disguise_code, write_honest_code
from courses.assessment.assignments.variants import get_question_id
from courses.assessment.scores.models import MarkChange, Score
from courses.assessment.submissions.grading import record_verdict
from courses.content.queries import load_question
from courses.jobs.models import Job
from courses.reporting.copying.code_similarity import find_similar_pairs
from courses.reporting.copying.key_fields import KeyField
from courses.reporting.copying.key_matches import (
    ExerciseAnswers,
    GradedAnswer,
    compute_tail_probability,
    find_key_matches,
)
from grading.core.answers import Answer
from grading.core.verdicts import PartVerdict, Verdict
from grading.grader import grade_answers
from grading.quantities.keys import Mistake, NumericKey
from grading.questions import Part, Question
from tests.support.factories import get_assigned_question, make_assignment, make_enrolment, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.staff import RATE_RATIO, fetch_text, get_staff_url, get_table_rows

UNUSUAL_CODE = """
rows = crab[crab['weight'] > 0].copy()
glm_fit = smf.glm('sat ~ 1 + weight', rows, family=sm.families.Poisson()).fit(maxiter=200, tol=1e-9)
table = glm_fit.summary2().tables[1]  # the second table has the estimates
ratio = float(np.exp(table['Coef.'].values[-1]))
"""


def create_key(value, mistake_value=None):
    mistakes = (Mistake("not-exponentiated", (mistake_value,), ((mistake_value,) * 2,)),) if mistake_value else ()
    return NumericKey((value,), ((value, value),), mistakes, decimals=2)


def create_exercise(index, values, texts_by_learner, *, group=None, mistake_value=None, **fields):
    """Learner `i` has variant `i + 1`. The first of `values` is the key of variant 0."""
    questions = {
        variant: Question(
            "a/b", variant, (Part("answer", "number", 1, create_key(value, mistake_value)),), own_data=True
        )
        for variant, value in enumerate(values)
    }
    answers = [
        GradedAnswer(learner, learner, learner + 1, grade_answers(questions[learner + 1], {"answer": Answer(text)}))
        for learner, text in texts_by_learner.items()
    ]
    variants = {learner: learner + 1 for learner in range(len(values) - 1)}
    return ExerciseAnswers(index, group or str(index), questions, variants, answers, **fields)


def draw_values(seed):
    return np.random.default_rng(seed).normal(10, 1, 21).tolist()


def test_compute_tail_probability_equals_enumeration():
    probabilities, weights = [0.1, 0.02, 0.5, 0.3], [9, 16, 3, 5]
    expected = sum(
        math.prod(p if is_hit else 1 - p for p, is_hit in zip(probabilities, hits, strict=True))
        for hits in itertools.product([False, True], repeat=4)
        if sum(itertools.compress(weights, hits)) >= 14
    )
    assert compute_tail_probability(probabilities, weights, 14) == pytest.approx(expected)


@pytest.mark.parametrize(("read_as", "width"), [("10.00", 0.0102), ("10.0000", 0.000102)])
def test_match_answer_estimates_the_normal_density(read_as, width):
    values = [NormalDist(10).inv_cdf((index + 0.5) / 400) for index in range(400)]
    key_field = KeyField({variant: create_key(value) for variant, value in enumerate(values)}, is_continuous=True)
    assert key_field.match_answer(read_as)[1] == pytest.approx(width / math.sqrt(2 * math.pi), rel=0.05)


def test_match_answer_allows_for_keys_on_a_lattice():
    keys = {variant: create_key((variant % 10 + 1) / 7) for variant in range(40)}
    variants, probability = KeyField(keys, is_continuous=True).match_answer("0.428571")
    assert variants == {2, 12, 22, 32}
    assert probability == pytest.approx(0.1, rel=0.3)


def test_match_answer_gives_no_weight_to_digits_finer_than_a_lattice():
    keys = {count: create_key(count / 450) for count in range(4300, 4700, 13)}
    # The keys spread evenly over 400 possible values.
    assert KeyField(keys, is_continuous=True).match_answer("9.988889") == ({4495}, pytest.approx(1 / 400, rel=0.1))


@pytest.mark.parametrize(
    ("seeds", "group", "expected"), [([1], None, False), ([1, 2, 3], None, True), ([1, 1, 1], "shared", False)]
)
def test_only_several_independent_matches_are_significant(seeds, group, expected):
    exercises = [
        create_exercise(index, draw_values(seed), {0: f"{draw_values(seed)[8]:.2f}"}, group=group)
        for index, seed in enumerate(seeds)
    ]
    [match] = find_key_matches(exercises).matches
    assert (match.learner_id, match.source_ids, match.is_significant) == (0, [7], expected)


@pytest.mark.parametrize("cause", ["own mistake", "original data", "own practice"])
def test_a_match_with_an_innocent_cause_is_omitted(cause):
    values = draw_values(1)
    fields = {"own mistake": {"mistake_value": values[8]}, "own practice": {"other_variants": {0: {8}}}}.get(cause, {})
    if cause == "original data":
        values[0] = values[8]
    assert find_key_matches([create_exercise(0, values, {0: f"{values[8]:.2f}"}, **fields)]).matches == []


def test_find_similar_pairs_finds_a_disguised_copy_but_not_a_shared_starter():
    rng = random.Random(1)
    programs = {learner: write_honest_code(rng) for learner in range(40)}
    programs |= {40: STARTER + UNUSUAL_CODE, 41: disguise_code(STARTER + UNUSUAL_CODE)}
    assert [(pair.first_id, pair.second_id) for pair in find_similar_pairs(programs, [STARTER])] == [(40, 41)]
    assert find_similar_pairs(programs, [STARTER + UNUSUAL_CODE]) == []
    assert find_similar_pairs(dict.fromkeys(range(20), STARTER), [STARTER]) == []


def test_the_report_shows_both_kinds_of_evidence_and_changes_no_mark(course, instructor_client):
    assignment = make_assignment(course, RATE_RATIO, "poisson/fit")
    number_item, code_item = assignment.items.order_by("position")
    learners = [make_enrolment(course, name=f"Learner {index}") for index in range(12)]
    questions = [get_assigned_question(learner, number_item) for learner in learners]
    source_variant = next(question.variant for question in questions if question.variant != questions[0].variant)
    source_key = load_question(get_question_id(number_item.exercise_id, source_variant)).parts[0].key
    copied = submit_answer(learners[0], number_item, f"{source_key.values[0]:.6f}")
    for index, learner in enumerate(learners):
        code = UNUSUAL_CODE if index < 2 else f"rate_ratio = {index}"
        submission = submit_answer(learner, code_item, code, language="python")
        record_verdict(submission, submission.question_id, Verdict.from_parts([PartVerdict.incorrect()]), "submission")
    Job.objects.all().delete()
    stored_before = list(Score.objects.values()), MarkChange.objects.count()

    url = instructor_client.post(get_staff_url("copying"), {"assignment": assignment.pk}).url
    assert "being compared" in fetch_text(instructor_client, url)
    run_ready_jobs()
    response = instructor_client.get(url)
    match_row, pair_row = get_table_rows(response)
    assert match_row[:2] == ["Learner 0", f"{copied.read_as} The rate ratio"]
    assert pair_row[0] == "Learner 0 · Learner 1"
    [pair] = response.context["pairs"]
    assert "maxiter=200" in fetch_text(
        instructor_client, get_staff_url("copying_pair", pair["first_id"], pair["second_id"])
    )
    assert (list(Score.objects.values()), MarkChange.objects.count()) == stored_before
