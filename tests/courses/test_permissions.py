"""Every URL, by GET and POST, as every role. The table is in tests/support/routes.py."""

import json
import re
from datetime import timedelta
from http.cookies import SimpleCookie
from types import SimpleNamespace

import pytest
from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, is_valid_path, reverse
from django.utils import timezone

from courses.accounts.models import User
from courses.assessment.assignments.models import Assignment, Item
from courses.assessment.exams.starting import start_instance
from courses.assessment.loading.loader import apply_plan, load_course
from courses.assessment.manual_grading.overrides import set_override
from courses.assessment.regrading.acceptances import propose_acceptances
from courses.assessment.regrading.models import RegradeRequest, Stage
from courses.authoring.editing.models import Origin, Revision, Step
from courses.content.models import Course
from courses.enrolment.models import Role
from courses.integrations.lti.keys import get_signing_key
from courses.integrations.lti.models import Platform
from courses.integrations.roster.links import create_links
from courses.jobs.models import Job, State
from courses.learning.exercises.code_runs import RUN_JOB
from courses.reporting.copying.report_job import COPYING_JOB
from tests.support.factories import (
    get_assigned_question,
    get_small_plan,
    make_assignment,
    make_enrolment,
    submit_answer,
)
from tests.support.routes import EVERYBODY, LEARNING, OWNER, ROUTES, STAFF, get_route, post_route
from tests.support.small_course import read_small_course, replace_in_file
from tests.support.uploads import submit_file

MARKUP = "<x-typed a='\">"
OWNER_MARKER = "Lovelace"  # in the learner's name, answers, output and override comment
# A GET may record the last lesson, assign a variant, or fill a cache.
TABLES_WRITTEN_BY_GET = {"allotment", "storedfigure", "cacheentry", "django_session"}
WRITE_PATTERN = re.compile(
    r'^(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "?(?:courses_)?(\w+)(?!"? SET "last_lesson_id)\b'
)


