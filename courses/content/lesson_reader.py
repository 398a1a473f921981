"""Reads one lesson's files and validates their cross-references."""

import re
from collections.abc import Iterator

from courses.content.data_sets import DataRegistry
from courses.content.documents import Document, YamlPath
from courses.content.embeds import find_embed_errors
from courses.content.file_reader import FileReader
from courses.content.images import read_exercise_images, read_images
from courses.content.issues import ValidationIssue, format_suggestion
from courses.content.outline import MAX_TITLE_LENGTH, Outline, read_outline
from courses.content.source import DataSource, ExerciseSource, LessonSource
from courses.content.specs import ExercisesFile
from courses.content.translations import parse_text_path, read_exercise_translations, read_lesson_translations
from grading.core.exercise_text import find_placeholder_names
from grading.markup import find_markup_errors
from grading.quantities.spec import find_quantities
from grading.specs import ExerciseSpec


def read_lesson(reader: FileReader, registry: DataRegistry, lesson: str, *, is_draft: bool) -> LessonSource | None:
    """Returns None if the lesson cannot be parsed; the errors are then in `reader.errors`."""
    reader.check_file_names(lesson)
    outline = spec = None
    with reader.collect_errors():
        outline = read_outline(f"{lesson}/lesson.md", reader.read_text(f"{lesson}/lesson.md"))
        reader.errors += outline.errors
    with reader.collect_errors():
        spec, document = _read_exercises(reader, f"{lesson}/exercises.yaml")
    if outline is None or spec is None:
        return None
    reader.errors += _find_reference_errors(outline, spec, document)
    reader.errors += _find_text_errors(reader, lesson, spec, document)
    data, public_data = _read_data(reader, registry, lesson, spec, document)
    texts = read_exercise_translations(reader, lesson, spec)
    exercises = [
        ExerciseSource(
            slug=f"{lesson}/{exercise.id}",
            lesson=lesson,
            index=index,
            spec=exercise,
            leader=spec.get_draw_leader(exercise),
            texts=texts[exercise.id],
            images=read_exercise_images(reader, lesson, texts[exercise.id].values()),
            taught_at=exercise.taught_at or outline.preceding_anchors.get(exercise.id, ""),
            listed=tuple(_read_listed_variant(reader, lesson, index, other) for other in exercise.listed_exercises),
        )
        for index, exercise in enumerate(spec.exercises)
    ]
    exercises.sort(key=lambda exercise: outline.exercises.get(exercise.spec.id, len(outline.markdown)))
    outlines = read_lesson_translations(reader, outline, spec)
    images = read_images(reader, lesson, outlines.values())
    variants = [variant for exercise in exercises for variant in (exercise, *exercise.listed)]
    images |= {image.reference.stored_name: image for variant in variants for image in variant.images.values()}
    return LessonSource(
        lesson, is_draft, spec, document, outline, outlines, data, public_data, images, tuple(exercises)
    )


def _read_listed_variant(reader: FileReader, lesson: str, index: int, spec: ExerciseSpec) -> ExerciseSource:
    text = spec.text
    images = read_exercise_images(reader, lesson, [text])
    return ExerciseSource(f"{lesson}/{spec.id}", lesson, index, spec, spec, {reader.language: text}, images, "")


def _read_exercises(reader: FileReader, file: str) -> tuple[ExercisesFile, Document]:
    if file not in reader.files.contents:
        return ExercisesFile(), Document(file, {}, {})
    return reader.read_yaml(file, ExercisesFile)


def _find_reference_errors(outline: Outline, spec: ExercisesFile, document: Document) -> Iterator[ValidationIssue]:
    for noun, references, defined_names in [
        ("exercise", outline.exercises, [exercise.id for exercise in spec.exercises]),
        ("display", outline.displays, list(spec.displays)),
        ("sample", outline.sample_references, [sample.name for sample in outline.samples]),
    ]:
        for name in references.keys() - defined_names:
            yield ValidationIssue(
                outline.file, references[name], f'there is no {noun} "{name}". {format_suggestion(name, defined_names)}'
            )
    for line, message in find_markup_errors(outline.markdown, spec.values):
        yield ValidationIssue(outline.file, line, message)
    for index, exercise in enumerate(spec.exercises):
        if exercise.taught_at and exercise.taught_at not in outline.anchors:
            message = f'no heading has the anchor "{exercise.taught_at}".'
            hint = format_suggestion(exercise.taught_at, outline.anchors)
            yield document.create_issue(("exercises", index, "taught_at"), f"{message} {hint}")


