"""Displays in an exercise's text: whose data they show, and who can see them."""

import io
import json
from datetime import timedelta

import pandas as pd
import pytest
from django.core.cache import caches
from django.urls import reverse
from django.utils import timezone

from courses.assessment.assignments import variants
from courses.assessment.loading.loader import apply_plan, load_course, plan_load
from courses.content import queries
from courses.content.displays.schemas import deserialize_display
from courses.content.models import StoredDisplay, StoredQuestion
from courses.content.validation import validate_course
from grading.core.exercise_text import ExerciseText
from grading.questions import Question
from grading.revisions import QuestionRevision, have_givens_changed
from tests.support.displays import create_course_files, extract_svgs, get_layer
from tests.support.factories import get_assigned_question, make_assignment, make_client, make_enrolment, submit_answer
from tests.support.small_course import replace_in_file

EXERCISES = """
models:
  line: {data: warpbreaks.csv, formula: breaks ~ tension, family: gaussian}
displays:
  gaps: {anova: {model: line, blank: {tension: [statistic]}}}
  weights: {histogram: {data: crab.csv, column: weight, breaks: [0, 2, 3, 6], scale: count}}
  widths: {histogram: {data: crab.csv, column: width}}
  satellites: {box_plot: {data: crab.csv, column: sat}}
  right-one: {qq_plot: {data: crab.csv, column: color}}
  tail: {density: {mean: $mu, above: mu + 1}}
exercises:
  - id: read
    variants: {count: 2, data: resample}
    prompt: |
      Your sample:
      ::: show weights
      Weights of *crabs*.
      :::
    hints: ['::: show widths ::: ![A ruler](ruler.png)']
    solution: '::: show satellites ::: ![The key](key.png)'
    parts:
      - {id: f, prompt: '::: show gaps :::', number: {model: line, measure: deviance}}
      - id: shape
        prompt: Which?
        choice:
          options:
            a: {text: '::: show right-one :::', right: true, feedback: '::: show right-one Again. :::'}
            b: {text: None}
  - id: drawn
    variants: {count: 2, draw: {mu: {from: 10, to: 90}}}
    prompt: '::: show tail :::'
    number: {arithmetic: mu + 1}
  - {id: plain, prompt: How many?, number: {model: line, measure: nobs}}
"""
FILES = create_course_files(EXERCISES).with_file("one/ruler.png", b"ruler!").with_file("one/key.png", b"secret")
ENCODED_RULER, ENCODED_KEY = "base64,cnVsZXIh", "base64,c2VjcmV0"
PATH = "one/exercises.yaml"


@pytest.fixture(scope="module")
def plan():
    return plan_load(FILES, secret="figures")


@pytest.fixture
def course(db, plan):
    caches["local"].clear()
    queries.load_question.cache_clear()
    variants._classify_parts.cache_clear()
    return apply_plan(plan)


def get_exercise_url(course, suffix="", item=None):
    url = f"/c/figures/exercises/{course.exercises.get(slug='one/read').pk}/{suffix}"
    return f"{url}?item={item.pk}" if item else url


def get_visible_columns(response):
    svgs = "".join(extract_svgs(response.text))
    return [column for column in ("weight", "width", "sat", "color") if f">{column}<" in svgs]


def parse_questions(plan, slug):
    return [Question.from_json(json.loads(body)) for body in plan.built.questions[slug].values()]


def test_each_variant_stores_displays_of_its_own_data_and_draws(plan):
    counts = []
    for question in parse_questions(plan, "one/read"):
        weights = pd.read_csv(io.StringIO(question.tables["crab"])).weight
        counts.append(get_layer(deserialize_display(question.displays["weights"]), "bars").y)
        assert counts[-1] == pd.cut(weights, [0, 2, 3, 6]).value_counts(sort=False).tolist()
    assert len(set(map(tuple, counts))) == 5
    for question in parse_questions(plan, "one/drawn"):
        assert get_layer(deserialize_display(question.displays["tail"]), "area").x[0] == question.draw["mu"] + 1


def test_assignment_shows_each_learner_their_own_figures(course):
    assignment = make_assignment(course, "one/read")
    url = f"/c/figures/assignments/{assignment.pk}/"
    learners_by_variant = {}
    while len(learners_by_variant) < 2:
        learner = make_enrolment(course)
        learners_by_variant[get_assigned_question(learner, assignment.items.get()).variant] = learner
    clients = [make_client(learner) for learner in learners_by_variant.values()]
    first, second, again = (client.get(url) for client in (*clients, clients[0]))
    assert get_visible_columns(first) == ["weight", "color"]
    assert extract_svgs(first.text) == extract_svgs(again.text) != extract_svgs(second.text)
    assert 'alt="Histogram. Horizontal axis: weight. Vertical axis: Frequency. Weights of crabs."' in first.text
    assert "<mark>(a)</mark>" in first.text
    assert not any(text in first.text for text in (":::", "right-one", ENCODED_RULER, ENCODED_KEY))


