"""Runs a script for one variant, and turns its failures into errors for the author."""

import hashlib
import re
from dataclasses import replace
from pathlib import PurePosixPath

from grading.core.csv_tables import prepare_learner_tables
from grading.core.factors import get_factors_by_table
from grading.core.schema import FatalSpecError, SpecError
from grading.sandbox import Limits, Run, SandboxUnavailable, ScriptJob
from grading.sources.base import SourceInput
from grading.sources.scripts.results import ScriptResult
from grading.sources.scripts.runner import get_runner

SCRIPT_LIMITS = Limits(seconds=30, memory_mib=1024)
# Variant 0 has no other variant to fall back on, so its script is run again with new seeds.
MAX_INITIAL_DRAWS = 1000
_LIMIT_MESSAGES = {
    "time-limit": f"it ran for more than {SCRIPT_LIMITS.seconds} seconds",
    "memory-limit": "it exceeded the limit on {detail}",
    "output-limit": "it exceeded the size limit on {detail}. Print less, or remove large variables at its end",
    "crashed": "it crashed ({detail})",
    "missing-package": 'the package "{detail}" is not installed. Install it and restart Fitmark',
}
# R quotes the source after a syntax error's message, with line numbers that are not those of the YAML file.
_R_SYNTAX_ERROR = re.compile(r"<your code>:\d+:\d+: ([^\n]*).*", re.DOTALL)


def compute_script_result(
    language: str, code: str, table_names: tuple[str, ...], source_input: SourceInput
) -> ScriptResult:
    """`table_names` are those of the tables that the script generates."""
    name, variant = source_input.name, source_input.variant
    original: ScriptResult | None = source_input.get_original_result()
    files = {PurePosixPath(file).stem: file for file in source_input.tables}
    job = ScriptJob(
        language,
        code,
        prepare_learner_tables({stem: source_input.get_csv(file) for stem, file in files.items()}),
        factors=get_factors_by_table({stem: source_input.tables[file] for stem, file in files.items()}),
        # Other variants need only what was read of variant 0.
        variables=sorted(original.read_variables) if original else (),
        exports_all=original is None,
        draw_plots=original is None or bool(original.read_plots),
        parameters=variant.draw,
        limits=SCRIPT_LIMITS,
    )
    for attempt in range(1 if original else MAX_INITIAL_DRAWS):
        # Hidden data of variant 0 must get the seed that variant 0 ended with.
        seed = original.seed if original and not variant.seed else _derive_seed(f"{variant.seed}/{name}/{attempt}")
        run = _run_job(replace(job, seed=seed), name, variant.number, is_cached=original is None)
        assert run.script
        if run.script.rejection is None:
            return ScriptResult(name, seed, run, table_names, original)
        if not run.script.is_random:
            break
    reason = f": {run.script.rejection}" if run.script and run.script.rejection else ""
    scope = "the draw" if original else "every draw of variant 0"
    raise SpecError((), f'The script "{name}" rejected {scope}{reason.rstrip(".")}.')


def _derive_seed(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4])


def _run_job(job: ScriptJob, name: str, variant: int, is_cached: bool) -> Run:
    prefix = f'The script "{name}" runs only in the sandbox'
    if (runner := get_runner()) is None:
        raise FatalSpecError(("scripts", name), f"{prefix}, and running code is turned off.")
    try:
        run = runner.run_cached(job) if is_cached else runner.run(job)
    except SandboxUnavailable as error:
        raise FatalSpecError(("scripts", name), f"{prefix}, which is not available. {error}") from error
    if run.ending == "finished" and run.script:
        return run
    if run.ending in _LIMIT_MESSAGES:
        cause = _LIMIT_MESSAGES[run.ending].format(detail=run.detail)
    else:
        cause = " ".join(_R_SYNTAX_ERROR.sub(r"\1", run.detail).split())
    path: tuple[str | int, ...] = ("scripts", name, job.language, *([run.line - 1] if run.line else []))
    raise FatalSpecError(path, f'The script "{name}" failed in variant {variant}: {cause.rstrip(".")}.')
