"""The JSON Lines protocol of `fitmark grade`: exactly one response for each input line, valid or not."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from django.utils import translation
from pydantic import BaseModel, Field, ValidationError

from courses.content.issues import CourseValidationError, format_suggestion
from courses.content.source import CourseSource
from grading.core.answers import Answer
from grading.core.attachments import MAX_FILE_BYTES, get_suffix
from grading.core.verdicts import Status
from grading.feedback import get_feedback
from grading.grader import grade_answers
from grading.kinds import get_kind
from grading.kinds.code.programs import LANGUAGE_LABELS
from grading.questions import Question
from grading.sources.scripts.runner import use_sandbox
lazy from grading.sandbox import Sandbox

logger = logging.getLogger(__name__)

MAX_LINE_BYTES = 2**20
# For a request with "filename". JSON's escapes lengthen a file.
MAX_FILE_LINE_BYTES = 2 * MAX_FILE_BYTES
# JSON does not escape these, but some parsers treat them as line breaks.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class BadRequestError(Exception):
    """The request is malformed, as opposed to containing a wrong answer."""


class GradeRequest(BaseModel):
    exercise: str
    answer: Any
    locale: str | None = Field(None, pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,2}$")
    language: str | None = None
    variant: int | None = None
    filename: str | None = None

    @property
    def code_language(self) -> str:
        is_r_file = get_suffix(self.filename or "") in (".r", ".rmd")
        return (self.language or ("r" if is_r_file else "python")).lower()


class BatchGrader(ExitStack):
    """Builds questions and starts the sandbox lazily."""

    def __init__(self, course: CourseSource, secret: str, hidden_paths: Sequence[Path]) -> None:
        super().__init__()
        self._course = course
        self._secret = secret
        self._hidden_paths = hidden_paths
        self._questions: dict[tuple[str, int], Question] = {}
        self._question_iterators: dict[str, Iterator[Question]] = {}
        if any(lesson.spec.scripts for lesson in course.lessons):
            self.enter_context(use_sandbox(self._sandbox))

    def grade_lines(self, source: IO[bytes], sink: IO[bytes]) -> None:
        for line_number, line in enumerate(_read_lines(source), start=1):
            try:
                response = self._grade_request(_parse_request(line))
            except BadRequestError as error:
                response = _create_error_response(Status.INVALID, "bad-request", f"Line {line_number}: {error}")
            except CourseValidationError as course_error:
                response = _create_error_response(Status.ERROR, None, str(course_error))
            except Exception as error:  # One failure must not abort the remaining lines.
                logger.exception("Grading failed for input line %s.", line_number)
                response = _create_error_response(
                    Status.ERROR, None, f"Line {line_number} could not be marked: {error}"
                )
            sink.write(
                json.dumps(response, ensure_ascii=False).translate(_LINE_BREAKS).encode(errors="replace") + b"\n"
            )
            sink.flush()

    def _grade_request(self, request: GradeRequest) -> dict[str, Any]:
        self._validate_request(request)
        if request.exercise not in self._question_iterators:
            self._warm_up_sandbox(request)
        question = self._get_question(request.exercise, request.variant or 0)
        locale = translation.to_language(request.locale or "en")
        sandbox = self._sandbox if question.runs_code else None
        with translation.override(locale):
            verdict = grade_answers(question, _extract_answers(request, question), locale=locale, sandbox=sandbox)
            text = self._course.get_exercise_text(request.exercise, locale.partition("-")[0])
            messages = get_feedback(verdict, question, text)
        return {
            "status": verdict.status.value,
            "score": verdict.score,
            "read_as": verdict.read_as,
            "diagnosis": verdict.diagnosis,
            "feedback": " ".join(messages),
            "output": verdict.output,
        }

    def _validate_request(self, request: GradeRequest) -> None:
        exercises = self._course.exercises
        if request.exercise not in exercises:
            name = request.exercise[:100]
            raise BadRequestError(f'there is no exercise "{name}". {format_suggestion(name, exercises)}')
        variants = exercises[request.exercise].leader.variants
        if request.variant and request.variant not in (numbers := variants.numbers if variants else []):
            available = f"0 to {numbers[-2]} and {numbers[1]} to {numbers[-1]}" if numbers else "only variant 0"
            raise BadRequestError(f"{request.exercise} has no variant {request.variant}. It has {available}.")

    def _warm_up_sandbox(self, request: GradeRequest) -> None:
        """Starts the language's server concurrently with building the question."""
        parts = self._course.exercises[request.exercise].spec.all_parts
        if request.code_language in LANGUAGE_LABELS and any(get_kind(part.kind_name).runs_code for part in parts):
            self._sandbox.warm([request.code_language])

    def _get_question(self, slug: str, variant: int) -> Question:
        # Variants are drawn sequentially, so those before the requested one are built and cached too.
        iterator = self._question_iterators.pop(slug, None) or self._course.iter_questions(self._secret, only={slug})
        while (slug, variant) not in self._questions:
            question = next(iterator)
            self._questions[question.exercise, question.variant] = question
        self._question_iterators[slug] = iterator
        return self._questions[slug, variant]

    @cached_property
    def _sandbox(self) -> Sandbox:

        return self.enter_context(Sandbox(hidden_paths=self._hidden_paths))


