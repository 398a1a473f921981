"""Applies the points that staff award against a rubric to a verdict."""

import math
from collections.abc import Mapping
from dataclasses import replace

from grading.core.verdicts import PartVerdict, Status, Verdict
from grading.questions import Question


def grade_by_rubric(
    question: Question, verdict: Verdict, part_id: str, awarded: Mapping[str, float], comment: str = ""
) -> Verdict:
    """`verdict` with the part `part_id` graded. `awarded` holds the points for each criterion."""
    criteria = dict(question.get_part(part_id).key.criteria)
    for name, points in awarded.items():
        if not 0 <= points <= criteria.get(name, -1):
            raise ValueError(f"The rubric does not allow {points} points for {name!r}.")
    score = math.fsum(awarded.values()) / math.fsum(criteria.values())
    previous = verdict.get_part(part_id)
    parameters = {**(previous.parameters if previous else {}), "awarded": dict(awarded), "comment": comment}
    graded = PartVerdict(Status.from_score(score), score, parameters=parameters)
    return verdict.replace_part(replace(graded, id=part_id))
