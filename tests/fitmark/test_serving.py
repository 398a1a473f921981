import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import requests
from django.urls import reverse

from courses.operations import rate_limits
from fitmark.serving.application import CONNECTION_SLOT_COUNT, POLL_PATH
from fitmark.serving.request_body import MAX_BODY_BYTES, MAX_IN_MEMORY_BYTES
from tests.support.http_client import HttpClient
from tests.support.servers import wait_until
from tests.support.sites import WITHOUT_R, Site, is_alive

PUBLIC_HOST = "stats.example.edu"


class ProxiedClient(HttpClient):
    """All requests come from one IP address, through a TLS-terminating proxy."""

    def request(self, path, form=None, **headers):
        proxy = {"Host": PUBLIC_HOST, "X_Forwarded_Proto": "https", "X_Forwarded_For": "192.0.2.7"}
        return super().request(path, form, Origin=f"https://{PUBLIC_HOST}", **proxy | headers)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("serving") / "site", FITMARK_URL=f"https://{PUBLIC_HOST}", **WITHOUT_R) as site:
        site.password = site.run("user", "add", "ada").split()[-1]
        server = site.serve()
        yield site
        descendants = server.children(recursive=True)
        server.terminate()
        assert server.wait(30) == 0
        wait_until(lambda: not any(map(is_alive, descendants)))


def test_pages_are_compressed_under_a_strict_policy_with_secure_cookies(site):
    client = ProxiedClient(site.port)
    headers = client.request("/accounts/login/").headers
    assert (headers["Content-Encoding"], headers["X-Frame-Options"]) == ("gzip", "DENY")
    assert "max-age=31536000" in headers["Strict-Transport-Security"]
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert client.sign_in("ada", site.password).status == 302
    assert all(client.cookies[name]["secure"] for name in ["sessionid", "csrftoken"])


def test_static_files_are_compressed_and_cached_indefinitely(site):
    client = ProxiedClient(site.port)
    [stylesheet, *_] = re.findall(r'href="(/static/[^"]+\.css)"', client.request("/accounts/login/").text)
    headers = client.request(stylesheet).headers
    assert (headers["Content-Encoding"], "immutable" in headers["Cache-Control"]) == ("gzip", True)


def test_plain_http_goes_to_the_public_url_and_another_host_is_rejected(site):
    assert HttpClient(site.port).request("/status/").headers["Location"] == f"https://{PUBLIC_HOST}/status/"
    assert ProxiedClient(site.port).request("/", Host="other.example").status == 400
    assert "URLconf" not in ProxiedClient(site.port).request("/no-such-page/").text


def test_a_class_behind_one_ip_address_signs_up_together(site):
    def sign_up(number):
        client = ProxiedClient(site.port)
        client.request("/accounts/signup/")
        form = {
            "username": f"crowd{number}",
            "name": "A Learner",
            "password1": site.password,
            "password2": site.password,
        }
        return client.request("/accounts/signup/", form).status

    with ThreadPoolExecutor(40) as executor:
        assert set(executor.map(sign_up, range(40))) == {302}


def build_sign_up_request(form, framing="Content-Length: {length}\n\n{form}"):
    token = "t" * 32
    head = (
        f"POST /accounts/signup/ HTTP/1.1\nHost: {PUBLIC_HOST}\nOrigin: "
        f"https://{PUBLIC_HOST}\nX-Forwarded-Proto: https\n"
    )
    head += f"Cookie: csrftoken={token}\nX-CSRFToken: {token}\nContent-Type: application/x-www-form-urlencoded\n"
    return (head + framing.format(length=len(form), form=form)).replace("\n", "\r\n").encode()


def get_status_line(site, request):
    with socket.create_connection(("127.0.0.1", site.port)) as connection:
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        return connection.recv(12)


@pytest.mark.parametrize(
    ("padding", "options"),
    [
        pytest.param(0, {}, id="small"),
        pytest.param(2 * MAX_IN_MEMORY_BYTES, {}, id="large"),
        pytest.param(1, {"framing": "Transfer-Encoding: chunked\n\n{length:x}\n{form}\n0\n\n"}, id="in chunks"),
    ],
)
def test_a_form_that_is_truncated_does_nothing(site, padding, options):
    client = ProxiedClient(site.port)
    form = f"pad={'x' * padding}&password1={site.password}&password2={site.password}"
    request = build_sign_up_request(f"{form}&name=Cut&username=cut{padding}-off", **options)
    assert get_status_line(site, request.rpartition(b"-off")[0]) in (b"", b"HTTP/1.1 400")
    assert get_status_line(site, request) == b"HTTP/1.1 302"
    assert [client.sign_in(f"cut{padding}{suffix}", site.password).status for suffix in ("", "-off")] == [200, 302]


def test_stalled_uploads_block_no_request(site):
    with ExitStack() as stack:
        for _ in range(2 * CONNECTION_SLOT_COUNT):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", site.port)))
            connection.sendall(build_sign_up_request("pad=" + "x" * MAX_IN_MEMORY_BYTES)[:1000])
        assert all(requests.get(f"{site.url}/health", timeout=10).ok for _ in range(5))


def test_a_body_larger_than_any_upload_is_rejected(site):
    request = build_sign_up_request("pad=x", f"Content-Length: {MAX_BODY_BYTES + 1}\n\n{{form}}")
    assert get_status_line(site, request) == b"HTTP/1.1 413"


def sign_in(client, username, password, ip_address="192.0.2.7"):
    form = {"login": username, "password": password}
    status = client.post("/accounts/login/", form, REMOTE_ADDR=ip_address).status_code
    client.cookies.clear()
    return status


@pytest.fixture
def accounts(django_user_model):
    for username in ["ada", "bob"]:
        django_user_model.objects.create_user(username, password="right")


def test_one_username_cannot_be_brute_forced(client, accounts):
    for number in range(10):
        sign_in(client, "ada", "wrong", ip_address=f"192.0.2.{number}")
    assert (sign_in(client, "ada", "right"), sign_in(client, "bob", "right")) == (200, 302)


def test_only_wrong_passwords_count_against_an_ip_address(client, accounts, monkeypatch):
    assert min(rate_limits.MAX_COUNT_BY_ACTION.values()) >= 3 * 300
    monkeypatch.setitem(rate_limits.MAX_COUNT_BY_ACTION, "wrong password", 3)
    assert {sign_in(client, "ada", "right") for _ in range(5)} == {302}
    assert [sign_in(client, f"guess{number}", "wrong") for number in range(4)] == [200, 200, 200, 429]
    assert sign_in(client, "ada", "right", ip_address="192.0.2.8") == 302


@pytest.mark.parametrize(("page", "is_poll"), [("verdict", True), ("run_result", True), ("submission", False)])
def test_the_server_knows_which_requests_are_polls(page, is_poll):
    assert bool(POLL_PATH.fullmatch(reverse(f"courses:{page}", args=["glm", 12]))) is is_poll
