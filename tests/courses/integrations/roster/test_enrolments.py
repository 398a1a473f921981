from datetime import timedelta

import pytest
from django.utils import timezone

from courses.enrolment.models import Role
from tests.support.factories import make_assignment, make_enrolment, submit_answer
from tests.support.staff import BASELINE, fetch_export, get_score, get_staff_url, get_text, parse_main


@pytest.mark.parametrize("change", [{"role": Role.ASSISTANT, "is_active": "on"}, {"role": Role.INSTRUCTOR}])
def test_a_course_keeps_an_instructor_who_can_sign_in(course, instructor, instructor_client, change):
    url, form = get_staff_url("person", instructor.pk), {"name": "John", **change}
    course.enrolments.create(name="Not yet signed in", role=Role.INSTRUCTOR)
    assert "needs an instructor" in get_text(parse_main(instructor_client.post(url, form)))
    assert instructor_client.get(url).status_code == 200
    make_enrolment(course, Role.INSTRUCTOR)
    assert instructor_client.post(url, form).url == "/"
    assert instructor_client.get(url).status_code in (403, 404)


def test_two_enrolments_cannot_share_an_id(course, instructor_client):
    for name in ("Ada", "Eve"):
        form = {"name": name, "student_id": "007", "role": Role.LEARNER, "is_active": "on"}
        response = instructor_client.post(get_staff_url("new_person"), form)
    assert "Ada has this already" in get_text(parse_main(response))
    assert course.enrolments.get(student_id="007").name == "Ada"


def test_matching_gives_a_learners_work_the_rows_id_and_extension(course, learner, instructor_client):
    now = timezone.now()
    homework = make_assignment(course, BASELINE, due_at=now - timedelta(hours=1), late_days=2, points=10)
    row = course.enrolments.create(name="Ada King", student_id="007", section="B")
    homework.extensions.create(enrolment=row, due_at=now + timedelta(days=1))
    submit_answer(learner, item := homework.items.get())
    assert get_score(learner, BASELINE, item) == 0.9
    instructor_client.post(get_staff_url("roster_match"), {"row": row.pk, "joined": learner.pk})
    [line] = fetch_export(instructor_client)
    assert (line["Name"], line["Student ID"], line["Section"]) == ("Ada King", "007", "B")
    assert get_score(learner, BASELINE, item) == 1


def test_a_row_that_has_submissions_is_not_merged(course, learner, other_learner, instructor_client):
    submit_answer(other_learner, BASELINE)
    other_learner.user.delete()
    response = instructor_client.post(get_staff_url("roster_match"), {"row": other_learner.pk, "joined": learner.pk})
    assert "stay apart" in get_text(parse_main(response)) and other_learner.submissions.count() == 1


def test_stale_enrolment_form_does_not_reactivate_an_assistant(course, instructor_client):
    assistant = make_enrolment(course, Role.ASSISTANT, "Gertrude")
    url = get_staff_url("person", assistant.pk)
    rendered_fingerprint = parse_main(instructor_client.get(url)).select_one("[name=seen]")["value"]
    form = {"name": "Gertrude", "role": Role.ASSISTANT, "seen": rendered_fingerprint}
    assert instructor_client.post(url, form).status_code == 302
    page = parse_main(instructor_client.post(url, form | {"name": "Gertrude Cox", "is_active": "on"}))
    assistant.refresh_from_db()
    assert (assistant.name, assistant.is_active) == ("Gertrude", False)
    assert "Somebody else has changed this" in get_text(page)
    assert page.select_one("[name=name]")["value"] == "Gertrude Cox"


def test_delete_enrolment_requires_an_enrolment_without_work(
    course, learner, other_learner, instructor, instructor_client
):
    submit_answer(learner, BASELINE)
    for enrolment, is_deletable in [(learner, False), (instructor, False), (other_learner, True)]:
        page = parse_main(instructor_client.get(get_staff_url("person", enrolment.pk)))
        assert ("Delete from the roster" in get_text(page)) == is_deletable
        instructor_client.post(get_staff_url("delete_person", enrolment.pk))
        assert course.enrolments.filter(pk=enrolment.pk).exists() != is_deletable
    other_learner.user.refresh_from_db()
    assert not other_learner.user.enrolments.exists()
