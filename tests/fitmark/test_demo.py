import re
import sys

from tests.support.http_client import HttpClient
from tests.support.servers import wait_until
from tests.support.sites import WITHOUT_R, Site

# The browser tests start the demo with the bundled courses, which are slow to load.
SMALL_COURSE_SCRIPT = (
    "import fixtures, pathlib; fixtures.BUNDLED_COURSE = pathlib.Path('tests/support/small');"
    "fixtures.STARTER_COURSES['intro'] = fixtures.BUNDLED_COURSE; from fitmark.cli import main; main()"
)


def test_the_demo_is_isolated_from_the_real_site_and_keeps_submissions_under_new_passwords(tmp_path):
    real_site = {"DATABASE_URL": "not for the demo", "FITMARK_URL": "https://stats.example.edu"}
    site = Site(tmp_path / "site", **real_site, **WITHOUT_R)
    site.program = [sys.executable, "-c", SMALL_COURSE_SCRIPT]

    def sign_in_learner():
        site.serve("demo", "--class-size", 1)
        client, password = HttpClient(site.port), re.findall(r"learner  (\S+)", site.read_log())[-1]
        assert client.sign_in("learner", password).status == 302
        return client, password

    with site:
        client, first_password = sign_in_learner()
        [exercise, *_] = re.findall(r"/c/glm/exercises/\d+/", client.request("/c/glm/lessons/challenger/").text)
        assert client.request(f"{exercise}submit/", {"answer": "0.12345"}).status == 302
        wait_until(lambda: "/c/intro/" in client.request("/").text, timeout_seconds=120)
        assert re.search(r"/c/intro/exercises/\d+/submit/", client.request("/c/intro/lessons/challenger/").text)
    with site:
        client, second_password = sign_in_learner()
        assert "0.12345" in client.request("/account/data/").text
    assert first_password != second_password
    assert [path.name for path in site.home.iterdir()] == ["demo"]
