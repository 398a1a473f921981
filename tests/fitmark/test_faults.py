"""Fault injection: kills processes and stops servers during grading, on single-host and distributed sites."""

import json
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import psutil
import psycopg
import pytest

from tests.support.http_client import HttpClient
from tests.support.servers import Postgres, Redis, wait_until
from tests.support.sites import WITHOUT_R, Site, is_alive

pytestmark = pytest.mark.needs("sandbox")

SEED_SCRIPT = """
import json
from courses.assessment.loading.loader import load_course
from tests.support.factories import make_assignment, make_enrolment
from tests.support.small_course import read_small_course
from courses.operations.passwords import reset_password

course = load_course(read_small_course())
item = make_assignment(course, "poisson/fit", max_attempts=1).items.get()
users = [make_enrolment(course).user for _ in range(10)]
sign_ins = [[user.username, reset_password(user)] for user in users]
print(json.dumps([f"/c/small/exercises/{item.exercise_id}/?item={item.pk}", sign_ins]))
"""
FIT = """
import numpy as np, statsmodels.formula.api as smf
model = smf.poisson("sat ~ weight", crab).fit(disp=0)
rate_ratio = np.exp(model.params["weight"])
"""
# A large allocation lets a test detect from outside that the code has started.
BALLAST_BYTES = 120_000_000
SLOW_FIT = f"import time; ballast = b'x' * {BALLAST_BYTES}; time.sleep(1)" + FIT


def has_ballast(process):
    with suppress(psutil.NoSuchProcess):
        own, inherited = (member.memory_info() for member in (process, process.parent()))
        is_forked = process.parent().cmdline() == process.cmdline()
        return is_forked and (own.rss - own.shared) - (inherited.rss - inherited.shared) > 0.9 * BALLAST_BYTES


class Installation:
    """A site with one attempt per learner, so that an attempt lost to a system failure would change the score."""

    def __init__(self, directory, stack, many_machines):
        variables = WITHOUT_R | {"FITMARK_LEASE_SECONDS": "2"}
        self.database = self.broker = self.worker_site = None
        if many_machines:
            self.database, self.broker = stack.enter_context(Postgres()), stack.enter_context(Redis())
            variables |= {"DATABASE_URL": self.database.create_database(), "CELERY_BROKER_URL": self.broker.url}
        self.site = stack.enter_context(Site(directory / "web", **variables))
        self.exercise_url, self.credentials = json.loads(self.site.run_python(SEED_SCRIPT))
        self.server = self.site.serve()
        if many_machines:
            self.worker_site = stack.enter_context(Site(directory / "worker", **variables))
            self.worker_site.start("worker")

    def run_query(self, query):
        if self.database:
            connection = psycopg.connect(self.site.variables["DATABASE_URL"])
        else:
            connection = sqlite3.connect(self.site.home / "fitmark.sqlite3", timeout=30)
        with closing(connection):
            return connection.execute(query).fetchall()

    def get_grader(self):
        return (self.worker_site or self.site).get_child_process("grader")

    def sign_in_learner(self):
        client = HttpClient(self.site.port)
        client.username, password = self.credentials.pop()
        assert client.sign_in(client.username, password).status == 302
        return client

    def submit(self, learner, code=FIT, token=None):
        response = learner.submit_python(self.exercise_url, code, token or uuid.uuid4().hex)
        assert response.status == 200
        learner.close()
        return response

    def start_slow_job(self):
        learner = self.sign_in_learner()
        self.submit(learner, SLOW_FIT)
        wait_until(lambda: any(map(has_ballast, self.get_grader().children(recursive=True))))
        return learner

    def wait_for_single_grade(self, learner):
        """Waits up to 60 s for exactly one submission, verdict and attempt, with full score. Returns the run count."""
        query = f"""
            SELECT submission.status, score.attempts, score.fraction, job.run_number
            FROM courses_user account
            JOIN courses_enrolment enrolment ON enrolment.user_id = account.id
            JOIN courses_submission submission ON submission.enrolment_id = enrolment.id
            JOIN courses_storedverdict verdict ON verdict.submission_id = submission.id
            JOIN courses_score score ON score.enrolment_id = enrolment.id
            JOIN courses_job job ON job.submission_id = submission.id AND job.state = 'done'
            WHERE account.username = '{learner.username}'
        """
        [(*result, run_count)] = wait_until(lambda: self.run_query(query), timeout_seconds=60)
        assert result == ["correct", 1, 1]
        return run_count


