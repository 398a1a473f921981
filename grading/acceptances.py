"""Rules that give full credit to an answer that the key rejects, and their effect on a verdict.

A rule is applied to a finished verdict, and the verdict records what it replaced. So adding or withdrawing a rule
runs no code and needs no new key.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from grading.core.answers import Answer
from grading.core.diagnoses import get_authored_id
from grading.core.verdicts import (
    ANSWER_ACCEPTED,
    CONVERTED_ANSWER,
    ORIGINAL_ID,
    PartVerdict,
    Status,
    Verdict,
    sanitise_json,
)
from grading.kinds.code.methods import UNCONFIRMED_METHOD, is_method_diagnosis
from grading.kinds.interpretation.spec import InterpretationKey
from grading.kinds.options import OptionsKey
from grading.kinds.text import TextKey
from grading.quantities.keys import NumericKey
from grading.questions import Part, Question
from grading.revisions import QuestionRevision, convert_answer, match_parts

REPLACED_VERDICT = "replaced_verdict"
_HISTORY_PARAMETERS = (ORIGINAL_ID, CONVERTED_ANSWER)
_REJECTED_STATUSES = (Status.INCORRECT, Status.PARTIAL)


@dataclass(frozen=True)
class AcceptanceRule:
    """Matches by `diagnosis` and `parameters` in every variant, or else by `answer` wherever the key is the same."""

    part_id: str
    check_id: str | None = None  # a blank, or a check of code
    diagnosis: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    answer: str = ""  # as it was parsed; for code, a digest
    correct_answer: str = ""
    inputs_digest: str = ""  # still identifies the variant after its key is corrected

    def serialize(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    @classmethod
    def deserialize(cls, serialized: str) -> Self:
        return cls(**json.loads(serialized))


def propose_rules(question: Question, verdict: Verdict, answers: Mapping[str, Answer]) -> Iterator[AcceptanceRule]:
    """Every rule that would raise `verdict`, the more general first."""
    if not verdict.status.uses_attempt:
        return
    for part in question.parts:
        part_verdict = verdict.get_part(part.id)
        if not part_verdict or part_verdict.status not in _REJECTED_STATUSES or part.kind.needs_manual_grading:
            continue
        answer = answers.get(part_verdict.original_id)
        targets: list[tuple[str | None, PartVerdict]] = [
            (check.id, check) for check in part_verdict.checks if check.status in _REJECTED_STATUSES
        ]
        for check_id, target in targets or [(None, part_verdict)]:
            if _identifies_method(question, part, check_id, target):
                yield AcceptanceRule(part.id, check_id, target.diagnosis or "", _get_method_parameters(target))
            if target.read_as and not part.kind.runs_code:
                yield _create_answer_rule(question, part, check_id, target.read_as)
        has_pasted_value = any(check.diagnosis == "pasted-value" for check in part_verdict.checks)
        if part.kind.runs_code and answer and answer.text.strip() and not has_pasted_value:
            yield _create_answer_rule(question, part, None, _compute_code_digest(answer))


def apply_rules(
    question: Question, verdict: Verdict, answers: Mapping[str, Answer], rules: Sequence[AcceptanceRule]
) -> Verdict:
    """`verdict` with exactly `rules` applied: the effect of any earlier rule is undone first."""
    if not verdict.status.uses_attempt:
        return verdict
    parts_by_id = {part.id: part for part in question.parts}
    part_verdicts = []
    for stored in verdict.parts:
        part_verdict = _restore_part(stored)
        part_rules = [rule for rule in rules if rule.part_id == stored.id]
        if part_rules and part_verdict.status in _REJECTED_STATUSES and stored.id in parts_by_id:
            answer = answers.get(stored.original_id)
            part_verdict = _apply_to_part(question, parts_by_id[stored.id], part_verdict, answer, part_rules)
        part_verdicts.append(part_verdict)
    return verdict if tuple(part_verdicts) == verdict.parts else Verdict.from_parts(part_verdicts)


def convert_rule(rule: AcceptanceRule, old: QuestionRevision, new: QuestionRevision) -> AcceptanceRule | None:
    """`rule` with the ids of `new`, or None if its part or option has no counterpart there."""
    old_part, new_part = old.question.get_part(rule.part_id), match_parts(old, new).get(rule.part_id)
    if new_part is None or new_part.kind_name != old_part.kind_name:
        return None
    if new_part.id != old_part.id and old.get_prompts(old_part) != new.get_prompts(new_part):
        return None  # matched by position alone, so it may ask something else
    rule = replace(rule, part_id=new_part.id)
    if not isinstance(old_part.key, OptionsKey) or rule.diagnosis:
        return rule
    answer, correct_answer = (
        convert_answer(Answer(text), old, old_part, new, new_part) for text in (rule.answer, rule.correct_answer)
    )
    if answer is None:
        return None
    return replace(
        rule, answer=_sort_ids(answer.text), correct_answer=_sort_ids(correct_answer.text) if correct_answer else ""
    )


def parse_read_numbers(read_as: str) -> tuple[float, ...]:
    """The numbers in a numeric verdict's `read_as`. Empty for a blank answer, or a bound such as "< 2e-16"."""
    try:
        return tuple(map(float, read_as.split("; ")))
    except ValueError:
        return ()


def get_target_key(part: Part, check_id: str | None) -> Any:
    """The key of `part`, or of its blank `check_id`. None if it has no such blank."""
    if isinstance(part.key, InterpretationKey):
        return next((blank.key for blank in part.key.blanks if blank.id == check_id), None)
    return part.key


