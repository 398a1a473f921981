"""JSON serialization of `Submission.answers`."""

import json
from collections.abc import Mapping

from grading.core.answers import Answer


def serialize_answers(answers: Mapping[str, Answer]) -> str:
    return json.dumps({part: answer.to_json() for part, answer in answers.items()})


def deserialize_answers(serialized: str) -> dict[str, Answer]:
    return {part: Answer.from_json(answer) for part, answer in json.loads(serialized).items()}
