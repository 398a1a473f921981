"""The CPU time to build one variant from an R script, beside `knitr::knit` of the same exercise in a warm R session.

Fitmark's time includes the sandbox's processes, the key with its mistakes, and serializing the question.
"""

import json
import subprocess
import time
from collections.abc import Iterator

import psutil

from benchmarks.results import Row
from benchmarks.sites import BenchmarkContext
from grading.building import build_questions
from grading.sandbox import Sandbox
from grading.sources.scripts.runner import use_sandbox
from grading.specs import LessonSpec

MAX_RATIO = 0.5
CODE = """\
n <- sample(30:90, 1)
volume <- round(rnorm(n, 500 + runif(1, -4, 4), runif(1, 4, 9)), 1)
average <- round(mean(volume), 2)
variance <- round(var(volume), 2)
statistic <- (average - 500) / sqrt(variance / n)
"""
PROMPT = "{{ n }} bottles have a mean of {{ average }} ml and a variance of {{ variance }}. Give $t$ for a mean of 500."
SOLUTION = r"$t = ({{ average }} - 500) / \sqrt{ {{ variance }} / {{ n }} } = {{ statistic }}$"
KNIT = """
document <- readLines(file("stdin"))
knit <- function() knitr::knit(text = document, quiet = TRUE, envir = new.env())
for (index in 1:10) knit()
times <- system.time(for (index in seq_len(as.integer(commandArgs(TRUE)))) knit())
cat(times[["user.self"]] + times[["sys.self"]])
"""


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    count, round_count = (20, 1) if context.is_quick else (100, 3)
    with Sandbox() as sandbox:
        _build_variants(sandbox, 5)
        rounds = [(_build_variants(sandbox, count), _knit(2 * count + 1)) for _ in range(round_count)]
    seconds, knit_seconds = (sum(times) / round_count for times in zip(*rounds, strict=True))
    yield Row(
        f"one of {2 * count + 1} variants of a t test",
        f"{1000 * seconds:.1f} ms of CPU",
        {f"at most {MAX_RATIO}×": seconds <= MAX_RATIO * knit_seconds},
        comparison=f"knitr::knit {1000 * knit_seconds:.1f} ms; ratio {seconds / knit_seconds:.2f}",
    )


def _build_variants(sandbox: Sandbox, count: int) -> float:
    """CPU seconds for each variant."""
    exercise = {
        "id": "t",
        "script": "bottles",
        "prompt": PROMPT,
        "solution": SOLUTION,
        "number": {"variable": "statistic", "decimals": 3},
        "variants": {"count": count},
    }
    lesson = LessonSpec.model_validate({"scripts": {"bottles": {"r": CODE}}, "exercises": [exercise]})
    start = _read_cpu_seconds()
    with use_sandbox(sandbox):
        bodies = [json.dumps(question.to_json()) for question in build_questions("lesson", lesson, {}, "secret")]
        return (_read_cpu_seconds() - start) / len(bodies)


def _read_cpu_seconds() -> float:
    """Of this process and its descendants, including those that they have reaped."""
    return time.process_time() + sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


def _knit(count: int) -> float:
    """CPU seconds for each document."""
    text = f"Question\n\n{PROMPT}\n\nSolution\n\n{SOLUTION}\n".replace("{{ ", "`r ").replace(" }}", "`")
    document = f"```{{r, echo = FALSE}}\n{CODE}```\n\n{text}"
    command = ["Rscript", "-e", KNIT, str(count)]
    return float(subprocess.run(command, input=document, capture_output=True, text=True, check=True).stdout) / count
