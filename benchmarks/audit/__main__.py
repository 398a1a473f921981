"""Grade honest and wrong answers that R and statsmodels compute, and count the wrong verdicts.

The output directory holds the course, the cache of reference values, and failures.jsonl, which `fitmark grade` reads.
The exit status is 1 if any answer is falsely rejected or accepted, or cannot be graded.
"""

import json
import os
import re
from collections import Counter
from pathlib import Path

import click

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from benchmarks.audit.datasets import DATASETS
from benchmarks.audit.runner import (
    ERROR,
    FALSE_ACCEPTANCE,
    FALSE_REJECTION,
    PASSED,
    Outcome,
    create_request,
    run_audit,
)


def serialize_outcome(outcome: Outcome) -> str:
    fields = {"exercise": outcome.exercise, "category": outcome.category, "detail": outcome.detail}
    if answer := outcome.answer:
        fields |= create_request(outcome.exercise, outcome.variant, answer) | {"origin": answer.origin}
    return json.dumps(fields, ensure_ascii=False)


def get_group(outcome: Outcome) -> str:
    language = outcome.answer.language if outcome.answer else None
    kind = {"r": "R code", "python": "Python code", None: "typed"}[language]
    return f"{kind}, {'variants' if outcome.variant else 'fixed data'}"


def format_summary(counts: Counter[tuple[str, str]]) -> str:
    columns = ["honest", "wrong", FALSE_REJECTION, FALSE_ACCEPTANCE, ERROR]
    rows = [["answers", *columns], ["---"] * (len(columns) + 1)]
    for group in sorted({group for group, _ in counts}, key=lambda group: (group == "all", group)):
        rows.append([group, *(f"{counts[group, column]:,}" for column in columns)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([dataset.name for dataset in DATASETS]), metavar="[DATASET]...")
@click.option("--output-directory", type=click.Path(path_type=Path), default=".audit", show_default=True)
@click.option("--seed", default=0, help="Selects the digits, the notations and the code checks.")
@click.option("--sample-rate", type=click.FloatRange(0, 1), default=1.0, help="The fraction of probes to use.")
@click.option("--match", "pattern", default="", help="A regular expression that selects exercises by lesson/id.")
@click.option("--failed", "only_failed", is_flag=True, help="Select the exercises that failed in the previous run.")
def main(
    names: tuple[str, ...], output_directory: Path, seed: int, sample_rate: float, pattern: str, only_failed: bool
) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    failures_path = output_directory / "failures.jsonl"
    datasets = [dataset for dataset in DATASETS if not names or dataset.name in names]
    if only_failed:
        slugs = {json.loads(line)["exercise"] for line in failures_path.read_text("utf-8").splitlines()}
        datasets = [dataset for dataset in datasets if any(slug.startswith(f"{dataset.name}-") for slug in slugs)]
        if not datasets:
            raise click.ClickException(f"{failures_path} lists no failure of the selected data sets.")

    def is_selected(slug: str) -> bool:
        if only_failed and slug not in slugs:
            return slug.endswith("-variant") and f"{slug.partition('/')[0]}/variant-data" in slugs
        return bool(re.search(pattern, slug))

    counts: Counter[tuple[str, str]] = Counter()
    with failures_path.open("w", encoding="utf-8") as failures:
        for outcome in run_audit(datasets, output_directory.resolve(), seed, sample_rate, is_selected):
            for group in (get_group(outcome), "all"):
                counts[group, outcome.category] += 1
                if outcome.answer:
                    counts[group, "honest" if outcome.answer.is_honest else "wrong"] += 1
            if outcome.category != PASSED:
                print(serialize_outcome(outcome), file=failures, flush=True)
                click.echo(f"{outcome.exercise}: {outcome.category}: {outcome.detail[:100]!r}", err=True)
    click.echo(format_summary(counts))
    click.echo(f"\n{len(datasets)} data sets, {sum(os.times()[:4]):.0f} s of CPU time.")
    raise SystemExit(any(counts["all", category] for category in (FALSE_REJECTION, FALSE_ACCEPTANCE, ERROR)))


if __name__ == "__main__":
    main()
