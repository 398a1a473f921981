"""A minimal HTTP client that simulates a learner. Hundreds can share a core with the site."""

import gzip
import html
import http.client
import re
from dataclasses import dataclass
from http.cookies import SimpleCookie
from urllib.parse import urlencode


@dataclass(frozen=True)
class Response:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def poll_url(self):
        """The URL to poll while the verdict is pending, otherwise None."""
        match = re.search(r'data-poll="([^"]+)"', self.text)
        return match and html.unescape(match[1])


class HttpClient:
    def __init__(self, port):
        self.cookies = SimpleCookie()
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=90)

    def close(self):
        self._connection.close()

    def request(self, path, form=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()} | {
            "Accept-Encoding": "gzip",
            "Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items()),
        }
        if form is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            headers["X-CSRFToken"] = self.cookies["csrftoken"].value
        try:
            self._connection.request("GET" if form is None else "POST", path, form and urlencode(form), headers)
            response = self._connection.getresponse()
            body = response.read()
        except OSError, http.client.HTTPException:
            self.close()
            raise
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        if response.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        return Response(response.status, response.headers, body.decode(errors="replace"))

    def sign_in(self, username, password):
        self.request("/accounts/login/")
        return self.request("/accounts/login/", {"login": username, "password": password})

    def submit_python(self, exercise_url, code, token):
        form = {"answer.python": code, "answer.language": "python", "token": token}
        return self.request(exercise_url.replace("/?", "/submit/?"), form, HX_Request="true")

    def wait_for_verdict(self, response):
        while response.poll_url:
            response = self.request(response.poll_url, HX_Request="true")
        return response
