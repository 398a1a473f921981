"""Memory and CPU time measurement."""

import threading
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

MIB = 2**20


@dataclass
class PeakMemory:
    mib: float = 0


def get_memory_mib(process: psutil.Process) -> float:
    """Proportional set size of `process` and its descendants, which counts pages shared by forks once."""
    return _sum_over_process_tree(process, lambda member: member.memory_full_info().pss) / MIB


def get_cpu_seconds(process: psutil.Process) -> float:
    return _sum_over_process_tree(process, lambda member: sum(member.cpu_times()[:4]))


def _sum_over_process_tree(process: psutil.Process, get_value: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                total += get_value(member)
    return total


@contextmanager
def track_peak_memory(process: psutil.Process) -> Iterator[PeakMemory]:
    peak, finished = PeakMemory(), threading.Event()

    def sample_memory() -> None:
        interval_seconds = 0.02
        while not finished.wait(interval_seconds):
            started = time.thread_time()
            peak.mib = max(peak.mib, get_memory_mib(process))
            # Limits sampling to 2% of a core, regardless of the process count.
            interval_seconds = 50 * (time.thread_time() - started)

    sampler_thread = threading.Thread(target=sample_memory)
    sampler_thread.start()
    try:
        yield peak
    finally:
        finished.set()
        sampler_thread.join()


@contextmanager
def track_peak_allocation() -> Iterator[PeakMemory]:
    """Trace Python and NumPy allocations in this process. Tracing adds overhead, so time the code separately."""
    peak = PeakMemory()
    tracemalloc.start()
    try:
        yield peak
        peak.mib = tracemalloc.get_traced_memory()[1] / MIB
    finally:
        tracemalloc.stop()


def kill_process_tree(process: psutil.Process) -> None:
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            member.kill()