def test_hint_and_solution_displays_come_only_with_their_text(course, learner, learner_client):
    assignment = make_assignment(course, "one/read")
    item = assignment.items.get()
    hint = learner_client.get(get_exercise_url(course, "hint/", item))
    assert (get_visible_columns(hint), ENCODED_RULER in hint.text, ENCODED_KEY in hint.text) == (["width"], True, False)
    assert learner_client.get(get_exercise_url(course, "solution/", item)).status_code == 403
    course.assignments.update(due_at=timezone.now() - timedelta(days=1))
    solution = learner_client.get(get_exercise_url(course, "solution/", item))
    assert (get_visible_columns(solution), ENCODED_KEY in solution.text) == (["sat"], True)


def test_no_url_serves_an_exercises_displays_or_images(course, client):
    names = ["satellites", "weights", *StoredDisplay.objects.values_list("name", flat=True)]
    urls = [f"/c/figures/displays/one/{name}{suffix}" for name in names for suffix in (".svg", "/file")]
    assert [client.get(url).status_code for url in urls] == [404] * 8


def test_visitor_sees_the_displays_of_a_public_lessons_prompts(course, client):
    assert get_visible_columns(client.get("/c/figures/lessons/one/")) == ["weight", "color"]


def test_submission_and_staff_pages_show_the_learners_figures(course, learner, learner_client, instructor_client):
    item = make_assignment(course, "one/read").items.get()
    figures = set(extract_svgs(learner_client.get(get_exercise_url(course, item=item)).text))
    submit_answer(learner, item)
    submission = learner.submissions.get()
    assert set(extract_svgs(learner_client.get(f"/c/figures/submissions/{submission.pk}/").text)) == figures
    staff_page = instructor_client.get(reverse("courses:staff_submission", args=["figures", submission.pk]))
    assert "<mark>(a)</mark>" in staff_page.text
    assert figures < set(extract_svgs(staff_page.text))
    report = instructor_client.get(reverse("courses:exercise_report", args=["figures", item.exercise_id]))
    assert (get_visible_columns(report), "<mark>(a)</mark>" in report.text) == (["weight", "sat"], True)


def test_editing_a_display_keeps_the_data_and_refreshes_the_page(course, learner, learner_client):
    before, page = get_assigned_question(learner, "one/read"), learner_client.get(get_exercise_url(course))
    load_course(replace_in_file(FILES, PATH, "[0, 2, 3, 6]", "[0, 3, 6]"), course)
    after = get_assigned_question(learner, "one/read")
    assert (after.tables, after.parts) == (before.tables, before.parts)
    assert extract_svgs(learner_client.get(get_exercise_url(course)).text)[0] != extract_svgs(page.text)[0]
    assert set(StoredQuestion.objects.filter(is_current=False).values_list("exercise__slug", flat=True)) == {"one/read"}
    old, new = (QuestionRevision(q, ExerciseText(prompt="::: show weights :::")) for q in (before, after))
    assert have_givens_changed(old, before.parts[0], new, after.parts[0])
    assert not have_givens_changed(old, before.parts[0], old, before.parts[0])


def test_editing_a_caption_or_an_unused_display_changes_no_question(course):
    files = replace_in_file(FILES, PATH, "Weights of", "Masses of")
    load_course(replace_in_file(files, PATH, "displays:", "displays:\n  other: {density: {}}"), course)
    assert not StoredQuestion.objects.filter(is_current=False).exists()


def test_question_without_displays_is_stored_without_the_field(plan):
    assert "displays" not in json.loads(plan.built.questions["one/plain"][0])


def test_translation_cannot_move_a_solutions_display_into_the_prompt():
    files = FILES.with_file("one/exercises.et.yaml", b"exercises: {read: {prompt: '::: show satellites :::'}}")
    plan = plan_load(files)
    assert "satellites" not in plan.source.exercises["one/read"].texts["et"].prompt
    assert ["other displays" in warning.message for warning in plan.warnings] == [True]


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ("::: show bin :::", 'there is no display "bin". Did you mean "bins"?'),
        ("::: show bins", 'a display is "::: show <name>"'),
        ("::: show bins\\n\\nText\\n\\n::: show bins\\n:::", 'a display is "::: show <name>"'),
        ("![](data.png)", "needs a text alternative"),
        ("![A](https://example.org/a.png)", "the course has no image"),
        ("![A](large.png)", "at most 0.5 MiB"),
    ],
)
def test_invalid_embed_is_reported_with_its_line(prompt, message):
    exercises = f"""displays: {{bins: {{density: {{}}}}}}
exercises:
  - {{id: a, prompt: "{prompt}", number: {{arithmetic: "2"}}}}"""
    files = create_course_files(exercises).with_file("one/data.png", b"1").with_file("one/large.png", bytes(600_000))
    assert [(error.line, message in error.message) for error in validate_course(files, None).errors] == [(3, True)]
