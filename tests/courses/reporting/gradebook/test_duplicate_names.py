from courses.enrolment.names import get_disambiguated_names
from tests.support.factories import make_assignment, make_enrolment, submit_answer
from tests.support.staff import BASELINE, fetch_export, fetch_text, get_score_url, get_staff_url, parse_main


def test_only_shared_names_get_an_identifier_and_it_is_unique(course, other_learner):
    with_id = make_enrolment(course, student_id="s1")
    with_username = make_enrolment(course, name="ada  lovelace", email="shared@example.org")
    unclaimed = course.enrolments.create(name="Ada Lovelace", email="shared@example.org")
    assert get_disambiguated_names(course.pk) == {
        with_id.pk: "Ada Lovelace (s1)",
        with_username.pk: f"ada  lovelace ({with_username.user.username})",
        unclaimed.pk: f"Ada Lovelace (#{unclaimed.pk})",
    }


def test_staff_pages_and_the_spreadsheet_distinguish_duplicate_names(course, learner, instructor_client):
    make_enrolment(course)
    homework = make_assignment(course, BASELINE)
    homework.extensions.create(enrolment=learner, extra_attempts=1)
    for _attempt in range(3):
        submit_answer(learner, "poisson/link", "logit")
    free_text_submission = submit_answer(learner, "poisson/explain", "More.")
    expected_name = f"Ada Lovelace ({learner.user.username})"
    urls = [
        *(get_staff_url(name) for name in ("gradebook", "overview", "stuck")),
        get_staff_url("audit") + "?cause=all",
        get_staff_url("learner_report", learner.pk),
        get_staff_url("written_answer", free_text_submission.pk),
        get_staff_url("exercise_report", course.exercises.get(slug="poisson/link").pk),
        get_score_url("work", learner, BASELINE),
    ]
    assert [url for url in urls if expected_name not in fetch_text(instructor_client, url)] == []
    assert f"{expected_name} – 1" in fetch_text(instructor_client, get_staff_url("extensions", homework.pk))
    assert fetch_export(instructor_client)[0]["Name"] == expected_name


def test_learner_drop_down_distinguishes_namesakes_without_identifiers(course, instructor_client):
    first, second = (course.enrolments.create(name="Mari Tamm") for _ in range(2))
    page = parse_main(instructor_client.get(get_staff_url("extensions", make_assignment(course, BASELINE).pk)))
    labels = {option.text for option in page.select("[name=enrolment] option")}
    assert {f"Mari Tamm (#{first.pk})", f"Mari Tamm (#{second.pk})"} <= labels
