"""A child process that answers each line of JSON with a line of JSON."""

import json
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

type SendRequest = Callable[[Mapping[str, Any]], dict[str, Any]]


@contextmanager
def start_json_process(
    command: Sequence[str | Path], environment: Mapping[str, str] | None = None
) -> Iterator[SendRequest]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, encoding="utf-8", **pipes) as process:

        def send_request(request: Mapping[str, Any]) -> dict[str, Any]:
            print(json.dumps(request), file=process.stdin, flush=True)
            if not (line := process.stdout.readline()):
                raise RuntimeError(f"{command} exited with status {process.wait()}.")
            return json.loads(line)

        yield send_request