# pytest groups tests by a parameter's position, so the one that has tests of its own comes first.
@pytest.fixture(scope="module", params=["many machines", "one machine"])
def installation(request, tmp_path_factory):
    with ExitStack() as stack:
        yield Installation(tmp_path_factory.mktemp("faults"), stack, many_machines=request.param == "many machines")


def test_a_request_sent_twice_is_one_submission(installation):
    learner, second_client = installation.sign_in_learner(), HttpClient(installation.site.port)
    second_client.cookies = learner.cookies
    with ThreadPoolExecutor(2) as senders:
        first, _ = senders.map(lambda sender: installation.submit(sender, token="the same"), [learner, second_client])
    assert "Correct" in learner.wait_for_verdict(first).text
    assert "Correct" in installation.submit(learner, token="the same").text
    assert installation.wait_for_single_grade(learner) == 1
    if installation.broker:
        assert installation.broker.count_commands("lpush") > 0


def test_killing_the_sandboxs_servers_costs_no_attempt(installation):
    learner = installation.start_slow_job()
    for server in installation.get_grader().children():
        server.kill()
    assert installation.wait_for_single_grade(learner) > 1


def test_a_killed_grader_is_replaced_and_leaves_no_orphan(installation):
    learner = installation.start_slow_job()
    grader = installation.get_grader()
    descendants = grader.children(recursive=True)
    grader.kill()
    assert installation.wait_for_single_grade(learner) > 1
    assert descendants
    assert not any(map(is_alive, descendants))


def test_a_killed_web_server_is_replaced_and_no_request_is_rejected_meanwhile(installation):
    learner = installation.start_slow_job()
    web_server = installation.site.get_child_process("web server")
    workers = web_server.children()
    web_server.kill()
    wait_until(lambda: not any(map(is_alive, workers)))
    assert installation.site.is_healthy()
    assert installation.wait_for_single_grade(learner) == 1


def test_killing_the_whole_server_leaves_no_orphan_and_loses_nothing(installation):
    learner = installation.start_slow_job()
    descendants = installation.server.children(recursive=True)
    installation.server.kill()
    wait_until(lambda: not any(map(is_alive, descendants)))
    installation.server = installation.site.serve()
    installation.wait_for_single_grade(learner)


many_machines = pytest.mark.parametrize("installation", ["many machines"], indirect=True)


@many_machines
def test_submissions_are_accepted_and_graded_while_the_broker_is_down_and_it_is_used_again_afterwards(installation):
    before = installation.start_slow_job()
    installation.broker.stop()
    during = installation.sign_in_learner()
    installation.submit(during)
    assert [installation.wait_for_single_grade(learner) for learner in (before, during)] == [1, 1]

    installation.broker.start()
    wait_until(lambda: installation.broker.count_commands("brpop"))
    after = installation.sign_in_learner()
    installation.submit(after)
    assert installation.wait_for_single_grade(after) == 1
    wait_until(lambda: installation.broker.count_commands("lpush"))


@many_machines
def test_a_verdict_reached_while_the_database_is_down_is_recorded_once_it_is_back(installation):
    learner = installation.start_slow_job()
    failures = installation.worker_site.read_log().count("failed on run")
    installation.database.stop()
    assert not installation.site.is_healthy()
    wait_until(lambda: installation.worker_site.read_log().count("failed on run") > failures)
    installation.database.start()
    assert installation.wait_for_single_grade(learner) > 1

    after = installation.sign_in_learner()
    assert "Correct" in after.wait_for_verdict(installation.submit(after)).text


def test_a_running_site_cannot_be_restored_over(installation, tmp_path):
    installation.site.run("backup", tmp_path / "live.zip")
    assert (
        "The site is running" in installation.site.run_unchecked("restore", tmp_path / "live.zip", "--overwrite").stderr
    )
