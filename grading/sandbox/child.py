"""The owner's handle on one child process: sends it a job, and treats its response as untrusted.

A child has three pipes, none of which its server reads. It reads the job from the first, as one line of JSON, and
prints to the second. To the third it writes an empty line just before the learner's code starts, then its response as
one line of JSON. Any failure before the empty line is a SandboxFailure. After a `ScriptJob` it waits for another.
"""

import contextlib
import json
import os
import re
import select
import signal
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError

from grading.sandbox.errors import SandboxFailure
from grading.sandbox.inside.runtime import CELL_MARKER, MAX_NOTEBOOK_PLOTS
from grading.sandbox.jobs import CellStart, Ending, Job, Run, ScriptJob
from grading.sandbox.monitor import ProcessStatus, ResourceMonitor, limit_cpu_time, read_process_status
from grading.sandbox.scripts import ScriptReport
from grading.sandbox.server import Server
from grading.sandbox.values import Plot, SerializedValue, Text, Value, replace_nul

POLL_SECONDS = 0.02
# Enough for several fits, vectors and a plot of the largest table.
MAX_RESPONSE_BYTES = 48 * 2**20
# Added to a run's time limit. A longer wait for the CPU is an infrastructure failure.
STALL_TIMEOUT_SECONDS = 120


class ChildResponse(SerializedValue):
    ending: Literal["finished", "code-error", "memory-limit", "missing-package"]
    detail: Text = ""
    line: Annotated[int, Field(ge=1, le=10**6)] | None = None
    values: dict[Text, Value] = {}
    plots: Annotated[tuple[Plot, ...], Field(max_length=MAX_NOTEBOOK_PLOTS)] = ()
    package_dataset: Text = ""
    script: ScriptReport | None = None


