"""LTI and OpenID Connect, against the tests' mock LMS and provider, in the class of 20 / 200 / 2,000 learners.

Roster sync and score delivery are timed once, in the grader, and the memory is the grader's.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from unittest import mock
from urllib.parse import urlencode

import oidc_provider_mock
from werkzeug import Request

from benchmarks.dashboards import COURSE_URL, TYPICAL_LEARNER_COUNT
from benchmarks.resources import track_peak_memory
from benchmarks.results import FIXED_QUERIES, Measurement, NamedMeasurement, Row, build_rows_by_size
from benchmarks.sites import BenchmarkContext, BenchmarkSite
from benchmarks.web_client import MeasuringClient, Page
from tests.support.lms import INSTRUCTOR, FakeLms
from tests.support.servers import wait_until

MEMBERS_PER_PAGE = 50
ROUND_COUNT = 9


class SyncCountingLms(FakeLms):
    sync_count = 0

    def _build_gradebook(self, request: Request) -> Any:
        # The last request of a sync lists the line items.
        self.sync_count += request.method == "GET"
        return super()._build_gradebook(request)


@dataclass(frozen=True)
class LinkedCourse:
    site: BenchmarkSite
    lms: SyncCountingLms
    instructor: MeasuringClient

    def launch_tool(self, client: MeasuringClient, user_id: str, link: str = "course") -> Page:
        launch_page = client.open_url(f"/lti/login/?{urlencode(self.lms.build_login_fields(user_id, link))}")
        return client.submit_unchanged(launch_page, "id_token")

    def link_course(self) -> None:
        url, instructor = self.lms.url, self.instructor
        platform = {"issuer": url, "name": "LMS", "client_id": "fitmark", "deployment_ids": "1"}
        endpoints = {"auth_url": f"{url}/auth", "token_url": f"{url}/token", "key_set_url": f"{url}/keys"}
        instructor.submit(instructor.open_url("/lti/platforms/new/"), platform | endpoints)
        self.lms.get_registration().set_tool_key_set(json.loads(instructor.open_url("/lti/keys/").text))
        self.lms.enrol("instructor", "Instructor", INSTRUCTOR)
        page = self.launch_tool(instructor, "instructor")
        instructor.submit(page, {"course": page.soup.select_one("[name=course]")["value"]}).assert_contains(
            "is connected"
        )
        wait_until(lambda: self.lms.sync_count)

    def measure_job(self, job_kind: str, trigger: Callable[[], object], is_done: Callable[[], bool]) -> Measurement:
        since = time.time()
        with track_peak_memory(self.site.grading_site.get_child_process("grader")) as peak:
            trigger()
            wait_until(is_done, timeout_seconds=300)
        return Measurement(self.site.call_function("links.get_job_seconds", job_kind, since), peak.mib)

    def measure_roster_sync(self, matched_count: int, new_count: int) -> Measurement:
        initial_sync_count, url = self.lms.sync_count, f"{COURSE_URL}teach/lms/1/"
        measurement = self.measure_job(
            "sync_lti_roster",
            lambda: self.instructor.open_url(url, {}),
            lambda: self.lms.sync_count > initial_sync_count,
        )
        if (member_counts := self.site.call_function("links.count_members")) != [matched_count, new_count]:
            raise SystemExit(
                f"Matched and new member counts are {member_counts}; expected {[matched_count, new_count]}."
            )
        return measurement

    def measure_score_delivery(self, assignment: int, learner_count: int) -> Measurement:
        page = self.instructor.submit(self.launch_tool(self.instructor, "instructor", "choose"), {"target": assignment})
        self.instructor.submit_unchanged(page, "JWT")
        scores = self.lms.scores
        measurement = self.measure_job(
            "send_lti_scores",
            lambda: self.launch_tool(self.instructor, "instructor", "0"),
            lambda: len(scores) >= learner_count,
        )
        if {score["userId"] for score in scores if "scoreGiven" in score} != {
            f"known{n}" for n in range(learner_count)
        }:
            raise SystemExit("The LMS did not receive every learner's score.")
        return measurement

    def create_warm_client(self, assignment: int) -> MeasuringClient:
        """Fill the question cache of one web process; the client's connection stays with that process."""
        client = MeasuringClient(self.site, "instructor")
        for url in self.site.call_function("links.list_question_urls", assignment):
            client.open_url(url)
        return client

    def measure_launches(self, learner: MeasuringClient, round_count: int) -> Measurement:
        def run_scenario(number: int) -> None:
            learner.clear_cookies()
            if number == round_count:
                # A launch enqueues a score delivery job if none is pending, which costs two more queries.
                self.site.call_function("links.wait_for_score_jobs")
            self.launch_tool(learner, f"new{number}", "0").assert_contains("Homework 1").assert_contains(
                f"Newcomer {number}"
            )

        return learner.measure_scenario(run_scenario, round_count)


