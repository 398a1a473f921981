"""Monitors a child from outside, for the limits that the kernel cannot enforce."""

import contextlib
import io
import math
import os
import time
from dataclasses import dataclass
from pathlib import Path
lazy import resource

from grading.sandbox.errors import SandboxFailure
from grading.sandbox.jobs import Ending, Job

CPU_MARGIN_SECONDS = 2


@dataclass(frozen=True)
class ProcessStatus:
    state: str
    cpu_seconds: float
    threads: int
    wait_status: int

    @property
    def has_exited(self) -> bool:
        # A process whose main thread has exited shows as a zombie while its other threads still run.
        return self.state in "ZX" and self.threads <= 1


def read_process_status(pid: int) -> ProcessStatus:
    try:
        with io.FileIO(f"/proc/{pid}/stat") as file:
            # The process controls its own name, which precedes the other fields in parentheses.
            fields = file.read(4096).rpartition(b")")[2].split()
    except OSError as error:
        raise SandboxFailure("The sandbox's server stopped during the run.") from error
    ticks = int(fields[11]) + int(fields[12])
    return ProcessStatus(fields[0].decode(), ticks / os.sysconf("SC_CLK_TCK"), int(fields[17]), int(fields[49]))


def limit_cpu_time(pid: int, seconds: float) -> None:
    """ResourceMonitor normally ends a run. RLIMIT_CPU is a fallback in case the owner stalls."""

    limit = math.ceil(seconds) + CPU_MARGIN_SECONDS
    with contextlib.suppress(ProcessLookupError):
        resource.prlimit(pid, resource.RLIMIT_CPU, (limit, limit + 1))


class ResourceMonitor:
    """Counts the time that a child computes or sleeps, but not the time that it waits for a core."""

    def __init__(self, job: Job, temp_directory: Path, status: ProcessStatus) -> None:
        self._limits = job.limits
        self._temp_directory = temp_directory
        self._max_files = job.limits.files + len(job.tables)
        self._max_bytes = job.limits.scratch_mib * 2**20 + sum(len(text.encode()) for text in job.tables.values())
        self._used_seconds = 0.0
        self._last_status = status
        self._last_time = time.monotonic()

    def find_exceeded_limit(self, status: ProcessStatus) -> tuple[Ending, str] | None:
        now = time.monotonic()
        is_sleeping = "R" not in (status.state, self._last_status.state)
        cpu_seconds = status.cpu_seconds - self._last_status.cpu_seconds
        self._used_seconds += max(cpu_seconds, now - self._last_time if is_sleeping else 0)
        self._last_status, self._last_time = status, now
        if status.threads > self._limits.threads:
            return "memory-limit", "threads"
        if self.is_disk_limit_exceeded():
            return "output-limit", "files"
        if self._used_seconds > self._limits.seconds:
            return "time-limit", ""
        return None

    def is_disk_limit_exceeded(self) -> bool:
        # A child can neither delete files nor create directories, so this listing is its whole disk usage.
        try:
            files = list(self._temp_directory.iterdir())
            return len(files) > self._max_files or sum(file.stat().st_size for file in files) > self._max_bytes
        except OSError as error:
            raise SandboxFailure(f"Cannot list the run's temporary directory {self._temp_directory}.") from error
