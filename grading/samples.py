"""Answers with expected verdicts, for a question's self-test."""

from collections.abc import Mapping
from dataclasses import dataclass

from grading.core.answers import Answer
from grading.core.verdicts import Status, Verdict
from grading.questions import Question


@dataclass(frozen=True, slots=True)
class Sample:
    """Answers to every part. `status` and `diagnosis` (unless None) apply to `part`; the other parts are correct."""

    answers: Mapping[str, Answer]
    status: Status
    diagnosis: str | None
    part: str

    def find_mismatch(self, verdict: Verdict) -> str | None:
        """How the verdict differs from the one expected, for the author."""
        actual = verdict.get_part(self.part) or verdict
        wrong = {Status.INCORRECT, Status.PARTIAL}
        if (actual.status is self.status or {actual.status, self.status} == wrong) and (
            self.diagnosis in (None, actual.diagnosis)
        ):
            return None
        return (
            f"The answer {self.answers[self.part].text[:80]!r} should be "
            f"{_format_outcome(self.status, self.diagnosis)}, "
            f"but is {_format_outcome(actual.status, actual.diagnosis)}."
        )


def generate_sample_answers(question: Question) -> list[Sample]:
    """The key first, then for each part every derived mistake and an invalid answer."""
    by_part = {part.id: list(part.kind.generate_samples(part.key)) for part in question.parts}
    correct_answers = {part_id: samples[0].answer for part_id, samples in by_part.items() if samples}
    return [
        Sample({**correct_answers, part_id: sample.answer}, sample.status, sample.diagnosis, part_id)
        for part_id, samples in by_part.items()
        for sample in samples
    ]


def _format_outcome(status: Status, diagnosis: str | None) -> str:
    return f"{status} ({diagnosis})" if diagnosis else status
