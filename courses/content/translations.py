"""Translations contain only text. An outdated translation falls back to the original, with a warning.

An edit is therefore never blocked by a language that its author cannot write.
"""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise

from courses.content.documents import Document, YamlPath
from courses.content.embeds import find_embed_errors
from courses.content.file_reader import FileReader
from courses.content.issues import ValidationIssue, format_suggestion
from courses.content.outline import Outline, read_outline
from courses.content.specs import ExercisesFile, ExercisesTranslation
from grading.core.exercise_text import ExerciseText, find_placeholder_names
from grading.markup import find_displays, find_markup_errors


def parse_text_path(path: str) -> YamlPath:
    steps = pairwise(["", *path.split(".")])
    return tuple(int(step) if step.isdecimal() and parent in ("hints", "checks") else step for parent, step in steps)


def read_exercise_translations(
    reader: FileReader, lesson: str, spec: ExercisesFile
) -> dict[str, dict[str, ExerciseText]]:
    """By exercise id, then language."""
    originals = {exercise.id: exercise.text for exercise in spec.exercises}
    texts = {exercise: {reader.language: text} for exercise, text in originals.items()}
    for language, file in reader.find_translations(f"{lesson}/exercises.yaml").items():
        with reader.collect_errors():
            translation, document = reader.read_yaml(file, ExercisesTranslation, language)
            for exercise, text_spec in translation.exercises.items():
                if exercise not in originals:
                    message = (
                        f'there is no exercise "{exercise}" to translate. {format_suggestion(exercise, originals)}'
                    )
                    reader.warnings.append(document.create_issue(("exercises", exercise), message))
                    continue
                translated = ExerciseText.from_nested(text_spec.model_dump())
                usable = _filter_valid_texts(reader, document, exercise, translated, originals[exercise])
                reader.errors += [
                    document.create_issue(("exercises", exercise, *parse_text_path(path)), message)
                    for path, text in usable.items()
                    for message in find_embed_errors(reader, lesson, spec.displays, path, text)
                ]
                texts[exercise][language] = originals[exercise].apply_translation(usable)
    return texts


def _filter_valid_texts(
    reader: FileReader, document: Document, exercise: str, translated: ExerciseText, original: ExerciseText
) -> dict[str, str]:
    usable = {}
    for path, text in translated.items():
        yaml_path = ("exercises", exercise, *parse_text_path(path))
        # A translation must not disclose a value earlier than the original does (prompt, then hint, then solution).
        disclosed_names = {
            name
            for other, original_text in original.items()
            if _get_disclosure_stage(other) <= _get_disclosure_stage(path)
            for name in find_placeholder_names(original_text)
        }
        if path not in original:
            message = f'the original has no "{path}", so this is not shown. {format_suggestion(path, original)}'
            reader.warnings.append(document.create_issue(yaml_path, message))
        elif extra := [name for name in find_placeholder_names(text) if name not in disclosed_names]:
            message = f'the original does not print "{extra[0]}" here, so the original is shown. Remove or replace it.'
            reader.warnings.append(document.create_issue(yaml_path, message))
        elif dict(find_displays(text)).keys() != dict(find_displays(original[path])).keys():
            message = "the original has other displays here, so the original is shown. Show the same displays."
            reader.warnings.append(document.create_issue(yaml_path, message))
        else:
            reader.errors += [
                document.create_issue(yaml_path, message) for _, message in find_markup_errors(text, disclosed_names)
            ]
            usable[path] = text
    return usable


def _get_disclosure_stage(path: str) -> int:
    return 2 if path == "solution" else int(bool(re.match(r"hints\.|.*\.feedback$", path)))


def read_lesson_translations(reader: FileReader, original: Outline, spec: ExercisesFile) -> dict[str, Outline]:
    outlines = {reader.language: original}
    for language, file in reader.find_translations(original.file).items():
        with reader.collect_errors():
            outline = read_outline(file, reader.read_text(file, language))
            for sample in outline.samples:
                outline.add_error(
                    sample.line, f"a translation holds text only. Replace this with: @sample {sample.name}"
                )
            reader.errors += outline.errors
            _warn_of_differences(reader, outline, original, spec)
            if unknown := [name for name in find_placeholder_names(outline.markdown) if name not in spec.values]:
                line = outline.markdown.count("\n", 0, _find_value_offset(unknown[0], outline.markdown)) + 1
                message = f'there is no value "{unknown[0]}", so the original lesson is shown.'
                reader.warnings.append(
                    ValidationIssue(file, line, f"{message} {format_suggestion(unknown[0], spec.values)}")
                )
            else:
                reader.errors += [
                    ValidationIssue(file, *error) for error in find_markup_errors(outline.markdown, spec.values)
                ]
                outlines[language] = outline
    return outlines


def _find_value_offset(name: str, markdown: str) -> int:
    return next(re.finditer(rf"\{{\{{ *{re.escape(name)} *\}}\}}", markdown)).start()


def _warn_of_differences(reader: FileReader, outline: Outline, original: Outline, spec: ExercisesFile) -> None:
    comparisons: list[tuple[str, Mapping[str, int], Collection[str]]] = [
        ("@exercise {}", outline.exercises, original.exercises),
        ("@sample {}", outline.sample_references, {sample.name for sample in original.samples}),
        ("::: show {}", outline.displays, original.displays),
    ]
    for template, actual, expected in comparisons:
        for name in actual.keys() - expected:
            message = f'the original has no "{template.format(name)}". {format_suggestion(name, sorted(expected))}'
            reader.warnings.append(ValidationIssue(outline.file, actual[name], message))
        for name in set(expected) - actual.keys():
            reader.warnings.append(ValidationIssue(outline.file, 0, f'"{template.format(name)}" is missing. Add it.'))
    linked = {exercise.taught_at or original.preceding_anchors.get(exercise.id, "") for exercise in spec.exercises}
    for anchor in linked - {""} - outline.anchors.keys():
        reader.warnings.append(
            ValidationIssue(outline.file, 0, f"exercises link to {{#{anchor}}}. Add it to its heading.")
        )