def _find_text_errors(
    reader: FileReader, lesson: str, spec: ExercisesFile, document: Document
) -> Iterator[ValidationIssue]:
    """Validates titles, maths and embeds. `{{ name }}` references are validated when the question is built."""
    for index, exercise in enumerate(spec.exercises):
        if len(exercise.title) > MAX_TITLE_LENGTH or find_placeholder_names(exercise.title):
            message = f"a title is plain text of at most {MAX_TITLE_LENGTH} characters. Move the rest to the prompt."
            yield document.create_issue(("exercises", index, "title"), message)
        for prefix, variant in list_written_variants(exercise, index):
            for path, text in variant.text.items():
                messages = [message for _line, message in find_markup_errors(text, find_placeholder_names(text))]
                messages += find_embed_errors(reader, lesson, spec.displays, path, text)
                for message in messages:
                    yield document.create_issue((*prefix, *get_text_yaml_path(variant, path)), message)


def list_written_variants(exercise: ExerciseSpec, index: int) -> list[tuple[YamlPath, ExerciseSpec]]:
    """The exercise and each of its listed variants, with its YAML path."""
    path: YamlPath = ("exercises", index)
    listed = enumerate(exercise.listed_exercises)
    return [(path, exercise), *(((*path, "variants", "listed", position), other) for position, other in listed)]


def get_text_yaml_path(exercise: ExerciseSpec, path: str) -> YamlPath:
    """Converts an `ExerciseText` path to its YAML path, where parts are a list and each kind has a key."""
    steps = parse_text_path(path)
    if steps[0] != "parts":
        return (
            (steps[0], *steps[1:]) if steps[0] in ExerciseSpec.model_fields else (_get_kind_name(exercise, 0), *steps)
        )
    index = [part.id for part in exercise.all_parts].index(str(steps[1]))
    return ("parts", index, *([] if steps[2] == "prompt" else [_get_kind_name(exercise, index)]), *steps[2:])


def _get_kind_name(exercise: ExerciseSpec, part_index: int) -> str:
    return exercise.all_parts[part_index].kind_name


def _read_data(
    reader: FileReader, registry: DataRegistry, lesson: str, spec: ExercisesFile, document: Document
) -> tuple[dict[str, DataSource], tuple[DataSource, ...]]:
    """`LessonSource.data` and `LessonSource.public_data`."""
    uses: list[tuple[str, YamlPath, str]] = [
        (model.data, ("models", name, "data"), f"{model.formula} {model.weights or ''} {model.subset or ''}")
        for name, model in spec.models.items()
    ]
    uses += [
        (file, ("displays", name, display.kind_name), "")
        for name, display in spec.displays.items()
        for file in display.kind_spec.list_files()
    ]
    uses += [(file, ("scripts", name, "data"), "") for name, script in spec.scripts.items() for file in script.data]
    uses += [
        (test.data, ("tests", name, "data"), f"{test.formula} {test.weights or ''} {test.subset or ''}")
        for name, test in spec.tests.items()
        if test.data
    ]
    uses += [
        (
            quantity.data,
            (*path, "data"),
            " ".join(column.expressions) if (column := getattr(quantity, "column", None)) else "",
        )
        for path, quantity in find_quantities(spec)
        if quantity.data
    ]
    private_paths = {("scripts", name, "data") for name, script in spec.scripts.items() if script.tables}
    data, public_data = {}, {}
    for file, yaml_path, formula in uses:
        if spec.is_generated_table(file):
            continue
        with reader.collect_errors():
            data[file] = registry.load_data_set(file, lesson, document, yaml_path)
            if tuple(yaml_path) not in private_paths:
                public_data[data[file].name] = data[file]
            reader.errors += [
                warning for column, warning in data[file].warnings.items() if uses_column(formula, column)
            ]
    return data, tuple(public_data.values())


def uses_column(formula: str, column: str) -> bool:
    return bool(re.search(rf"(?<![\w.])({re.escape(column)}|\.)(?![\w.])", formula))
