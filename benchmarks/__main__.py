"""Time Fitmark the way its users reach it, on scratch sites on loopback. With no names, everything is timed.

The report is Markdown. The exit status is 1 if a goal is missed.
"""

import importlib
import os
import platform
import tempfile
import time
from pathlib import Path

import click
import psutil

from benchmarks.results import format_table
from benchmarks.sites import BenchmarkContext

BENCHMARKS = [
    "fits",
    "models",
    "mixed_models",
    "learner",
    "browser",
    "dashboards",
    "teaching",
    "copying",
    "authoring",
    "editor",
    "importing",
    "scripts",
    "sign_on",
    "commands",
    "code_peers",
    "notebooks",
    "rush",
    "exam",
]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(BENCHMARKS))
@click.option("--quick", is_flag=True, help="Fewer rounds and a tenth of the input: a trial, not a measurement.")
@click.option("--many-machines", is_flag=True, help="Serve from PostgreSQL, with Redis and a Celery worker.")
@click.option(
    "--keep", type=click.Path(path_type=Path), help="A folder that keeps built sites until the schema changes."
)
@click.option("--peers", type=click.Path(path_type=Path), help="A folder that keeps the peers' environments.")
def main(names: tuple[str, ...], quick: bool, many_machines: bool, keep: Path | None, peers: Path | None) -> None:
    # One BLAS thread, as in production, and for every peer alike.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    click.echo(
        f"{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.platform()}, "
        f"Python {platform.python_version()}, load {psutil.getloadavg()[0]:.1f} at the start"
    )
    started, missed_goals = time.monotonic(), []
    with tempfile.TemporaryDirectory(prefix="fitmark-benchmarks-") as directory:
        temp_directory = Path(directory)
        cache_directory, peers = (
            (keep or temp_directory / "kept").resolve(),
            (peers or temp_directory / "peers").resolve(),
        )
        context = BenchmarkContext(
            temp_directory, cache_directory, peers, is_quick=quick, has_many_machines=many_machines
        )
        for name in names or BENCHMARKS:
            module = importlib.import_module(f"benchmarks.{name}")
            click.echo(f"\n## {name}\n\n{module.__doc__}\n")
            rows = list(module.run_benchmark(context))
            click.echo(format_table(rows))
            missed_goals += [f"{row.name}: {goal}" for row in rows for goal, is_met in row.goals.items() if not is_met]
    click.echo(f"\nGoals missed: {len(missed_goals)}. The run took {time.monotonic() - started:.0f} s.")
    for line in missed_goals:
        click.echo(f"- {line}")
    raise SystemExit(bool(missed_goals))


if __name__ == "__main__":
    main()
