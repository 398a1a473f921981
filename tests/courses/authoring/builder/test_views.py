import json

import pytest

from courses.assessment.loading.loader import load_course
from courses.authoring.builder import dispatch
from courses.authoring.builder.cache import CACHE
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.structure import rename_lesson
from courses.jobs.models import Job
from tests.support.jobs import run_ready_jobs
from tests.support.staff import get_staff_url, get_table_rows, get_text, parse_main

PATH = "poisson/exercises.yaml"
MODEL = {"data": "crab.csv", "formula": "sat ~ weight", "family": "poisson"}
EXERCISE = {"id": "slope", "prompt": "Give the slope.", "number": {"model": "fit", "coefficient": "weight"}}
SOURCE = """\
# The week's models.
models:
  fit: {data: crab.csv, formula: sat ~ weight, family: poisson}  # as in the book
exercises:
  - id: link
    prompt: >-
      Which link is
      canonical?
    choice:
      options:
        log: {text: Log, right: true}  # the key
        identity: {text: 'Identity'}
  - {id: count, prompt: How many?, number: {value: 12.0}}
"""


@pytest.fixture
def post_json(instructor_client):
    def post(name, **fields):
        fields = {key: value if isinstance(value, str) else json.dumps(value) for key, value in fields.items()}
        return instructor_client.post(get_staff_url(name, "poisson"), fields, headers={"Accept": "application/json"})

    return post


@pytest.fixture
def request_preview(post_json):
    def request(exercise, task="preview", sections=None, **fields):
        document = {"models": {"fit": MODEL}, "exercises": [exercise]} | (sections or {})
        body = {"task": task, "section": "exercises", "name": exercise["id"], "document": document, **fields}
        return post_json("preview_entry", request=body).json()

    return request


@pytest.fixture
def draft(instructor):
    draft = Draft(instructor)
    draft.write_file(PATH, SOURCE)
    return draft


def build_change(draft, exercise_id, **fields):
    base = draft.read_yaml(PATH, ("exercises", exercise_id))
    return {"section": "exercises", "name": exercise_id, "base": base, "value": base | fields}


def read_source(draft):
    return Draft(draft.enrolment).read_text(PATH)


def test_save_writes_only_the_changed_value(draft, post_json):
    post_json("save_entries", changes=[build_change(draft, "count", prompt="How many crabs?")])
    assert read_source(draft) == SOURCE.replace("How many?", "How many crabs?")


def test_save_moves_an_option_with_its_comment(draft, post_json):
    options = draft.read_yaml(PATH, ("exercises", "link", "choice", "options"))
    post_json(
        "save_entries", changes=[build_change(draft, "link", choice={"options": dict(reversed(options.items()))})]
    )
    assert "identity: {text: 'Identity'}\n        log: {text: Log, right: true}  # the key\n" in read_source(draft)


def test_save_rejects_a_stale_entry_until_the_author_confirms(draft, post_json):
    first, second = (build_change(draft, "count", prompt=prompt) for prompt in ("First", "Second"))
    other = build_change(draft, "link", title="Links")
    assert [post_json("save_entries", changes=[change]).status_code for change in (first, first, other)] == [200] * 3

    response = post_json("save_entries", changes=[second])
    assert (response.status_code, "First" in read_source(draft)) == (409, True)
    post_json("save_entries", changes=[second], seen=response.json()["seen"])
    assert "Second" in read_source(draft)


@pytest.mark.parametrize(
    "changes",
    ["[", [{"section": "other", "name": "a"}], [{"section": "exercises", "name": "count", "value": {"id": "renamed"}}]],
)
def test_save_rejects_a_malformed_change(draft, post_json, changes):
    assert post_json("save_entries", changes=changes).status_code == 400
    assert read_source(draft) == SOURCE


def test_added_question_gets_a_unique_id_and_its_display(draft, post_json):
    question = {"exercise": {"title": "Link", "prompt": "?"}, "displays": {"table": {"summary": {"model": "fit"}}}}
    result = post_json("change_questions", question=question).json()
    document = json.loads(result["document"])
    assert [exercise["id"] for exercise in document["exercises"]] == ["link", "count", result["id"]]
    assert (result["id"] != "link", document["displays"]) == (True, question["displays"])


