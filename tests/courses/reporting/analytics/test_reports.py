from datetime import timedelta

import pytest
from django.utils import timezone
from scipy import stats

from courses.assessment.assignments.models import Allotment
from courses.reporting.analytics.descriptions import MISTAKE_MESSAGES
from grading.feedback import get_all_diagnoses
from tests.support.factories import get_correct_answers, make_assignment, make_enrolment, submit_answer
from tests.support.staff import (
    BASELINE,
    RATE_RATIO,
    correct_course,
    fetch_text,
    get_staff_url,
    get_table_rows,
    get_text,
    parse_main,
)


def get_report_url(course, slug):
    return get_staff_url("exercise_report", course.exercises.get(slug=slug).pk)


def fetch_groups(client, url):
    elements = parse_main(client.get(url)).select(".answer-group")
    return {get_text(group.summary): [link.text for link in group.select("a")] for group in elements}


def test_mistakes_are_described_with_their_learners(course, instructor, instructor_client):
    # The fit gives log-odds of 8.3102 at 29°F.
    answers_by_name = {
        "Ann": ["8.3102", "8.3102", "0.9998"],
        "Bo": ["8.3102"],
        "Cy": ["0.4321"],
        "Di": ["0.43210"],
        "Ed": ["?"],
    }
    for name, texts in answers_by_name.items():
        enrolment = make_enrolment(course, name=name)
        for text in texts:
            submit_answer(enrolment, "challenger/p-29f", text)
    submit_answer(instructor, "challenger/p-29f", "8.3102")
    assert fetch_groups(instructor_client, get_report_url(course, "challenger/p-29f")) == {
        "50% gave the log-odds 2 of 4": ["Ann", "Bo"],
        "0.4321 2 of 4": ["Cy", "Di"],
    }
    assert "50% gave the log-odds" in fetch_text(instructor_client, get_staff_url("overview"))


def test_every_description_belongs_to_a_diagnosis_that_the_grader_gives():
    assert MISTAKE_MESSAGES.keys() - get_all_diagnoses().keys() == set()


def test_a_incorrect_choice_is_named_by_its_option(course, instructor_client, learner, other_learner):
    submit_answer(learner, "poisson/link", "logit")
    submit_answer(other_learner, "poisson/link", "log")
    assert list(fetch_groups(instructor_client, get_report_url(course, "poisson/link"))) == [
        "50% chose “The logit” 1 of 2"
    ]
    assert "50% chose “The logit”" in fetch_text(instructor_client, get_staff_url("overview"))


def test_each_part_has_its_own_mistakes_and_difficulty(course, instructor_client, learner, other_learner):
    slope = get_correct_answers(learner, "poisson/steps")["slope"].text
    submit_answer(learner, "poisson/steps", {"slope": slope, "ratio": slope})
    submit_answer(other_learner, "poisson/steps")
    url = get_report_url(course, "poisson/steps")
    first, second = (get_text(card) for card in parse_main(instructor_client.get(url)).select("section.card"))
    assert "No mistake" in first
    assert "50% did not exponentiate" in second
    means = [row[1].split()[0] for row in get_table_rows(instructor_client.get(url), ".listing")]
    assert means == ["75%", "100%", "50%", "75%"]


def test_discrimination_excludes_the_exercise_from_the_rest_score(course, instructor_client):
    item_scores, rest_scores = [1, 1, 1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 1, 0, 0, 1, 0, 0, 0]
    for first, second in zip(item_scores, rest_scores, strict=True):
        enrolment = make_enrolment(course)
        submit_answer(enrolment, RATE_RATIO, "1.80" if first else "9.99")
        submit_answer(enrolment, BASELINE, "0.652" if second else "9.99")
    submit_answer(make_enrolment(course), RATE_RATIO, "1.80")
    expected = stats.pearsonr(item_scores, rest_scores)
    low, high = expected.confidence_interval()
    for row in get_table_rows(instructor_client.get(get_report_url(course, RATE_RATIO)), ".listing"):
        assert row[2] == f"{expected.statistic:.2f} {low:.2f} to {high:.2f}, n = 10".replace("-", "−")


def test_a_small_class_gets_no_discrimination(course, instructor_client, learner):
    submit_answer(learner, RATE_RATIO)
    assert "Too few learners" in fetch_text(instructor_client, get_report_url(course, RATE_RATIO))


