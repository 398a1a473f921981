"""Compares two revisions of one question, so that an answer to the earlier can be graded against the later."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from grading import markup
from grading.core.answers import Answer
from grading.core.embeds import replace_displays_by_captions
from grading.core.exercise_text import PLACEHOLDER, ExerciseText
from grading.kinds.interpretation.spec import BLANK, InterpretationKey
from grading.kinds.options import OptionsKey
from grading.questions import Part, Question

# What an answer can depend on: a printed value, a name in code font, or a literal number with its sign.
GIVEN = re.compile(rf"{PLACEHOLDER.pattern}|`[^`\n]+`|(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*")
DISPLAY_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
OPTION_TEXT_PATH = re.compile(r"(?:blanks\.[\w-]+\.)?options\.[\w-]+\.text")
OPTION_ID = re.compile(r"\w[\w-]*")


@dataclass(frozen=True)
class QuestionRevision:
    question: Question
    text: ExerciseText

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", self.question.get_text(self.text))

    def get_prompts(self, part: Part) -> list[str]:
        part_text = self.text.get_part(part.id)
        part_prompt = "" if part_text is self.text else part_text.prompt
        return [self.text.prompt, part_prompt, BLANK.sub("…", part_text.get("sentence", ""))]

    def get_givens(self, markdown: str) -> list[str]:
        """The values that `markdown` prints, in order, and then the numbers of each of its displays."""
        matches = GIVEN.finditer(replace_displays_by_captions(markdown))
        bodies = (self.question.displays.get(name, "") for name, _caption in markup.find_displays(markdown))
        return [
            *(markup.fill_placeholders(match[0], self.question.values, "en") for match in matches),
            *(" ".join(DISPLAY_NUMBER.findall(body)) for body in bodies if body),
        ]


def match_parts(old: QuestionRevision, new: QuestionRevision) -> dict[str, Part]:
    """The new part for each old part id: by prompt, then by id, then in order among those left of its kind."""
    matches: dict[str, Part] = {}
    for kind_name in {part.kind_name for part in old.question.parts}:
        old_prompts, new_prompts = (
            {
                part.id: "\n".join(revision.get_prompts(part)[1:]).strip()
                for part in revision.question.parts
                if part.kind_name == kind_name
            }
            for revision in (old, new)
        )
        ids = _match_ids(old_prompts, new_prompts)
        unmatched_old_ids = [part_id for part_id in old_prompts if part_id not in ids]
        unmatched_new_ids = [part_id for part_id in new_prompts if part_id not in ids.values()]
        ids.update(zip(unmatched_old_ids, unmatched_new_ids, strict=False))
        matches |= {old_id: new.question.get_part(new_id) for old_id, new_id in ids.items()}
    # A part whose kind has changed keeps its id.
    matched_ids = {part.id for part in matches.values()}
    old_ids = {part.id for part in old.question.parts} - matches.keys()
    return matches | {part.id: part for part in new.question.parts if part.id in old_ids - matched_ids}


def have_givens_changed(old: QuestionRevision, old_part: Part, new: QuestionRevision, new_part: Part) -> bool:
    """Whether a value that `old_part` printed is gone or has moved. A value that was only added is no change."""
    old_givens, new_givens = (
        revision.get_givens("\n".join(revision.get_prompts(part)))
        for revision, part in ((old, old_part), (new, new_part))
    )
    remaining_givens = iter(new_givens)
    if not all(given in remaining_givens for given in old_givens):
        return True
    return bool(Counter(_get_option_givens(old, old_part)) - Counter(_get_option_givens(new, new_part)))


def have_data_changed(old: Question, new: Question) -> bool:
    return any(new.tables.get(name, table) != table for name, table in old.tables.items())


def convert_answer(
    answer: Answer, old: QuestionRevision, old_part: Part, new: QuestionRevision, new_part: Part
) -> Answer | None:
    """`answer` with the ids of `new_part`, or None if it uses an option or blank that has no counterpart."""
    if old_part.kind_name != new_part.kind_name and not {old_part.kind_name, new_part.kind_name} <= {
        "choice",
        "multiple_choice",
    }:
        return None
    old_text, new_text = old.text.get_part(old_part.id), new.text.get_part(new_part.id)
    if isinstance(old_part.key, OptionsKey):
        converted = _convert_options(answer.text, old_part.key, old_text, new_part.key, new_text)
    elif isinstance(old_part.key, InterpretationKey):
        converted = _convert_blanks(answer.text, old_part.key, old_text, new_part.key, new_text)
    else:
        return answer
    return None if converted is None else Answer(converted, answer.language)


def _match_ids(old_texts: Mapping[str, str], new_texts: Mapping[str, str]) -> dict[str, str]:
    """New ids by old id. A unique text outranks an id, since two ids may have been swapped."""
    old_counts, new_counts = Counter(old_texts.values()), Counter(new_texts.values())
    new_ids = {text: new_id for new_id, text in new_texts.items() if text and old_counts[text] == new_counts[text] == 1}
    matches = {old_id: new_ids[text] for old_id, text in old_texts.items() if text in new_ids}
    unmatched_ids = (old_texts.keys() - matches.keys()) & (new_texts.keys() - set(matches.values()))
    return matches | {unchanged_id: unchanged_id for unchanged_id in unmatched_ids}


def _get_option_givens(revision: QuestionRevision, part: Part) -> Iterator[str]:
    for path, markdown in revision.text.get_part(part.id).items():
        if OPTION_TEXT_PATH.fullmatch(path):
            yield from revision.get_givens(markdown)


def _convert_options(
    answer_text: str, old_key: OptionsKey, old_text: ExerciseText, new_key: OptionsKey, new_text: ExerciseText
) -> str | None:
    old_labels, new_labels = (
        {option.id: text.get(f"options.{option.id}.text", "") for option in key.options}
        for key, text in ((old_key, old_text), (new_key, new_text))
    )
    # Never by position: a replaced option would earn points for a statement that the learner did not select.
    new_ids = _match_ids(old_labels, new_labels)
    if not set(OPTION_ID.findall(answer_text)) <= new_ids.keys():
        return None
    return OPTION_ID.sub(lambda match: new_ids[match[0]], answer_text)


def _convert_blanks(
    answer_text: str,
    old_key: InterpretationKey,
    old_text: ExerciseText,
    new_key: InterpretationKey,
    new_text: ExerciseText,
) -> str | None:
    old_blanks, new_blanks = ({blank.id: blank for blank in key.blanks} for key in (old_key, new_key))
    old_ids, new_ids = (BLANK.findall(text.get("sentence", "")) for text in (old_text, new_text))
    if new_blanks.keys() <= old_blanks.keys():
        old_ids = new_ids = list(new_blanks)
    elif set(old_ids) != old_blanks.keys() or set(new_ids) != new_blanks.keys() or len(old_ids) != len(new_ids):
        return None
    try:
        values = json.loads(answer_text)
        submitted_values = [str(values[old_id]) for old_id in old_ids]
    except ValueError, KeyError, TypeError:
        return None
    converted: dict[str, str | None] = {}
    for old_id, new_id, value in zip(old_ids, new_ids, submitted_values, strict=True):
        match old_blanks[old_id].key, new_blanks[new_id].key:
            case OptionsKey() as old_options, OptionsKey() as new_options:
                converted[new_id] = _convert_options(
                    value,
                    old_options,
                    old_text.get_subtree(f"blanks.{old_id}"),
                    new_options,
                    new_text.get_subtree(f"blanks.{new_id}"),
                )
            case _:
                converted[new_id] = value if old_blanks[old_id].is_number == new_blanks[new_id].is_number else None
    return None if None in converted.values() else json.dumps(converted, ensure_ascii=False)