def test_question_is_rejected_if_its_model_was_changed_in_another_tab(draft, post_json):
    source = {"section": "models", "name": "fit", "base": MODEL}
    question = {"exercise": EXERCISE, "source": source}
    assert post_json("change_questions", question=question).status_code == 200
    draft.write_yaml(PATH, ("models", "fit", "formula"), "sat ~ weight + width")
    assert "has changed" in post_json("change_questions", question=question).json()["error"]


def test_text_that_is_normalized_when_saved_does_not_make_the_next_save_stale(draft, post_json):
    first = build_change(draft, "count", prompt="Cafe\u0301")
    second = first | {"base": first["value"], "value": first["value"] | {"prompt": "Cafe\u0301s"}}
    assert [post_json("save_entries", changes=[change]).status_code for change in (first, second)] == [200, 200]


def test_form_of_a_file_that_is_not_yaml_redirects_to_its_source(draft, instructor_client):
    draft.write_file(PATH, "exercises: [")
    response = instructor_client.get(get_staff_url("edit_exercise", "poisson", "link"))
    assert response.url.startswith(get_staff_url("edit_file") + "?file=poisson%2Fexercises.yaml")


def test_preview_shows_the_key_its_range_and_its_mistakes(request_preview):
    broken = {"models": {"fit": MODEL, "unused": {"formula": 3}}}
    result = request_preview(EXERCISE, sections=broken)
    # R: coef(glm(sat ~ weight, poisson, crab))[2] is 0.5893041, and its exponential 1.802734.
    assert result["errors"] == []
    assert all(text in result["html"] for text in ("data-key>0.589<", "0.5888 to 0.58981", "1.8027"))


@pytest.mark.parametrize(("answer", "status"), [("0.5888", "correct"), ("0.58981", "correct"), ("0.5887", "incorrect")])
def test_trial_answer_is_graded_by_the_shown_range(request_preview, answer, status):
    assert f"verdict is-{status}" in request_preview(EXERCISE, "grade", answer=f"answer={answer}")["html"]


def test_preview_shows_the_number_that_code_must_compute(request_preview):
    code = {"checks": [{"variable": "slope", "number": EXERCISE["number"]}], "solution": {"r": "slope <- 1"}}
    assert "slope = 0.58930" in request_preview({"id": "fit", "prompt": "?", "code": code})["html"]


def test_preview_steps_through_variants(request_preview):
    exercise = EXERCISE | {"variants": {"count": 1000, "data": "resample"}}
    results = [request_preview(exercise, variant=variant) for variant in (0, 7, 1007, 7, 5000)]
    pages = [result["html"] for result in results]
    assert (len(set(pages)), pages[1], pages[4], results[0]["variant_count"]) == (3, pages[3], pages[0], 1000)


def test_preview_shows_a_listed_variant(request_preview):
    listed = [{"prompt": f"Type {value}.", "number": {"value": value}} for value in (41, 42)]
    result = request_preview(EXERCISE | {"variants": {"listed": listed}}, variant=1)
    assert ("Type 42." in result["html"], result["variant_count"]) == (True, 1)


def test_preview_follows_a_value_that_the_prompt_starts_to_print(request_preview):
    values = {"values": {"rows": {"model": "fit", "measure": "nobs"}}}
    request_preview(EXERCISE | {"solution": "{{ rows }}"}, sections=values)
    assert "Of 173 crabs" in request_preview(EXERCISE | {"prompt": "Of {{ rows }} crabs"}, sections=values)["html"]


@pytest.mark.parametrize(
    ("fields", "expected_path", "expected_text"),
    [
        (
            {"number": {"model": "fit", "coefficient": "width"}},
            ["exercises", "slope", "number", "coefficient"],
            "width",
        ),
        ({"prompt": "It is 0.589."}, ["exercises", "slope", "prompt"], "prints the answer"),
    ],
)
def test_preview_locates_an_error_at_its_field(request_preview, fields, expected_path, expected_text):
    [error] = request_preview(EXERCISE | fields)["errors"]
    assert (error["path"], expected_text in error["message"]) == (expected_path, True)


