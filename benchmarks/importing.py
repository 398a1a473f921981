"""`fitmark import` of a Moodle bank of 5,000 questions, and then `fitmark validate` and `fitmark load` of the result.

Half are R/exams replicas, and half are single questions in 50 categories. Each has a data file or a table.
"""

import base64
import os
import random
import resource
import subprocess
import sys
import time
from collections.abc import Iterator

from benchmarks.results import Row
from benchmarks.sites import DEFAULT_ENVIRONMENT, BenchmarkContext

MAX_SECONDS = 60


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    question_count = 500 if context.is_quick else 5000
    bank, course = context.temp_directory / "bank.xml", context.temp_directory / "imported"
    bank.write_text(f"<quiz>{''.join(_generate_questions(question_count))}</quiz>", encoding="utf-8")
    environment = os.environ | DEFAULT_ENVIRONMENT | {"FITMARK_HOME": str(context.temp_directory / "import-site")}
    for command, *paths in (["import", bank, course], ["validate", course], ["load", course]):
        start, cpu_start = time.monotonic(), _read_child_cpu_seconds()
        arguments = [sys.executable, "-m", "fitmark", command, *map(str, paths)]
        output = subprocess.run(arguments, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
        seconds, cpu_seconds = time.monotonic() - start, _read_child_cpu_seconds() - cpu_start
        goals = {f"under {MAX_SECONDS} s": seconds < MAX_SECONDS, "none left out": "; 0 left out" in output}
        yield Row(
            f"{command}, {question_count:,} questions in {bank.stat().st_size / 2**20:.0f} MiB",
            f"{seconds:.1f} s; {cpu_seconds:.1f} s of CPU",
            goals if command == "import" else {},
        )


def _read_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _generate_questions(count: int) -> Iterator[str]:
    rng = random.Random(0)
    for index in range(count):
        is_replica, group = index < count // 2, index // 50
        if index % 50 == 0:
            path = f"$course$/Exam/Exercise {group}" if is_replica else f"$course$/top/Topic {group}"
            yield f'<question type="category"><category><text>{path}</text></category></question>'
        name = f"R{index % 50 + 1} Q{group} : mean {group}" if is_replica else f"Question {index}"
        yield _create_question(name, group % 5 if is_replica else index % 5, rng)


def _create_question(name: str, type_index: int, rng: random.Random) -> str:
    values = [round(rng.gauss(10, 3), 2) for _ in range(40)]
    mean = round(sum(values) / len(values), 3)
    text = rf"<p>For <b>40</b> waits, test \(H_0: \mu = {values[0]}\) with \(t = \frac{{\bar x - \mu}}{{s}}\).</p>"
    files = ""
    if type_index < 2:
        text += '<p>Use <a href="@@PLUGINFILE@@/waits.csv">waits.csv</a>.</p>'
        content = base64.b64encode("\n".join(["wait", *map(str, values)]).encode()).decode()
        files = f'<file name="waits.csv" encoding="base64">{content}</file>'
    else:
        text += f"<table>{''.join(f'<tr><td>{row}</td><td>{values[row]}</td></tr>' for row in range(4))}</table>"
    if type_index == 4:
        text += f"<p>The mean is {{1:NUMERICAL:={mean}:0.01}}, so we {{1:MULTICHOICE:=keep~reject}} it.</p>"
    question_type, answers = [
        ("numerical", [(100, mean), (50, mean + 1)]),
        ("multichoice", [(100, rf"\({mean}\)"), *((0, rf"\({mean + step:.3f}\)") for step in (1, 2, 3))]),
        ("shortanswer", [(100, "t.test*")]),
        ("truefalse", [(100, "true"), (0, "false")]),
        ("cloze", []),
    ][type_index]
    feedback = "<feedback><text><![CDATA[<p>Compare it with the <i>standard error</i>.</p>]]></text></feedback>"
    return (
        f'<question type="{question_type}"><name><text>{name}</text></name>'
        f'<questiontext format="html"><text><![CDATA[{text}]]></text>{files}</questiontext>'
        rf"<generalfeedback><text><![CDATA[<p>The mean is \(\bar x = {mean}\).</p>]]></text></generalfeedback>"
        + "".join(f'<answer fraction="{part}"><text>{answer}</text>{feedback}</answer>' for part, answer in answers)
        + "</question>"
    )
