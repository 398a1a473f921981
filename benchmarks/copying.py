"""The copying report: false alarms on honest simulated classes, detection of planted copies, and CPU time."""

import os
import random
import time
from collections.abc import Iterator, Mapping, Sequence

import django

from benchmarks.results import Row
lazy from benchmarks.copying_classes import STARTER, build_questions, disguise_code, simulate_numbers, write_honest_code
lazy from benchmarks.sites import BenchmarkContext
lazy from courses.reporting.copying.code_similarity import find_similar_pairs
lazy from courses.reporting.copying.key_matches import find_key_matches
lazy from grading.questions import Question

CLASS_COUNTS_BY_SIZE = {30: 60, 200: 20, 1000: 6}
PLANTED_COPY_COUNT = 30
MAX_ALARM_RATE = 0.05
MAX_CPU_SECONDS = 10


def run_benchmark(context: BenchmarkContext) -> Iterator[Row]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fitmark.settings")
    django.setup()
    exercises = build_questions()
    for size, class_count in CLASS_COUNTS_BY_SIZE.items():
        yield from measure_code(size, context.scale_count(class_count), random.Random(size))
    for size, class_count in CLASS_COUNTS_BY_SIZE.items():
        yield from measure_numbers(exercises, size, context.scale_count(class_count), random.Random(size))


def measure_numbers(
    exercises: Sequence[Mapping[int, Question]], size: int, class_count: int, rng: random.Random
) -> Iterator[Row]:
    reports, seconds = [], 0.0
    for _ in range(class_count):
        answers = simulate_numbers(exercises, size, rng)
        start_time = time.process_time()
        reports.append(find_key_matches(answers))
        seconds += (time.process_time() - start_time) / class_count
    alarm_count = sum(any(match.is_significant for match in report.matches) for report in reports)
    matching_count = sum(report.matching_answer_count for report in reports)
    expected_count = sum(report.expected_answer_count for report in reports)
    yield Row(
        f"keys, {size} honest learners",
        f"an alarm in {alarm_count} of {class_count} classes; {seconds:.2f} s of CPU each",
        _build_goals(alarm_count / class_count, seconds),
        comparison=f"{matching_count} answers match a classmate's key; {expected_count:.0f} were predicted",
    )
    copier_count = min(PLANTED_COPY_COUNT, size // 10)
    for copied_count in (1, 3, 5):
        detected_count = planted_count = 0
        while planted_count < PLANTED_COPY_COUNT:
            matches = find_key_matches(simulate_numbers(exercises, size, rng, copier_count, copied_count)).matches
            planted_count += copier_count
            detected_count += sum(
                match.is_significant and match.learner_id + copier_count in match.source_ids
                for match in matches
                if match.learner_id < copier_count
            )
        name = f"keys, {size} learners, {copied_count} of 5 exercises copied"
        yield Row(name, f"{detected_count} of {planted_count} flagged with their source")


def measure_code(size: int, class_count: int, rng: random.Random) -> Iterator[Row]:
    pair_counts, seconds = [], 0.0
    for _ in range(class_count):
        programs = {learner: write_honest_code(rng) for learner in range(size)}
        start_time = time.process_time()
        pair_counts.append(len(find_similar_pairs(programs, [STARTER])))
        seconds += (time.process_time() - start_time) / class_count
    alarm_count = sum(map(bool, pair_counts))
    yield Row(
        f"code, {size} honest learners",
        f"an alarm in {alarm_count} of {class_count} classes; {seconds:.2f} s of CPU each",
        _build_goals(alarm_count / class_count, seconds),
        comparison=f"{sum(pair_counts)} of {class_count * size * (size - 1) // 2} pairs",
    )
    copier_count = min(PLANTED_COPY_COUNT, size // 10)
    for name, copy_code in {"verbatim": str, "disguised": disguise_code}.items():
        detected_count = planted_count = 0
        while planted_count < PLANTED_COPY_COUNT:
            programs = {learner: write_honest_code(rng) for learner in range(size)}
            programs |= {learner: copy_code(programs[learner + copier_count]) for learner in range(copier_count)}
            planted_count += copier_count
            detected_count += sum(
                pair.first_id < copier_count == pair.second_id - pair.first_id
                for pair in find_similar_pairs(programs, [STARTER])
            )
        yield Row(f"code, {size} learners, {name} copies", f"{detected_count} of {planted_count} flagged")


def _build_goals(alarm_rate: float, seconds: float) -> dict[str, bool]:
    return {
        f"alarms in at most {MAX_ALARM_RATE:.0%} of classes": alarm_rate <= MAX_ALARM_RATE,
        f"under {MAX_CPU_SECONDS} s": seconds < MAX_CPU_SECONDS,
    }
