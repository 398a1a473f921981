"""Temporary sites. Each is built once and cached; every benchmark runs on its own copy."""

import hashlib
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from benchmarks.results import Measurement
from tests.support.http_client import HttpClient, Response
from tests.support.servers import Postgres, Redis, wait_until
from tests.support.sites import Site

ROOT = Path(__file__).resolve().parent.parent
PASSWORD = "only-for-this-benchmark"
BUNDLED_LEARNER_COUNT = 501
# An empty value selects the default, so that the caller's environment cannot point a benchmark at a real site.
DEFAULT_ENVIRONMENT = dict.fromkeys(["DATABASE_URL", "CELERY_BROKER_URL", "FITMARK_URL", "FITMARK_WEB_PROCESSES"], "")


class BenchmarkSite(Site):
    def __init__(self, home: Path, **variables: str) -> None:
        super().__init__(home, **DEFAULT_ENVIRONMENT | variables)
        self.grading_site = self

    def call_function(self, name: str, *arguments: object) -> Any:
        """Call a function of `benchmarks.inside` in the site's process, e.g. "bundled.list_lesson_urls"."""
        imports = f"import json; from benchmarks.inside import {name.partition('.')[0]}"
        return json.loads(self.run_python(f"{imports}; print(json.dumps({name}(*{arguments!r})))"))

    def serve_instrumented(self) -> None:
        """Start the instrumented server and wait for the sandbox, so that start-up time is not measured."""
        original_program, self.program = self.program, [sys.executable, "-m", "benchmarks.inside"]
        self.serve()
        self.program = original_program
        if self.grading_site is not self:
            self.grading_site.start("worker")
        wait_until(lambda: self.call_function("bundled.is_sandbox_ready"), timeout_seconds=300)

    def create_signed_in_client(self, username: str) -> HttpClient:
        client = HttpClient(self.port)
        check_status(client.sign_in(username, PASSWORD), 302)
        return client


@dataclass(frozen=True)
class BenchmarkContext:
    temp_directory: Path
    cache_directory: Path
    peers_directory: Path
    is_quick: bool
    has_many_machines: bool

    def get_sizes(self, typical_size: int) -> list[int]:
        """Return 0.1, 1 and 10 times `typical_size`."""
        return [max(2, self.scale_count(size)) for size in (typical_size // 10, typical_size, typical_size * 10)]

    def scale_count(self, count: int) -> int:
        return max(1, count // 10) if self.is_quick else count

    def make_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.temp_directory))

    @contextmanager
    def open_empty_site(self) -> Iterator[BenchmarkSite]:
        with ExitStack() as stack:
            directory, variables = self.make_directory(), {}
            stack.callback(shutil.rmtree, directory)
            if self.has_many_machines:
                variables["DATABASE_URL"] = stack.enter_context(Postgres(is_durable=True)).create_database()
                variables["CELERY_BROKER_URL"] = stack.enter_context(Redis()).url
            site = stack.enter_context(BenchmarkSite(directory / "web", **variables))
            if self.has_many_machines:
                site.grading_site = stack.enter_context(BenchmarkSite(directory / "worker", **variables))
            yield site

    @contextmanager
    def open_site(self, kind: str = "bundled", learner_count: int = BUNDLED_LEARNER_COUNT) -> Iterator[BenchmarkSite]:
        """`kind` names the module of `benchmarks.inside` that builds the site."""
        cached_home = self._get_cached_site(kind, learner_count)
        with self.open_empty_site() as site:
            if self.has_many_machines:
                backup = site.home.with_name("backup")
                BenchmarkSite(cached_home).run("backup", backup)
                site.run("restore", backup)
                # In production, autovacuum would have done this.
                site.run_python("from django.db import connection; connection.cursor().execute('VACUUM ANALYZE')")
            else:
                shutil.copytree(cached_home, site.home)
            yield site

    def _get_cached_site(self, kind: str, learner_count: int) -> Path:
        patterns = ["courses/migrations/*.py", f"benchmarks/inside/{kind}.py"]
        sources = b"".join(path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern)))
        home = self.cache_directory / f"{kind}-{learner_count}-{hashlib.sha256(sources).hexdigest()[:12]}"
        if not home.exists():
            click.echo(f"Building {home.name}", err=True)
            new_site = BenchmarkSite(self.make_directory())
            new_site.run("user", "list")
            new_site.call_function(f"{kind}.build_site", learner_count)
            for outdated in self.cache_directory.glob(f"{kind}-{learner_count}-*"):
                shutil.rmtree(outdated)
            shutil.move(new_site.home, home)
        return home


def check_status(response: Response, status: int = 200) -> Response:
    if response.status != status:
        raise click.ClickException(f"Expected HTTP {status}, got {response.status}: {response.text[-2000:]}")
    return response


def build_measurement(seconds: float, responses: list[Response], peer_seconds: float = 0) -> Measurement:
    """Use the maximum memory and query count among `responses` to requests with the X-Gauge header."""
    memory_mib = max(float(response.headers["X-Memory"]) for response in responses)
    return Measurement(
        seconds, memory_mib, max(int(response.headers["X-Queries"]) for response in responses), peer_seconds
    )