def _read_lines(source: IO[bytes]) -> Iterator[bytes]:
    """Truncates a line over MAX_FILE_LINE_BYTES, and discards the remainder without buffering it."""
    while line := source.readline(MAX_FILE_LINE_BYTES + 1):
        rest = line
        while rest and len(line) > MAX_FILE_LINE_BYTES and not rest.endswith(b"\n"):
            rest = source.readline(MAX_LINE_BYTES)
        yield line


def _parse_request(line: bytes) -> GradeRequest:
    if len(line) > (max_bytes := MAX_FILE_LINE_BYTES if b'"filename"' in line else MAX_LINE_BYTES):
        raise BadRequestError(f"a line may have at most {max_bytes} bytes.")
    try:
        # Decimal preserves significant digits: 0.790 has three.
        fields = json.loads(line.decode("utf-8-sig"), parse_float=Decimal)
    except UnicodeDecodeError as error:
        raise BadRequestError("this is not UTF-8 text. Save the file as UTF-8.") from error
    except (ValueError, RecursionError, ArithmeticError) as error:
        raise BadRequestError(f"this is not a line of JSON ({getattr(error, 'msg', error)}).") from error
    if not isinstance(fields, dict):
        raise BadRequestError('a request is an object with "exercise" and "answer".')
    try:
        return GradeRequest.model_validate(fields)
    except ValidationError as error:
        raise BadRequestError(
            " ".join(f'"{detail["loc"][0]}": {detail["msg"]}.' for detail in error.errors())
        ) from error


def _extract_answers(request: GradeRequest, question: Question) -> dict[str, Answer]:
    ids = [part.id for part in question.parts]
    submitted = request.answer
    file_part_ids = [part.id for part in question.parts if part.kind.runs_code and request.filename]
    if request.filename and not file_part_ids:
        raise BadRequestError(f'"filename" needs a code exercise, and {question.exercise} is not one.')
    if file_part_ids and isinstance(submitted, str):
        submitted = dict.fromkeys(file_part_ids, submitted)
    elif len(ids) == 1 and not (isinstance(submitted, dict) and list(submitted) == ids):
        submitted = {ids[0]: submitted}
    if not isinstance(submitted, dict) or set(submitted) - set(ids):
        raise BadRequestError(f"the answer to {question.exercise} is an object with the keys {', '.join(ids)}.")
    language = request.code_language if question.runs_code else None
    return {
        part_id: Answer(_to_text(answer), language, request.filename if part_id in file_part_ids else None)
        for part_id, answer in submitted.items()
    }


def _to_text(answer: Any) -> str:
    return "" if answer is None else answer if isinstance(answer, str) else _to_json(answer)


def _to_json(value: Any) -> str:
    """Preserves each number's digits as written. An interpretation's blanks receive them as strings."""
    if isinstance(value, list):
        return f"[{', '.join(map(_to_json, value))}]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False, default=str)


def _create_error_response(status: Status, diagnosis: str | None, message: str) -> dict[str, Any]:
    return {
        "status": status.value,
        "score": 0.0,
        "read_as": "",
        "diagnosis": diagnosis,
        "feedback": message,
        "output": "",
    }
