"""Groups converted questions into exercises, and writes each as YAML."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from pydantic import ValidationError

from courses.authoring.importing.questions import ConvertedQuestion
from courses.authoring.importing.reader import Part, Variant
from courses.authoring.importing.report import QuestionError
from courses.authoring.importing.yaml_emitter import format_list_item
from courses.content.outline import MAX_TITLE_LENGTH
from grading.core.exercise_text import PLACEHOLDER
from grading.core.schema import SpecError
from grading.kinds import get_kind
from grading.kinds.rules import RulesKind
from grading.markup import find_images, find_markup_errors
from grading.specs import MAX_PARTS

# R/exams names a question "R<replica> Q<position> : <title>", and omits the replica if there is only one.
_REPLICA_NAME = re.compile(r"(?:R\d+ )?(Q\d+) : (.+)")


@dataclass
class QuestionGroup:
    """The questions that become one exercise."""

    title: str
    category: tuple[str, ...]
    questions: list[ConvertedQuestion]


def group_replicas(questions: Sequence[ConvertedQuestion]) -> list[QuestionGroup]:
    groups: dict[object, QuestionGroup] = {}
    positions: dict[tuple[str, ...], set[str | None]] = defaultdict(set)
    for index, question in enumerate(questions):
        name, category = question.source.name, question.source.category
        match = _REPLICA_NAME.fullmatch(name) if question.variants else None
        positions[category].add(match[1] if match else None)
        structure = tuple((part.id, part.kind_name) for variant in question.variants[:1] for part in variant.parts)
        key: object = (category, match[1], match[2], structure) if match else index
        groups.setdefault(key, QuestionGroup(match[2] if match else name, category, [])).questions.append(question)
    replica_counts = Counter(key[:3] for key in groups if isinstance(key, tuple))
    for key, group in groups.items():
        if isinstance(key, tuple) and replica_counts[key[:3]] > 1:
            _add_change(group.questions, _("Replicas with different parts became separate exercises."))
        # A category that holds one exercise's replicas stands for that exercise, and its parent for the lesson.
        if len(positions[group.category]) == 1 and None not in positions[group.category]:
            group.category = group.category[:-1]
    return list(groups.values())


def list_distinct_variants(group: QuestionGroup) -> list[Variant]:
    """A variant in both pools would show an assessed key in practice."""
    variants: dict[str, Variant] = {}
    for question in group.questions:
        for variant in question.variants:
            if variants.setdefault(repr(variant), variant) is not variant:
                question.resources.add_change(_("A variant that repeats an earlier one was merged with it."))
    return list(variants.values())


def validate_variant(variant: Variant) -> None:
    if len(variant.parts) > MAX_PARTS:
        raise QuestionError(_("It has over %(count)d parts.") % {"count": MAX_PARTS})
    try:
        for part in variant.parts:
            kind = get_kind(part.kind_name)
            spec = kind.spec_type.model_validate(_dump_kind(part, {})[part.kind_name])
            if isinstance(kind, RulesKind):
                kind.create_checked_key(spec)
    except ValidationError as error:
        detail = error.errors()[0]
        raise QuestionError(f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}.") from error
    except SpecError as error:
        raise QuestionError(_("No answer earns full marks.")) from error


def dump_exercise(exercise_id: str, group: QuestionGroup, variants: Sequence[Variant]) -> str:
    """One item of the list `exercises`."""
    option_ids: dict[str, dict[tuple[str, int], str]] = defaultdict(dict)
    original, *listed = (_dump_variant(variant, option_ids) for variant in variants)
    exercise = {"id": exercise_id, "title": _create_title(group), **original}
    if listed:
        exercise["variants"] = {"listed": listed}
    comments = dict.fromkeys(comment for question in group.questions for comment in question.comments)
    lines = ("".join(filter(str.isprintable, line)) for comment in comments for line in comment.splitlines())
    return "\n" + "".join(f"  # {line}\n" for line in lines) + format_list_item(exercise)


def _add_change(questions: Iterable[ConvertedQuestion], message: str) -> None:
    for question in questions:
        question.resources.add_change(message)


def _create_title(group: QuestionGroup) -> str:
    title = group.title[:MAX_TITLE_LENGTH]
    if re.search(r"[$\[{:]", title) and (
        PLACEHOLDER.search(title) or ":::" in title or find_images(title) or any(find_markup_errors(title, ()))
    ):
        title = " ".join(re.sub(r"[$\[\]{}:]", " ", title).split())
    if title != group.title:
        _add_change(group.questions, _("Its name was shortened or lost its markup, to serve as a title."))
    return title


def _dump_variant(variant: Variant, option_ids: dict[str, dict[tuple[str, int], str]]) -> dict[str, Any]:
    parts = [
        {"id": part.id, "prompt": part.prompt, "weight": part.weight, **_dump_kind(part, option_ids[part.id])}
        for part in variant.parts
    ]
    answer = {"parts": parts} if variant.parts[0].id else {(name := variant.parts[0].kind_name): parts[0][name]}
    optional = {"hints": variant.hints, "solution": variant.solution}
    return {"prompt": variant.prompt, **answer, **{key: value for key, value in optional.items() if value}}


def _dump_kind(part: Part, option_ids: dict[tuple[str, int], str]) -> dict[str, Any]:
    """An option has one id in all variants, so reports count it once, and a fixed answer is recognised as fixed."""
    if "options" not in part.spec:
        return {part.kind_name: part.spec}
    options, counts = {}, Counter[str]()
    for option in part.spec["options"]:
        counts[option["text"]] += 1
        repeat_count, letter = divmod(len(option_ids), 26)
        new_id = f"{chr(ord('a') + letter)}{repeat_count or ''}"
        options[option_ids.setdefault((option["text"], counts[option["text"]]), new_id)] = option
    return {part.kind_name: part.spec | {"options": options}}