@pytest.mark.needs("sandbox")
def test_script_runs_only_in_a_graders_sandbox(request_preview, post_json, sandbox, monkeypatch):
    monkeypatch.setattr(dispatch, "POLL_TIMEOUT_SECONDS", 0)
    exercise = {"id": "sum", "prompt": "?", "number": {"script": "own", "variable": "total"}}
    pending = request_preview(exercise, sections={"scripts": {"own": {"python": "total = 40 + 2"}}})
    assert pending == {"job": Job.objects.get().pk}
    run_ready_jobs(sandbox)
    assert "data-key>42<" in post_json("preview_entry", job=pending["job"]).json()["html"]
    assert 0 < CACHE.byte_count <= CACHE.max_bytes


def test_data_page_sets_and_resets_factor_levels(instructor, instructor_client):
    Draft(instructor).write_file("data/doses.csv", "dose,batch\nlow,1\nhigh,2\nmid,10\nlow,NA\n")
    url, original = get_staff_url("build_data", "data/doses.csv"), Draft(instructor).read_text("course.yaml")
    for form in ({"column": "dose", "first": "mid"}, {"column": "dose", "up": "low"}, {"column": "batch"}):
        instructor_client.post(url, form)

    factors = Draft(instructor).read_yaml("course.yaml", ("data", "doses.csv", "factors"))
    assert factors == {"dose": ["mid", "low", "high"], "batch": [1, 2, 10]}
    rows = get_table_rows(instructor_client.get(url), ".column-table")
    assert [row[:3] for row in rows] == [["dose", "Factor", "0"], ["batch", "Factor", "1"]]
    for column in factors:
        instructor_client.post(url, {"column": column, "reset": "1"})
    assert Draft(instructor).read_text("course.yaml") == original


def test_save_names_a_lesson_that_was_renamed_in_another_tab(draft, post_json):
    change = build_change(draft, "count", prompt="Changed")
    rename_lesson(draft, "poisson", "counts")
    assert "has no lesson “poisson”" in post_json("save_entries", changes=[change]).json()["error"]


def test_new_reference_level_updates_generated_prompts_and_lists_the_others(draft, instructor_client):
    generated = "The reference level of `dose` is `{}`."
    draft.write_file("data/doses.csv", "dose,y\nlow,1\nhigh,2\n")
    draft.write_yaml(PATH, ("models", "doses"), {"data": "doses.csv", "formula": "y ~ dose"})
    for exercise_id, model, prompt in [
        ("generated", "doses", generated.format("high")),
        ("written", "doses", "Compare each dose with high."),
        ("unrelated", "fit", generated.format("high")),
    ]:
        exercise = {"id": exercise_id, "prompt": prompt, "number": {"model": model, "measure": "aic"}}
        draft.write_yaml(PATH, ("exercises", exercise_id), exercise)
    url = get_staff_url("build_data", "data/doses.csv")
    page = parse_main(instructor_client.post(url, {"column": "dose", "first": "low"}, follow=True))

    prompts = [
        Draft(draft.enrolment).read_yaml(PATH, ("exercises", key, "prompt")) for key in ("generated", "unrelated")
    ]
    assert prompts == [generated.format("low"), generated.format("high")]
    assert "Check the prompts of: poisson/written." in get_text(page)


def test_setting_factor_levels_does_not_publish_an_unused_table(course, instructor):
    draft = Draft(instructor)
    for name, description in {"private": {}, "titled": {"title": "Doses"}}.items():
        draft.write_file(f"data/{name}.csv", "dose\nlow\nhigh\n")
        draft.write_yaml("course.yaml", ("data", f"{name}.csv"), description | {"factors": {"dose": ["low", "high"]}})
    load_course(draft.files, course)
    assert [course.data_sets.get(name=name).is_draft for name in ("private", "titled")] == [True, False]