def iterate_url_patterns(resolver, prefix="", parameters=()):
    for entry in resolver.url_patterns:
        all_parameters = (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            yield from iterate_url_patterns(entry, f"{entry.namespace}:" if entry.namespace else prefix, all_parameters)
        else:
            yield entry.name, (f"{prefix}{entry.name}", "course" in all_parameters)


def populate_course(course, instructor, marker):
    """Creates one of every object that a URL can reference, and returns their IDs."""
    user_text = f"{marker} {MARKUP}"
    learner = make_enrolment(course, name=user_text, section=MARKUP)
    assignment = make_assignment(course, "poisson/rate-ratio", title=MARKUP, feedback_release="after-close")
    item = assignment.items.get()
    submit_answer(learner, item)
    submit_answer(learner, item, user_text)
    free_text_submission = submit_answer(learner, "poisson/explain", user_text)
    set_override(learner, free_text_submission.exercise, None, 0.5, user_text, instructor.user)
    unclaimed = course.enrolments.create(name=MARKUP, student_id="007")
    job = {"kind": RUN_JOB, "payload_json": "{}", "owner": learner}
    result_json = json.dumps({"output": user_text, "plots": [], "notice": None, "parameters": None})
    platform = Platform.objects.create(name=MARKUP, issuer=course.slug, client_id="1")
    revision = {"author": instructor.user, "origin": Origin.ZIP, "step": Step.INVALID, "name": MARKUP}
    exam = make_assignment(course, "challenger/p-29f", title=MARKUP, time_limit_minutes=60)
    disputed = submit_answer(learner, "poisson/baseline", "7.77")
    [acceptance] = propose_acceptances(disputed)
    acceptance.comment, acceptance.is_active = MARKUP, True
    acceptance.save()
    rows = {
        "exam": exam,
        "exam_answer": start_instance(learner, exam, timezone.now()).items.get(),
        "disputed": disputed,
        "regrade_request": RegradeRequest.objects.create(submission=disputed, message=user_text, reply=MARKUP),
        "acceptance": acceptance,
        "copying_job": Job.objects.create(kind=COPYING_JOB, payload_json=str(assignment.pk), owner=instructor),
        "learner": learner,
        "assignment": assignment,
        "item": item,
        "exercise": item.exercise,
        "code_exercise": course.exercises.get(slug="poisson/fit"),
        "draft_exercise": course.exercises.get(slug="draft/deviance"),
        "unopened": make_assignment(course, "poisson/link", opens_at=timezone.now() + timedelta(hours=1)).items.get(),
        "unopened_exercise": course.exercises.get(slug="poisson/link"),
        "unpublished": make_assignment(course, is_published=False),
        "written": free_text_submission,
        "notebook": submit_file(learner, "poisson/fit", f"{MARKUP}.py", f"# {user_text}"),
        "upload": learner.uploads.get(),
        "unclaimed": unclaimed,
        "run": Job.objects.create(**job, state=State.DONE, result_json=result_json),
        "failed_job": Job.objects.create(**job, state=State.FAILED, failures=3, error=user_text),
        "remarking": course.remarkings.create(stage=Stage.READY, version=1, last_submission=0, total=0),
        "revision": Revision.objects.create(course=course, **revision),
        "new_course": Revision.objects.create(**revision),
        "export_file": Job.objects.create(**job | {"owner": instructor}, state=State.DONE).export_files.create(
            name="a"
        ),
        "platform": platform,
        "lms_link": course.lms_links.create(platform=platform, title=MARKUP),
    }
    image = 'Picture {"base64": "", "media_type": "image/png"}'
    course.lessons.get(slug="poisson").displays.create(name="photo", body=image)
    [(_, token)] = create_links([unclaimed], instructor)
    return {name: row.pk for name, row in rows.items()} | {"token": token, "course": course.slug}


@pytest.fixture
def site(course):
    other = apply_plan(get_small_plan(), "other")
    Course.objects.update(is_public=False)
    instructor, other_instructor = (
        make_enrolment(target_course, Role.INSTRUCTOR, "John Nelder") for target_course in (course, other)
    )
    User.objects.update(can_create_courses=True)
    ids, other_ids = (
        populate_course(course, instructor, OWNER_MARKER),
        populate_course(other, other_instructor, "Elsewhere"),
    )
    learner = course.enrolments.get(pk=ids["learner"])
    users = {
        "stranger": User.objects.create(username="stranger"),
        "learner": learner.user,
        "classmate": make_enrolment(course, name="Blaise Pascal").user,
        "deactivated": make_enrolment(course, Role.INSTRUCTOR, "Karl Pearson", is_active=False).user,
        "assistant": make_enrolment(course, Role.ASSISTANT, "Gertrude Cox").user,
        "instructor": instructor.user,
        "other instructor": other_instructor.user,
        "administrator": User.objects.create(username="administrator", is_superuser=True),
    }
    sessions = {"anonymous": {}}
    for role, user in users.items():
        (client := Client()).force_login(user)
        sessions[role] = {name: cookie.value for name, cookie in client.cookies.items()}
    urls = dict(iterate_url_patterns(get_resolver()))
    return SimpleNamespace(
        course=course, learner=learner, ids=ids, other_ids=other_ids, sessions=sessions, urls=urls, client=Client()
    )


def send_request(site, role, name, route, method, ids=None):
    """Returns the status, the text and the tables written to. The request's changes are rolled back."""
    ids = ids or site.ids
    full_name, has_course = site.urls[name]
    arguments = {key: value.format(**ids) for key, value in route.arguments.items()}
    url = reverse(full_name, kwargs=arguments | ({"course": ids["course"]} if has_course else {}))
    form = {key: value.format(**ids) for key, value in route.form.items()} if method == "post" else None
    if form is not None:
        form |= {key: SimpleUploadedFile(*file) for key, file in route.files.items()}
    written_tables = set()

    def record_writes(execute, sql, *args):
        written_tables.update(WRITE_PATTERN.findall(sql))
        return execute(sql, *args)

    site.client.cookies = SimpleCookie(site.sessions[role])
    with transaction.atomic(), connection.execute_wrapper(record_writes):
        response = getattr(site.client, method)(f"{url}?{route.query.format(**ids)}", form)
        transaction.set_rollback(True)
    sent_to_sign_in = response.get("Location", "").startswith(f"{reverse('account_login')}?next=")
    return SimpleNamespace(
        status=401 if sent_to_sign_in else response.status_code,
        text=response.content.decode(errors="replace"),
        is_page=response.get("Content-Type", "").startswith("text/html"),
        written_tables=written_tables,
    )


def find_violations(site, role, name, route, is_allowed):
    for method in ("get", "post"):
        response = send_request(site, role, name, route, method)
        checks = {
            "is refused": is_allowed
            and (response.status in (401, 403, 404) or (method == route.method and response.status >= 400)),
            "is let in": not is_allowed and response.status not in (401, 403, 404, 405),
            f"writes to {response.written_tables}": response.written_tables - TABLES_WRITTEN_BY_GET
            and (method == "get" or not is_allowed),
            "sees another's work": OWNER_MARKER in response.text and role not in {*STAFF, *OWNER, "administrator"},
            "sees another course": "Elsewhere" in response.text and role not in ("other instructor", "administrator"),
            "sees the join code": site.course.join_code in response.text and role not in STAFF,
            "sees the secret": site.course.secret in response.text,
            "is sent typed text as markup": response.is_page and "<x-typed" in response.text,
        }
        yield from (
            f"{role} {violation}: {method} {name} ({response.status})"
            for violation, is_violated in checks.items()
            if is_violated
        )


def test_every_url_has_a_row():
    assert sorted(name for name, _ in iterate_url_patterns(get_resolver())) == sorted(ROUTES)


def test_no_view_is_given_a_number_too_large_for_the_database():
    for name, (full_name, has_course) in iterate_url_patterns(get_resolver()):
        arguments = dict.fromkeys([*ROUTES[name].arguments, *["course"] * has_course], 2**63)
        match = is_valid_path(reverse(full_name, kwargs=arguments))
        assert not match or 2**63 not in match.kwargs.values(), name


# Between them these reach every view. The others only meet the same checks with another role.
USERS = {"learner", "instructor", "administrator"}


@pytest.mark.parametrize(
    "roles", [USERS, pytest.param(EVERYBODY - USERS, marks=pytest.mark.any_database)], ids=["users", "others"]
)
def test_every_url_admits_only_allowed_roles(site, roles):
    get_signing_key()  # or each request would generate one
    cases = ((role, name, route, role in route.allowed) for name, route in ROUTES.items() for role in sorted(roles))
    assert [violation for case in cases for violation in find_violations(site, *case)] == []


@pytest.mark.any_database
def test_a_public_course_opens_its_lessons_and_nothing_more(site):
    Course.objects.update(is_public=True)
    routes = [(name, route) for name, route in ROUTES.items() if site.urls[name][1]]
    cases = ((role, name, route, route.is_public) for name, route in routes for role in ("anonymous", "deactivated"))
    assert [violation for case in cases for violation in find_violations(site, *case)] == []


@pytest.mark.any_database
def test_drafts_and_other_variants_are_for_staff(site):
    Course.objects.update(is_public=True)
    cases = [
        ("lesson", get_route(STAFF, lesson="draft")),
        ("display_figure", get_route(STAFF, lesson="draft", name="residuals")),
        ("run_sample", post_route(STAFF, lesson="draft")),
        ("assignment", get_route(STAFF, pk="{unpublished}")),
        ("exercise", get_route(STAFF, pk="{draft_exercise}")),
        ("exercise", get_route(STAFF, "item={unopened}", pk="{unopened_exercise}")),
        ("exercise", get_route(set(), "item={item}", pk="{unopened_exercise}")),
        ("submit", post_route(STAFF, {"answer": "1.8"}, "item={item}&variant=1", pk="{exercise}")),
        ("variant_csv", get_route(STAFF, "variant=1001", pk="{exercise}", name="crab")),
        ("solution", get_route(STAFF, "variant=1", pk="{exercise}")),
    ]
    roles = ("anonymous", "learner", "assistant")
    assert [
        violation
        for name, route in cases
        for role in roles
        for violation in find_violations(site, role, name, route, role in route.allowed)
    ] == []


@pytest.mark.any_database
def test_data_that_only_a_draft_uses_are_for_staff(site):
    files = replace_in_file(
        read_small_course(),
        "course.yaml",
        "[poisson, challenger]\ndrafts: [draft]",
        "[poisson]\ndrafts: [draft, challenger]",
    )
    load_course(files, site.course)
    for role, is_staff in [("learner", False), ("assistant", True)]:
        for name in ("dataset", "data_page"):
            assert list(find_violations(site, role, name, get_route(STAFF, name="challenger"), is_staff)) == []
            assert list(find_violations(site, role, name, get_route(STAFF, name="crab"), True)) == []
        assert ("O-rings" in send_request(site, role, "course", ROUTES["course"], "get").text) == is_staff


@pytest.mark.any_database
def test_no_post_is_accepted_without_its_csrf_token(site):
    site.client = Client(enforce_csrf_checks=True)
    routes = [(name, route) for name, route in ROUTES.items() if route.checks_csrf]
    responses = {name: send_request(site, "instructor", name, route, "post") for name, route in routes}
    assert [
        name
        for name, response in responses.items()
        if response.status != 403 or "This form has expired" not in response.text
    ] == []


def test_another_courses_ids_are_not_found(site):
    """Each id in turn is the other course's, in the path, the query or the form."""
    violations = []
    for name, route in ROUTES.items():
        placeholders = re.findall(
            r"\{(\w+)\}", " ".join([*route.arguments.values(), route.query, *route.form.values()])
        )
        for key in placeholders if site.urls[name][1] else ():
            response = send_request(
                site, "other instructor", name, route, route.method, site.other_ids | {key: site.ids[key]}
            )
            is_rejected = response.status == 404 or "valid choice" in response.text
            changed = response.written_tables - TABLES_WRITTEN_BY_GET
            if not is_rejected or changed or OWNER_MARKER in response.text:
                violations.append((name, key, response.status, changed))
    assert violations == []


def test_staff_cannot_run_another_courses_failed_job_again(site, client):
    client.cookies = SimpleCookie(site.sessions["other instructor"])
    client.post(reverse("courses:retry_job", args=[site.ids["failed_job"]]))
    client.post(reverse("courses:retry_jobs"))
    states = [Job.objects.get(pk=ids["failed_job"]).state for ids in (site.ids, site.other_ids)]
    assert states == [State.FAILED, State.QUEUED]


def fetch_learner_pages(site, **ids):
    routes = {name: route for name, route in LEARNING.items() if route.method == "get" and "display" not in name}
    routes |= {name: ROUTES[name] for name in ("home", "my_data")}
    return {
        name: send_request(site, "learner", name, route, "get", site.ids | ids).text for name, route in routes.items()
    }


@pytest.mark.any_database
def test_no_page_contains_the_key_before_it_is_released(site):
    item = Item.objects.get(pk=site.ids["item"])
    site.learner.submissions.filter(item=item).delete()
    keys = [
        get_assigned_question(site.learner, target).parts[0].key.values[0] for target in (item, "poisson/rate-ratio")
    ]
    for name, page in fetch_learner_pages(site).items():
        # A crab's weight can equal a key to three decimals, so the data are searched for four.
        decimals = 4 if "data" in name or "csv" in name else 2
        spellings = [text for key in keys for text in (f"{key:.{decimals}f}", str(key)[: decimals + 3])]
        assert not any(text in page for text in spellings), name


@pytest.mark.any_database
def test_while_feedback_is_withheld_no_page_distinguishes_a_correct_answer_from_a_incorrect_one(site):
    item, now = Item.objects.get(pk=site.ids["item"]), timezone.now()
    correct, incorrect = (
        f"{get_assigned_question(site.learner, item).parts[0].key.values[0] + offset:.7f}" for offset in (0, 5)
    )

    def fetch_pages_after(text):
        caches["local"].clear()
        with transaction.atomic():
            site.learner.submissions.filter(item=item).delete()
            pk = submit_answer(site.learner, item, text, now=now).pk
            pages = fetch_learner_pages(site, written=pk)
            transaction.set_rollback(True)
        assert text in pages["submission"]
        # Tokens, nonces, the time and the submission's id differ from one visit to the next.
        varying = rf'{re.escape(text)}|[\w+/=-]{{22,}}|data-server-time="\d+"|(?<=["/-]){pk}(?=["/])'
        return {name: re.sub(varying, "", page) for name, page in pages.items()}

    assert fetch_pages_after(correct) == fetch_pages_after(incorrect)
    Assignment.objects.update(feedback_release="at-once")
    assert fetch_pages_after(correct)["assignment"] != fetch_pages_after(incorrect)["assignment"]