def measure_lti(course: LinkedCourse, learner_count: int) -> Iterator[NamedMeasurement]:
    course.link_course()
    for n in range(learner_count):
        course.lms.enrol(f"known{n}", f"Learner {n:04}", email=f"k{n}@example.edu", lis_person_sourcedid=f"{n:07}")
    yield "roster sync, matching the class by student ID", course.measure_roster_sync(learner_count, 0), []
    yield "roster sync, with no change", course.measure_roster_sync(learner_count, 0), []
    for n in range(learner_count):
        course.lms.enrol(f"new{n}", f"Newcomer {n}", email=f"n{n}@example.edu", lis_person_sourcedid=f"9{n:06}")
    yield "roster sync, with as many newcomers", course.measure_roster_sync(learner_count, learner_count), []
    assignment = course.site.call_function("classes.get_sample_ids")["assignment"]
    yield "an assignment's marks, sent to the LMS", course.measure_score_delivery(assignment, learner_count), []
    client, round_count = course.create_warm_client(assignment), min(ROUND_COUNT, learner_count - 1)
    yield "a learner's first launch, to the assignment", course.measure_launches(client, round_count), [FIXED_QUERIES]
    yield "a later launch", course.measure_launches(client, round_count), [FIXED_QUERIES]


def measure_oidc_sign_ins(site: BenchmarkSite) -> Measurement:
    client = MeasuringClient(site)

    def run_scenario(number: int) -> None:
        client.clear_cookies()
        client.open_url("/accounts/login/")
        url = client.open_url("/accounts/oidc/login/", {}).soup.main.a["href"]
        client.open_url(url, {"sub": f"person{number}"}).assert_contains(f"Person {number}")

    return client.measure_scenario(run_scenario, ROUND_COUNT)


def measure_class(context: BenchmarkContext, learner_count: int, issuer: str) -> Iterator[NamedMeasurement]:
    with context.open_site("classes", learner_count) as site:
        provider = {"ISSUER": issuer, "CLIENT_ID": "fitmark", "CLIENT_SECRET": "secret"}
        site.variables |= {f"FITMARK_OIDC_{name}": value for name, value in provider.items()}
        site.serve_instrumented()
        lms = SyncCountingLms()
        try:
            yield from measure_lti(LinkedCourse(site, lms, MeasuringClient(site, "instructor")), learner_count)
        finally:
            lms.stop()
        yield "a first sign-in by OpenID Connect, to the front page", measure_oidc_sign_ins(site), [FIXED_QUERIES]
        yield "a later sign-in", measure_oidc_sign_ins(site), [FIXED_QUERIES]


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    users = [oidc_provider_mock.User(sub=f"person{n}", claims={"name": f"Person {n}"}) for n in range(ROUND_COUNT + 1)]
    with (
        mock.patch("tests.support.lms.PAGE_SIZE", MEMBERS_PER_PAGE),
        mock.patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"),
        oidc_provider_mock.run_server_in_thread(user_claims=users) as provider,
    ):
        issuer = f"http://127.0.0.1:{provider.server_port}"
        yield from build_rows_by_size(
            measure_class(context, learner_count, issuer) for learner_count in context.get_sizes(TYPICAL_LEARNER_COUNT)
        )