def _apply_to_part(
    question: Question, part: Part, verdict: PartVerdict, answer: Answer | None, rules: Sequence[AcceptanceRule]
) -> PartVerdict:
    def is_accepted(check_id: str | None, target: PartVerdict) -> bool:
        return target.status in _REJECTED_STATUSES and any(
            _matches_rule(rule, question, part, target, answer) for rule in rules if rule.check_id == check_id
        )

    is_part_accepted = is_accepted(None, verdict)
    checks = tuple(
        # An option's id is omitted, since its feedback would say why it is wrong.
        PartVerdict.correct(
            read_as="" if check.diagnosis == "wrong-option" else check.read_as, id=check.id, weight=check.weight
        )
        if is_part_accepted or is_accepted(check.id, check)
        else check
        for check in verdict.checks
    )
    if not is_part_accepted and checks == verdict.checks:
        return verdict
    combined = Verdict.from_parts(checks) if checks else Verdict(Status.CORRECT, 1.0)
    replaced = replace(verdict, parameters={}, output="", plots=()).to_json()
    return replace(
        verdict,
        status=combined.status,
        score=combined.score,
        diagnosis=ANSWER_ACCEPTED if combined.status is Status.CORRECT else combined.diagnosis,
        parameters={**verdict.parameters, REPLACED_VERDICT: replaced},
        checks=checks,
    )


def _restore_part(verdict: PartVerdict) -> PartVerdict:
    if REPLACED_VERDICT not in verdict.parameters:
        return verdict
    parameters = dict(verdict.parameters)
    original = PartVerdict.from_json(parameters.pop(REPLACED_VERDICT))
    return replace(
        original,
        parameters=parameters,
        output=verdict.output,
        plots=verdict.plots,
        id=verdict.id,
        weight=verdict.weight,
    )


def _matches_rule(
    rule: AcceptanceRule, question: Question, part: Part, target: PartVerdict, answer: Answer | None
) -> bool:
    if rule.diagnosis:
        has_diagnosis = (target.diagnosis, _get_method_parameters(target)) == (rule.diagnosis, rule.parameters)
        return has_diagnosis and _identifies_method(question, part, rule.check_id, target)
    key = get_target_key(part, rule.check_id)
    if part.kind.runs_code:
        is_same_answer = answer is not None and _compute_code_digest(answer) == rule.answer
    else:
        is_same_answer = key is not None and _is_same_answer(key, target.read_as, rule.answer)
    return is_same_answer and (
        # Listed variants are different questions, even where their keys coincide.
        (not question.text and _get_correct_answer(question, part, rule.check_id) == rule.correct_answer)
        or _compute_inputs_digest(question) == rule.inputs_digest
    )


def _is_same_answer(key: Any, read_as: str, accepted_answer: str) -> bool:
    if isinstance(key, TextKey):
        return key.matcher.normalise_text(read_as) == key.matcher.normalise_text(accepted_answer)
    if isinstance(key, NumericKey):
        values, accepted_values = parse_read_numbers(read_as), parse_read_numbers(accepted_answer)
        if values and len(values) == len(accepted_values):
            return all(map(key.is_within, values, ((value, value) for value in accepted_values), strict=True))
    return read_as == accepted_answer


def _identifies_method(question: Question, part: Part, check_id: str | None, target: PartVerdict) -> bool:
    """Whether the diagnosis of `target` means one computation, which can be recognised in every variant."""
    key, code = get_target_key(part, check_id), target.diagnosis
    if question.text and get_authored_id(code):
        return False  # each listed variant defines its own mistakes
    if isinstance(key, NumericKey):
        # A mistake is also diagnosed from a coarse rounding, but credit needs the digits that the key needs.
        values = parse_read_numbers(target.read_as)
        return bool(values) and any(
            (mistake.code, sanitise_json(mistake.parameters)) == (code, _get_method_parameters(target))
            and all(map(key.is_within, values, mistake.bands, strict=True))
            for mistake in key.mistakes
        )
    if part.kind.runs_code and check_id is not None:
        return is_method_diagnosis(code) and UNCONFIRMED_METHOD not in target.parameters
    return bool(get_authored_id(code))


def _get_method_parameters(target: PartVerdict) -> dict[str, Any]:
    return sanitise_json({name: value for name, value in target.parameters.items() if name not in _HISTORY_PARAMETERS})


def _create_answer_rule(question: Question, part: Part, check_id: str | None, answer: str) -> AcceptanceRule:
    return AcceptanceRule(
        part.id,
        check_id,
        answer=answer,
        correct_answer=_get_correct_answer(question, part, check_id),
        inputs_digest=_compute_inputs_digest(question),
    )


def _get_correct_answer(question: Question, part: Part, check_id: str | None) -> str:
    key = get_target_key(part, check_id)
    if part.kind.runs_code:
        # The same code suits any data, but not a task with other drawn values.
        return json.dumps(question.draw, sort_keys=True)
    if isinstance(key, NumericKey):
        return "; ".join(f"{value:.9g}" for value in key.values)
    if isinstance(key, OptionsKey):
        return ", ".join(sorted(key.correct_ids))
    return next(iter(part.kind.generate_samples(key))).answer.text


def _sort_ids(text: str) -> str:
    return ", ".join(sorted(text.split(", ")))


def _compute_inputs_digest(question: Question) -> str:
    return _compute_digest([question.text or question.variant, question.tables, question.draw, question.script_seed])


def _compute_code_digest(answer: Answer) -> str:
    return _compute_digest([answer.language, [line.rstrip() for line in answer.text.splitlines() if line.strip()]])


def _compute_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
