"""The runs of one submission: on the learner's data, and on each hidden sample when it is first needed."""

from collections.abc import Iterator
from dataclasses import replace

from grading.core.csv_tables import prepare_learner_tables, unpack_table
from grading.kinds.base import GradingContext
from grading.kinds.code.deferred_keys import resolve_key
from grading.kinds.code.keys import CodeKey, Expected
from grading.kinds.code.programs import Program
from grading.kinds.code.runner import run_jobs
from grading.sandbox import Run, SandboxFailure

# Other data may need a little more time or memory, or print a little more.
_LIMIT_ENDINGS = ("time-limit", "memory-limit", "output-limit", "crashed")
_MAX_EXTRA_SECONDS = 30


class SubmissionRuns:
    def __init__(self, key: CodeKey, program: Program, context: GradingContext) -> None:
        if context.sandbox is None:
            raise SandboxFailure("Grading code requires context.sandbox, which is None.")
        self._sandbox, self._factors = context.sandbox, context.question.factors
        self._samples = [
            replace(sample, tables={name: unpack_table(packed) for name, packed in sample.tables.items()})
            for sample in key.hidden_samples
        ]
        variables = list(dict.fromkeys(check.variable for check in key.checks if check.variable))
        tables, factors = prepare_learner_tables(context.question.tables), context.question.factors
        job = program.create_job(key.time_limit, tables=tables, variables=variables, seed=context.seed, factors=factors)
        # A cell that only explores the learner's own data, such as a row by its label, may fail on other data.
        hidden_job = replace(job, draw_plots=False, continues_after_error=True)
        self._jobs = [
            replace(hidden_job, tables={**job.tables, **prepare_learner_tables(sample.tables)})
            for sample in self._samples
        ]
        # Nearly every submission needs the first sample, so that one runs in parallel with the visible run.
        self.visible, *self._prefetched = run_jobs(self._sandbox, [job, *self._jobs[:1]])
        self._runs: dict[int, Run] = {}

    def iterate_hidden(self, check_index: int) -> Iterator[tuple[Expected, Run]]:
        """The check's key on each of its samples, with the run, which starts only when the iterator reaches it."""
        for sample_index, sample in enumerate(self._samples):
            if check_index in sample.keys:
                if sample_index not in self._runs:
                    self._runs[sample_index] = self._run_sample(sample_index)
                yield resolve_key(sample.keys[check_index], sample.tables, self._factors), self._runs[sample_index]

    def _run_sample(self, sample_index: int) -> Run:
        job = self._jobs[sample_index]
        run = self._prefetched[0] if sample_index == 0 else self._sandbox.run(job)
        # With draw_plots=False, R uses another device and skips layout, which can raise an error in the code.
        needs_images = run.ending == "code-error" and bool(self.visible.plots)
        if not needs_images and run.ending not in _LIMIT_ENDINGS:
            return run
        limits = job.limits
        seconds = limits.seconds + min(limits.seconds, _MAX_EXTRA_SECONDS)
        doubled = replace(
            limits, seconds=seconds, memory_mib=2 * limits.memory_mib, output_bytes=2 * limits.output_bytes
        )
        return self._sandbox.run(replace(job, limits=doubled, draw_plots=needs_images))