class Child:
    def __init__(self, server: Server, warm_ups: Sequence[str] = ()) -> None:
        self.warms_up_plots = "plot" in warm_ups
        ChildResponse.model_rebuild()  # The first idle child builds the validator, so that the first job need not.
        self._server = server
        self._output_buffer = bytearray()
        self._response_buffer = bytearray()
        self._has_cpu_limit = False
        with contextlib.ExitStack() as parent_resources, contextlib.ExitStack() as child_resources:
            ends = []
            for parent_mode, child_mode in [("wb", "rb"), ("rb", "wb"), ("rb", "wb")]:
                pipe = dict(zip(["rb", "wb"], os.pipe(), strict=True))
                child_resources.callback(os.close, pipe[child_mode])
                os.set_blocking(pipe[parent_mode], False)
                ends.append(
                    (parent_resources.enter_context(os.fdopen(pipe[parent_mode], parent_mode, 0)), pipe[child_mode])
                )
            (self._job_pipe, self._output_pipe, self._response_pipe), child_ends = zip(*ends, strict=True)
            self._pid, self._temp_directory = server.fork_child(child_ends, warm_ups)
            parent_resources.callback(server.kill_child, self._pid)
            self._resources = parent_resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @property
    def has_started(self) -> bool:
        return bool(self._response_buffer)

    def is_busy(self) -> bool:
        """Before it has a job, a child is busy only while it warms up."""
        return read_process_status(self._pid).state in "RD"

    def run(self, job: Job) -> Run:
        run = self._execute_job(job)
        return _extract_cell_starts(run, len(job.cells)) if job.cells else run

    def _execute_job(self, job: Job) -> Run:
        self._output_buffer.clear()
        self._response_buffer.clear()
        failure = self._exchange_messages(job)
        if failure is None:
            with contextlib.suppress(ValidationError):
                return self._parse_response(job)
        ending, detail = failure or ("crashed", "unreadable results")
        return Run(ending, self._decode_output(job), detail=detail)

    def _parse_response(self, job: Job) -> Run:
        response = ChildResponse.model_validate_json(self._response_buffer)
        values = {name: response.values[name] for name in job.variables if name in response.values}
        plots = response.plots if job.draw_plots else [plot.model_copy(update={"png": None}) for plot in response.plots]
        packages = self._server.packages if response.ending == "missing-package" else ()
        output = self._decode_output(job)
        return Run(
            response.ending,
            output,
            values,
            tuple(plots),
            response.detail,
            response.line,
            packages,
            response.package_dataset,
            response.script,
        )

    def _decode_output(self, job: Job) -> str:
        return replace_nul(self._output_buffer[: job.limits.output_bytes].decode(errors="replace"))

    def _exchange_messages(self, job: Job) -> tuple[Ending, str] | None:
        """Poll the pipes until the response is complete (None), or return the ending and detail that prevent it."""
        unsent = memoryview(_serialize_job(job))
        pipes = select.poll()
        pipes.register(self._job_pipe, select.POLLOUT)
        pipes.register(self._output_pipe, select.POLLIN)
        pipes.register(self._response_pipe, select.POLLIN)
        monitor = None
        next_poll_time = time.monotonic() + POLL_SECONDS
        deadline = next_poll_time + job.limits.seconds + STALL_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            for descriptor, event in pipes.poll(max(0, next_poll_time - time.monotonic()) * 1000):
                if not event & (select.POLLIN | select.POLLOUT):
                    pipes.unregister(descriptor)
                elif event & select.POLLOUT and not (unsent := self._write_job(unsent)):
                    pipes.unregister(descriptor)
                    if not isinstance(job, ScriptJob):
                        self._job_pipe.close()
            # Read the status before the pipes, so that nothing written before the child exited is missed.
            status = read_process_status(self._pid) if time.monotonic() >= next_poll_time else None
            self._response_buffer += self._response_pipe.read(2**20) or b""
            self._output_buffer += self._output_pipe.read(2**20) or b""
            if monitor is None and self.has_started:
                initial_status = read_process_status(self._pid)
                if not self._has_cpu_limit:  # A hard limit cannot be raised again.
                    limit_cpu_time(self._pid, initial_status.cpu_seconds + job.limits.seconds)
                    self._has_cpu_limit = True
                monitor = ResourceMonitor(job, self._temp_directory, initial_status)
            if len(self._output_buffer) > job.limits.output_bytes:
                return "output-limit", "output"
            if len(self._response_buffer) > MAX_RESPONSE_BYTES:
                return "output-limit", "results"
            if monitor and len(self._response_buffer) > 1 and self._response_buffer.endswith(b"\n"):
                return ("output-limit", "files") if monitor.is_disk_limit_exceeded() else None
            if status:
                if status.has_exited:
                    return self._classify_exit(job, status)
                if monitor and (exceeded := monitor.find_exceeded_limit(status)):
                    return exceeded
                next_poll_time = time.monotonic() + POLL_SECONDS
        raise SandboxFailure(f"Process {self._pid} has not responded {STALL_TIMEOUT_SECONDS} s after its time limit.")

    def _write_job(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[self._job_pipe.write(unsent) or 0 :]
        except BrokenPipeError:
            return unsent[:0]

    def _classify_exit(self, job: Job, status: ProcessStatus) -> tuple[Ending, str]:
        code = os.waitstatus_to_exitcode(status.wait_status)
        # A child cannot send signals, so these are external: its server died, or the machine is shutting down.
        if not self.has_started or -code in (signal.SIGKILL, signal.SIGTERM):
            output_tail = "" if self.has_started else self._decode_output(job)[-2000:]
            raise SandboxFailure(f"The sandbox's process ended with status {code}. {output_tail}".strip())
        if -code == signal.SIGXFSZ:
            return "output-limit", "files"
        if -code == signal.SIGXCPU:
            return "time-limit", ""
        return "crashed", (signal.strsignal(-code) or "") if code < 0 else f"exit status {code}"


def _extract_cell_starts(run: Run, cell_count: int) -> Run:
    """Removes the markers from the output. Code that forges one can only mislabel its own output."""
    output, *pieces = re.split(rf"{CELL_MARKER}([0-9]{{1,3}}){CELL_MARKER}", run.output, maxsplit=cell_count)
    starts = []
    for plot_index, text in zip(pieces[::2], pieces[1::2], strict=True):
        starts.append(CellStart(len(output), int(plot_index)))
        output += text
    return replace(run, output=output, cell_starts=tuple(starts))


def _serialize_job(job: Job) -> bytes:
    fields = {**vars(job), "tables": dict(job.tables), "variables": list(job.variables), "limits": asdict(job.limits)}
    fields["code"] = job.code.removeprefix("\N{BYTE ORDER MARK}")
    fields["cells"] = [asdict(cell) for cell in job.cells]
    # Both languages take seeds of 31 bits.
    return json.dumps(fields | {"seed": job.seed % 2**31}, ensure_ascii=False).encode(errors="replace") + b"\n"
