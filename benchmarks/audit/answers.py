"""Run a probe's idioms on a table, and turn the results into labelled answers."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.audit.model_types import Fit, create_wrong_fits
from benchmarks.audit.precision import Precision, differs_from_all, vectors_differ
from benchmarks.audit.probes.base import Idiom, ModelContext, Probe
from benchmarks.audit.reference import PYTHON_IMPORTS, Evaluation, Program, Table

SCALAR_CHECKS = ("number", "interval")
# Wrong idioms of the other checks are wrong by construction.
EVALUATED_CHECKS = (*SCALAR_CHECKS, "vector", "frame")
# Careful work by hand is right within five units of the last digit, so a slip of the pen must exceed that.
DERIVED_ERROR_IN_UNITS, DIRECT_ERROR_IN_UNITS = 7, 2
R_MIN_PRINTED_P_VALUE = 2e-16
MIN_NORMAL_P_VALUE = 1e-300
CODE_SAMPLE_SIZE = 2
MAX_NOISE = 1e-10


@dataclass(frozen=True)
class Answer:
    is_honest: bool
    text: str
    origin: str  # the code that computed a typed answer
    language: str | None = None
    locale: str = "en"


@dataclass(frozen=True)
class Result:
    program: Program
    evaluation: Evaluation

    @property
    def values(self) -> np.ndarray:
        return self.evaluation.values

    @property
    def is_finite(self) -> bool:
        return bool(len(self.values) and np.isfinite(self.values).all())


def create_programs(idioms: list[Idiom | Program] | list[Idiom], fits: list[Fit]) -> list[Program]:
    """Apply each idiom to one of the fits that it suits. The choice varies with the model."""
    programs = []
    for idiom in idioms:
        if isinstance(idiom, Program):
            programs.append(idiom)
        elif candidates := [fit for fit in fits if idiom.applies_to(fit)]:
            programs.append(idiom.create_program(random.Random(f"{idiom}{candidates}").choice(candidates)))
    return programs


class ProbeResults:
    """The values of a probe's idioms on one table."""

    def __init__(self, probe: Probe, context: ModelContext, table: Table, rng: random.Random) -> None:
        self.probe, self.context, self.table, self.rng = probe, context, table, rng
        self.errors: list[str] = []
        self.honest = self._evaluate_programs(create_programs(probe.honest, context.fits))
        self.code_only = self._evaluate_programs(create_programs(probe.code_only, context.fits))
        self.accepted = (
            self.honest + self.code_only + self._evaluate_programs(create_programs(probe.tolerated, context.fits))
        )

    def _evaluate_programs(self, programs: list[Program]) -> list[Result]:
        if self.probe.check not in EVALUATED_CHECKS:
            return [Result(program, Evaluation(np.empty(0))) for program in programs]
        results = [Result(each, self.context.reference.evaluate_program(self.table, each)) for each in programs]
        self.errors += [f"{each.program.source}\n{each.evaluation.error}" for each in results if each.evaluation.error]
        return [result for result in results if not result.evaluation.error]

    def _is_wrong(self, values: np.ndarray, precision: Precision) -> bool:
        if self.probe.check not in EVALUATED_CHECKS:
            return True
        if self.probe.check not in SCALAR_CHECKS:
            return all(vectors_differ(values, result.values, self.probe.is_ordered) for result in self.accepted)
        accepted_values = [result.values for result in self.accepted if result.is_finite]
        if not (accepted_values and np.isfinite(values).all()):
            return False
        if self.probe.is_count:
            return all(abs(values[0] - other[0]) > 1e-6 for other in accepted_values)
        if self.probe.is_p_value and max(values[0], np.min(accepted_values)) < R_MIN_PRINTED_P_VALUE:
            return False  # R prints both as "<2e-16"
        accepted = np.array(accepted_values)
        if (np.ptp(accepted, axis=0) > np.abs(accepted).max(axis=0)).any() and np.abs(values).max() < MAX_NOISE:
            return False  # the exact value is zero, and the programs' results differ even in sign
        if not self.probe.is_p_value and max(np.abs(accepted).max(), np.abs(values).max()) < MAX_NOISE**2:
            return False  # a sum of squares of rounding errors
        return differs_from_all(values, accepted_values, precision, self.probe.accepts_range)

    def _find_wrong_results(self, precision: Precision) -> list[Result]:
        programs = create_programs(self.probe.wrong, self.context.fits)
        if self.probe.uses_wrong_fits:
            programs += create_programs(self.probe.honest, create_wrong_fits(self.context.model, self.table.name))
        return [result for result in self._evaluate_programs(programs) if self._is_wrong(result.values, precision)]

    def generate_typed_answers(self, precision: Precision) -> Iterator[Answer]:
        finite = [result for result in self.honest if result.is_finite]
        for result in finite:
            yield self._type_result(result, precision, is_honest=True)
        for result in self._find_wrong_results(precision):
            yield self._type_result(result, precision, is_honest=False)
        for result in finite[:1]:
            yield from self._generate_digit_errors(result, precision)

    def _type_result(self, result: Result, precision: Precision, is_honest: bool) -> Answer:
        values, origin = result.values.tolist(), result.program.source
        style = self.rng.choice(["rounded", "rounded", "comma", "pasted", "pasted", "full"])
        bound = R_MIN_PRINTED_P_VALUE if style == "comma" else MIN_NORMAL_P_VALUE
        if is_honest and self.probe.is_p_value and values[0] < bound:
            return Answer(is_honest, "<2e-16", origin)
        # pandas prints six decimals and R seven significant digits, which may be fewer than were requested.
        if style == "pasted" and all(precision.get_unit(value) >= max(1e-5, abs(value) * 1e-6) for value in values):
            return Answer(is_honest, result.evaluation.printed, origin)
        is_rounded = style in ("rounded", "comma") and (not self.probe.is_count or values[0].is_integer())
        texts = [precision.format_value(value) if is_rounded else repr(value) for value in values]
        if style == "comma":
            return Answer(is_honest, "; ".join(texts).replace(".", ","), origin, locale="et")
        text = self.rng.choice(["({}, {})", "{} to {}", "[{}, {}]"]).format(*texts) if len(texts) > 1 else texts[0]
        return Answer(is_honest, text, origin)

    def _generate_digit_errors(self, result: Result, precision: Precision) -> Iterator[Answer]:
        if self.probe.is_count:
            for offset in (-0.4, 1):
                if self._is_wrong(result.values + offset, precision):
                    yield Answer(False, f"{result.values[0] + offset:.12g}", f"{offset} from {result.program.source}")
            return
        unit_count = DERIVED_ERROR_IN_UNITS if self.probe.is_derived else DIRECT_ERROR_IN_UNITS
        accepted = np.sort([other.values for other in self.accepted if other.is_finite])
        index = self.rng.randrange(len(result.values))
        for sign, extreme in ((-1, accepted[:, index].min()), (1, accepted[:, index].max())):
            values = np.sort(result.values)
            values[index] = extreme + sign * unit_count * precision.get_unit(extreme)
            texts = [precision.format_value(value) for value in values.tolist()]
            if abs(extreme) > MIN_NORMAL_P_VALUE and self._is_wrong(np.array(texts, dtype=float), precision):
                yield Answer(False, " to ".join(texts), f"{sign * unit_count} units from {result.program.source}")

    def generate_code_answers(self, precision: Precision) -> Iterator[Answer]:
        is_scalar = self.probe.check in SCALAR_CHECKS
        honest = [result for result in self.honest + self.code_only if result.is_finite or not is_scalar]
        for is_honest, results in ((True, honest), (False, self._find_wrong_results(precision))):
            sample_size = len(results) if self.probe.check == "model" else min(CODE_SAMPLE_SIZE, len(results))
            for result in self.rng.sample(results, sample_size):
                imports = PYTHON_IMPORTS if result.program.language == "python" else ""
                yield Answer(is_honest, imports + result.program.source, "", result.program.language)
        if is_scalar and self.probe.depends_on_response and not self.probe.is_p_value:
            # A sum of ranks that is zero stays zero on any sample.
            for result in [result for result in honest[:1] if result.values.any()]:
                yield Answer(False, f"result <- c({repr(result.values.tolist())[1:-1]})", "pasted value", "r")
