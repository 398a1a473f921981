"""An HTTP client for multi-request scenarios: form submissions and redirects through other servers."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

import click
import requests
from bs4 import BeautifulSoup

from benchmarks.results import Measurement
from benchmarks.sites import PASSWORD, BenchmarkSite


@dataclass(frozen=True)
class Page:
    url: str
    text: str
    headers: Mapping[str, str]

    @cached_property
    def soup(self) -> BeautifulSoup:
        return BeautifulSoup(self.text, "html.parser")

    def assert_contains(self, expected_text: str) -> Page:
        """An invalid form also returns HTTP 200, so success is detected by `expected_text`."""
        if expected_text not in self.text:
            page_text = " ".join((self.soup.main or self.soup).get_text().split())
            raise click.ClickException(f'{self.url} does not contain "{expected_text}": {page_text[:2000]}')
        return self

    def get_form(self, name: str) -> tuple[str, dict[str, str]]:
        """Return the action URL and default field values of the form that contains the field `name`."""
        form, fields = self.soup.select_one(f'[name="{name}"]').find_parent("form"), {}
        for field in form.select("input[name], select[name], textarea[name]"):
            if field.name == "select":
                fields[field["name"]] = (field.select_one("[selected]") or field.option)["value"]
            elif field.name == "textarea":
                fields[field["name"]] = field.text.removeprefix("\n")
            elif field.get("type") not in ("checkbox", "radio", "file"):
                fields[field["name"]] = field.get("value", "")
            elif field.has_attr("checked"):
                fields[field["name"]] = field.get("value", "on")
        return urljoin(self.url, form.get("action", "")), fields


class MeasuringClient:
    """Follows redirects and measures each request to the site. Requests to other servers are not measured."""

    def __init__(self, site: BenchmarkSite, username: str = "") -> None:
        self._site_url, self._session = site.url, requests.Session()
        self._session.trust_env = False
        self._is_instrumented = False
        self._measurements: list[Measurement] = []
        if username:
            self.submit(self.open_url("/accounts/login/"), {"login": username, "password": PASSWORD}).assert_contains(
                "Sign out"
            )

    def open_url(self, url: str, form: Mapping[str, Any] | None = None, files: Any = None, **headers: str) -> Page:
        url = urljoin(self._site_url, url)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"X-CSRFToken": self._session.cookies.get("csrftoken", "")}
        headers |= {"X-Gauge": "1"} if self._is_instrumented else {}
        method, started = "GET" if form is None else "POST", time.perf_counter()
        response = self._session.request(
            method, url, data=form, files=files, headers=headers, allow_redirects=False, timeout=90
        )
        if url.startswith(f"{self._site_url}/"):
            memory_mib, query_count = (
                float(response.headers.get("X-Memory", 0)),
                int(response.headers.get("X-Queries", 0)),
            )
            self._measurements.append(Measurement(time.perf_counter() - started, memory_mib, query_count))
        if not response.ok:
            raise click.ClickException(f"{url} returned HTTP {response.status_code}: {response.text[-2000:]}")
        if response.is_redirect:
            return self.open_url(urljoin(url, response.headers["Location"]))
        return Page(url, response.text, response.headers)

    def submit(self, page: Page, values: Mapping[str, Any], **files: tuple[str, bytes]) -> Page:
        """Submit the form that contains the first field of `values` or `files`."""
        url, fields = page.get_form(next(iter({**values, **files})))
        return self.open_url(url, fields | dict(values), files or None)

    def submit_unchanged(self, page: Page, name: str) -> Page:
        """Submit the form that contains the field `name`, with its default values."""
        return self.open_url(*page.get_form(name))

    def clear_cookies(self) -> None:
        self._session.cookies.clear()

    def measure_scenario(self, scenario: Callable[[int], object], round_count: int) -> Measurement:
        """Return the median total request time. One extra, instrumented round gives the query count and peak memory."""
        times = []
        for number in range(round_count + 1):
            self._measurements, self._is_instrumented = [], number == round_count
            scenario(number)
            times.append(sum(measurement.seconds for measurement in self._measurements))
        self._is_instrumented = False
        memory_mib, query_count = (
            max(c.memory_mib or 0 for c in self._measurements),
            sum(c.queries or 0 for c in self._measurements),
        )
        return Measurement(statistics.median(times[:-1]), memory_mib, query_count)
