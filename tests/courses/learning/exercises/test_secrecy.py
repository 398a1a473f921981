"""No page discloses a key, a withheld verdict or another learner's data."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from courses.assessment.loading.loader import load_course
from courses.assessment.submissions.services import SubmissionRejectedError
from tests.support.factories import get_assigned_question, make_assignment, make_client, make_enrolment, submit_answer
from tests.support.pages import get_exercise_url, get_page_text, post_answer
from tests.support.small_course import read_small_course, replace_in_file

DAY = timedelta(days=1)


def fetch_normalized_pages(enrolment, item, text):
    client = make_client(enrolment)
    responses = [post_answer(client, enrolment, item, text)]
    submission = enrolment.submissions.get()
    urls = [
        "/c/small/",
        "/c/small/review/",
        "/c/small/lessons/poisson/",
        f"/c/small/assignments/{item.assignment_id}/",
        f"/c/small/submissions/{submission.pk}/",
        f"/c/small/submissions/{submission.pk}/verdict/",
        *(get_exercise_url(enrolment, item, name) for name in ("exercise", "history", "solution")),
    ]
    pages = "".join(response.content.decode() for response in responses + [client.get(url) for url in urls])
    attributes = r'data-(user|latest|submission|server-time)="\d+"'
    volatile_pattern = rf"\w{{64}}|<time.*?</time>|{re.escape(text)}(?!\d)|submissions/\d+|{attributes}"
    return re.sub(volatile_pattern, "", pages)


@pytest.mark.parametrize(("release", "is_identical"), [("after-close", True), ("never", True), ("at-once", False)])
def test_while_feedback_is_withheld_a_correct_and_an_incorrect_answer_give_the_same_pages(
    course, release, is_identical
):
    item = make_assignment(course, "poisson/rate-ratio", uses_variants=False, feedback_release=release).items.get()
    enrolments = [make_enrolment(course), make_enrolment(course)]
    for enrolment in enrolments:
        enrolment.allotments.create(variant_group="poisson/steps", variant=1)
        enrolment.allotments.create(variant_group="poisson/rate-ratio", variant=1)
    assert (
        fetch_normalized_pages(enrolments[0], item, "1.803") == fetch_normalized_pages(enrolments[1], item, "0.589")
    ) is is_identical


def test_scores_and_solutions_appear_only_when_the_last_extension_has_ended(course, learner, other_learner):
    now = timezone.now()
    assignment = make_assignment(course, "poisson/baseline", points=4, due_at=now - DAY, feedback_release="after-close")
    item, client = assignment.items.get(), make_client(learner)
    submit_answer(learner, item, "0.652", now=now - 2 * DAY)

    def get_disclosure():
        solution = client.get(get_exercise_url(learner, item, "solution"))
        return "Points: 4 of 4" in get_page_text(client.get("/c/small/")), solution.status_code

    extension = assignment.extensions.create(enrolment=other_learner, due_at=now + DAY)
    assert get_disclosure() == (False, 403)
    extension.delete()
    assert get_disclosure() == (True, 200)


def test_a_closed_assignment_withholds_a_solution_that_an_open_one_needs(course, learner, learner_client):
    closed = make_assignment(course, "poisson/baseline", due_at=timezone.now() - DAY).items.get()
    url = get_exercise_url(learner, closed, "solution")
    assert "0.652" in get_page_text(learner_client.get(url))
    make_assignment(course, "poisson/baseline")
    assert "0.652" not in get_page_text(learner_client.get(url))


@pytest.mark.parametrize("slug", ["poisson/baseline", "poisson/link", "poisson/fit"])
def test_an_exercise_whose_answer_is_that_of_an_open_assignment_cannot_be_practised(course, learner, slug):
    assignment = make_assignment(course, slug)
    with pytest.raises(SubmissionRejectedError, match="open assignment"):
        submit_answer(learner, slug, "0.652")
    assert submit_answer(learner, slug, "0.652", now=assignment.due_at + DAY).pk


def test_practice_does_not_give_the_withheld_verdict_on_a_part_that_never_varies(course, learner):
    number = "number: {model: by_weight, ratio: weight}\n    variants"
    choice = "choice: {options: {log: {text: Log, right: true}, logit: {text: Logit}}}\n    variants"
    load_course(replace_in_file(read_small_course(), "poisson/exercises.yaml", number, choice), course)
    make_assignment(course, "poisson/steps", "poisson/rate-ratio")
    assert submit_answer(learner, "poisson/steps").status == "correct"
    course.assignments.update(feedback_release="after-close")
    with pytest.raises(SubmissionRejectedError, match="open assignment"):
        submit_answer(learner, "poisson/steps")
    assert submit_answer(learner, "poisson/rate-ratio").status == "correct"


def test_earlier_practice_is_hidden_while_the_same_question_is_assigned(course, learner, learner_client):
    submission = submit_answer(learner, "poisson/baseline", "0.652")
    make_assignment(course, "poisson/baseline")
    pages = [f"/c/small/submissions/{submission.pk}/", "/c/small/lessons/poisson/"]
    pages += [get_exercise_url(learner, "poisson/baseline", name) for name in ("exercise", "history", "solution")]
    assert [url for url in pages if b"0.652" in learner_client.get(url).content] == []


def test_other_variants_can_still_be_practised_but_without_their_solution(course, learner, learner_client):
    make_assignment(course, "poisson/rate-ratio", uses_variants=False, shows_hints=False)
    assert post_answer(learner_client, learner, "poisson/rate-ratio", "1.803", variant=0).status_code == 409
    for token in "abc":
        assert post_answer(learner_client, learner, "poisson/rate-ratio", "9.99", token).status_code == 200
    for name in ("solution", "hint"):
        assert learner_client.get(get_exercise_url(learner, "poisson/rate-ratio", name)).status_code == 403


@pytest.mark.parametrize("name", ["exercise", "hint", "solution", "history"])
def test_a_learner_can_access_no_assessed_variant_but_their_own(course, learner, learner_client, name):
    item = make_assignment(course, "poisson/rate-ratio").items.get()
    assigned_variant = get_assigned_question(learner, item).variant
    urls = [
        get_exercise_url(learner, item, name, variant=variant)
        for variant in {0, 1, 1001, 1002, 1003, "x"} - {assigned_variant}
    ]
    urls += [
        get_exercise_url(learner, "poisson/rate-ratio", name, variant=variant) for variant in (assigned_variant, 4)
    ]
    assert {learner_client.get(url).status_code for url in urls} == {404}


def test_drafts_unopened_assignments_and_other_learners_submissions_are_not_found(course, learner, other_learner):
    other_submission = submit_answer(other_learner, "poisson/baseline", "0.652")
    unopened = make_assignment(course, "poisson/link", opens_at=timezone.now() + DAY / 2)
    unpublished = make_assignment(course, "poisson/link", is_published=False)
    other_exercise = load_course(read_small_course(), slug="elsewhere").exercises.first()
    urls = [
        f"/c/small/submissions/{other_submission.pk}/",
        f"/c/small/submissions/{other_submission.pk}/verdict/",
        "/c/small/lessons/draft/",
        get_exercise_url(learner, "draft/deviance"),
        get_exercise_url(learner, unopened.items.get()),
        get_exercise_url(learner, unpublished.items.get()),
        f"/c/small/assignments/{unpublished.pk}/",
        f"/c/small/exercises/{other_exercise.pk}/",
    ]
    client = make_client(learner)
    assert [url for url in urls if client.get(url).status_code != 404] == []
    assert "Submit" not in get_page_text(client.get(f"/c/small/assignments/{unopened.pk}/"))


def test_staff_preview_drafts_closed_assignments_and_every_variant(course, assistant, assistant_client):
    item = make_assignment(course, "poisson/rate-ratio", due_at=timezone.now() - DAY, is_published=False).items.get()
    urls = ["/c/small/lessons/draft/", f"/c/small/assignments/{item.assignment_id}/"]
    urls += [get_exercise_url(assistant, "poisson/rate-ratio", name, variant=1003) for name in ("exercise", "solution")]
    assert {assistant_client.get(url).status_code for url in urls} == {200}
    assert "Incorrect" in get_page_text(post_answer(assistant_client, assistant, item, "9.99"))
