"""A child's lifecycle: enter confinement, warm up, run one job, exit. Its pipes are described in ../child.py."""

import fcntl
import json
import os
import resource
import select
import signal
import tempfile
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from .runtime import Json, Runtime, is_script, warm_up
lazy from .confinement import Confinement

JOB_FD, OUTPUT_FD, RESPONSE_FD = 3, 4, 5
MAX_DESCRIPTORS = 64


def run_child(
    runtime: Runtime,
    confinement: Confinement,
    server_pid: int,
    temp_directory: str,
    pipes: Sequence[int],
    warm_ups: Sequence[str],
) -> NoReturn:
    try:
        _remap_descriptors(pipes)
        statm_descriptor = os.open("/proc/self/statm", os.O_RDONLY)
        os.chdir(temp_directory)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = temp_directory
        confinement.enter(temp_directory, server_pid)
        for name in warm_ups:
            if not select.select([JOB_FD], [], [], 0)[0]:
                warm_up(runtime, runtime.warm_up_scripts[name])
        job_pipe = os.fdopen(JOB_FD, "rb")
        job = json.loads(job_pipe.readline())
        if not is_script(job):
            job_pipe.close()
        _prepare_job(runtime, job)
        _set_limits(job["limits"], mapped_bytes=int(os.read(statm_descriptor, 200).split()[0]) * resource.getpagesize())
        os.close(statm_descriptor)
    except BaseException:
        os.write(OUTPUT_FD, traceback.format_exc().encode(errors="replace"))
    else:
        os.dup2(OUTPUT_FD, 1)
        if not is_script(job):  # A warning quotes the source, and a script's output may be shown to learners.
            os.dup2(OUTPUT_FD, 2)
        os.close(OUTPUT_FD)
        _run_job(runtime, job)
        while is_script(job) and (line := job_pipe.readline()):
            _prepare_job(runtime, job := json.loads(line))
            _run_job(runtime, job)
        os._exit(0)
    finally:
        # A child must never return into the server's loop.
        os._exit(1)


def _remap_descriptors(pipes: Sequence[int]) -> None:
    """Move `pipes` to their fixed descriptor numbers, and close everything else except /dev/null."""
    copies = [fcntl.fcntl(pipe, fcntl.F_DUPFD, RESPONSE_FD + 1) for pipe in pipes]
    for copy, number in zip(copies, (JOB_FD, OUTPUT_FD, RESPONSE_FD), strict=True):
        os.dup2(copy, number)
    os.dup2(1, 2)
    os.closerange(RESPONSE_FD + 1, max(int(entry.name) for entry in Path("/proc/self/fd").iterdir()) + 1)


def _set_limits(limits: Json, mapped_bytes: int) -> None:
    for kind, amount in [
        (resource.RLIMIT_AS, mapped_bytes + limits["memory_mib"] * 2**20),
        (resource.RLIMIT_FSIZE, limits["scratch_mib"] * 2**20),
        (resource.RLIMIT_NOFILE, MAX_DESCRIPTORS),
    ]:
        resource.setrlimit(kind, (amount, amount))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


def _prepare_job(runtime: Runtime, job: Json) -> None:
    for name, text in job["tables"].items():
        Path(f"{name}.csv").write_text(text, encoding="utf-8")
    runtime.prepare(job)


def _run_job(runtime: Runtime, job: Json) -> None:
    with os.fdopen(RESPONSE_FD, "wb", closefd=False) as pipe:
        os.write(RESPONSE_FD, b"\n")
        try:
            response = json.dumps(runtime.run(job), ensure_ascii=False)
        except MemoryError:
            response = '{"ending": "memory-limit", "detail": "memory"}'
        pipe.write(response.encode(errors="replace") + b"\n")
