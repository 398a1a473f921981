"""Runs build steps in parallel, on platforms that can fork."""

import gc
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

_inherited_steps: Sequence[Callable[[], Any]] = ()


def count_usable_processes() -> int:
    # Forking is safe only on Linux and without threads; spawning would lose the speed-up to imports.
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" and threading.active_count() == 1 else 1


@contextmanager
def run_in_forks[T](steps: Sequence[Callable[[], T]], process_count: int) -> Iterator[Iterator[T]]:
    """Starts `steps` immediately and yields their results in order. Only the results must be picklable."""
    pool = ProcessPoolExecutor(process_count, multiprocessing.get_context("fork"), _initialize_worker, (steps,))
    try:
        yield pool.map(_run_step, range(len(steps)))
    finally:
        pool.shutdown(cancel_futures=True)


def _initialize_worker(steps: Sequence[Callable[[], Any]]) -> None:
    global _inherited_steps
    _inherited_steps = steps
    # Garbage collection would write to, and so copy, every page shared with the parent.
    gc.freeze()


def _run_step(index: int) -> Any:
    return _inherited_steps[index]()