def test_a_variant_that_everybody_fails_is_flagged(course, instructor_client):
    item = make_assignment(course, RATE_RATIO).items.get()
    for variant in [1001, 1002] * 5:
        enrolment = make_enrolment(course)
        group = item.exercise.variant_group
        Allotment.objects.create(enrolment=enrolment, assignment=item.assignment, variant_group=group, variant=variant)
        submit_answer(enrolment, item, None if variant == 1001 else "9.99")
    response = instructor_client.get(get_report_url(course, RATE_RATIO))
    assert "differ by more than chance" in get_text(parse_main(response))
    assert [(row[0], row[1], row[3]) for row in get_table_rows(response, ".progress")] == [
        ("1001", "5", "100%"),
        ("1002", "5", "0%"),
    ]


def test_the_overview_lists_inactive_and_stuck_learners(course, instructor_client):
    enrolments = {name: make_enrolment(course, name=name) for name in ("Absent", "Quiet", "Stuck", "Through")}
    submit_answer(enrolments["Quiet"], BASELINE, now=timezone.now() - timedelta(days=8))
    for text in ("9.99", "8.88", "0.589"):
        submit_answer(enrolments["Stuck"], RATE_RATIO, text)
        submit_answer(enrolments["Through"], RATE_RATIO, text)
    submit_answer(enrolments["Through"], RATE_RATIO)
    response = instructor_client.get(get_staff_url("overview"))
    assert [get_text(names) for names in parse_main(response).select("#absent .names")] == ["Absent", "Quiet"]
    [stuck] = get_table_rows(response, ".listing")
    assert (stuck[0], stuck[2]) == ("Stuck", "3")
    assert stuck[3].startswith("Not exponentiated")
    # Of 4 × 6 exercises in the first lesson, two are solved and one is only attempted.
    assert get_table_rows(response, ".progress")[0][2:] == ["8%", "4%"]


def test_nobody_is_stuck_on_an_exercise_dropped_from_their_assignment(course, instructor_client, learner):
    item = make_assignment(course, BASELINE).items.get()
    for text in ("9.99", "8.88", "7.77"):
        submit_answer(learner, item, text)
    assert len(get_table_rows(instructor_client.get(get_staff_url("stuck")))) == 1
    item.assignment.items.update(is_dropped=True)
    assert get_table_rows(instructor_client.get(get_staff_url("stuck"))) == []


def test_a_section_filters_the_list_of_exercises(course, instructor_client):
    for section, text in [("A", "9.99"), ("A", "1.80"), ("B", "1.80")]:
        submit_answer(make_enrolment(course, section=section), RATE_RATIO, text)
    rows = get_table_rows(instructor_client.get(get_staff_url("exercise_reports"), {"section": "A"}))
    assert ["The rate ratio", "", "2", "1", "0", "50%", "1.0"] in rows


@pytest.mark.parametrize("page", ["overview", "gradebook"])
def test_an_empty_course_says_how_learners_join(course, instructor_client, page):
    assert course.join_code in fetch_text(instructor_client, get_staff_url(page))


@pytest.mark.parametrize(
    ("kind_yaml", "answers", "expected_descriptions"),
    [
        (
            "multiple_choice: {options: {a: {text: Counts, right: true}, b: {text: Skewed, right: true}, "
            "c: {text: Normal}}}",
            ["a, c", "a", "a, b"],
            ["67% did not choose “Skewed”", "33% chose “Normal”"],
        ),
        (
            "interpretation: {sentence: 'It [[verb]] by [[ratio]].', blanks: {"
            "ratio: {number: {model: by_weight, ratio: weight}}, "
            "verb: {options: {times: {text: multiplies, right: true}, plus: {text: adds}}}}}",
            ['{"ratio": "0.589", "verb": "plus"}', '{"ratio": "1.803", "verb": "plus"}'],
            ["100% chose “adds”", "50% did not exponentiate"],
        ),
    ],
)
def test_the_overview_counts_every_option_and_blank(
    course, instructor_client, kind_yaml, answers, expected_descriptions
):
    correct_course(course, "number: {model: by_weight, prediction: {weight: 0}, digits: 3}", kind_yaml)
    for text in answers:
        submit_answer(make_enrolment(course), BASELINE, text)
    links = parse_main(instructor_client.get(get_staff_url("overview"))).select(".mistakes a")
    assert [get_text(link) for link in links] == expected_descriptions
