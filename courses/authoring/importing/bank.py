"""Converts a whole bank to lesson directories."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from courses.authoring.importing.exercises import group_replicas, list_distinct_variants, validate_variant
from courses.authoring.importing.lessons import Capacity, LessonWriter, create_id
from courses.authoring.importing.moodle_xml import BankQuestion, read_questions
from courses.authoring.importing.questions import ConvertedQuestion, convert_question, list_data_items
from courses.authoring.importing.reader import get_labels
from courses.authoring.importing.report import ImportReport, QuestionError
from courses.authoring.yaml_writer import dump_yaml
from courses.content.builder import ProgressCallback
from courses.content.files import COURSE_FILE, CourseFiles
from courses.content.outline import MAX_TITLE_LENGTH

MAX_ITEM_COUNT = 101  # Moodle allows 100 items in a data set.


@dataclass(frozen=True)
class ImportedBank:
    lesson_ids: list[str]
    contents: dict[str, bytes]  # by path in the course directory
    report: ImportReport

    def rename_lessons(self, used_names: Collection[str]) -> ImportedBank:
        """A copy in which no lesson directory has one of `used_names`."""
        new_ids: dict[str, str] = {}
        for old_id in self.lesson_ids:
            unavailable = {*used_names, *self.lesson_ids, *new_ids.values()}
            new_ids[old_id] = create_id(old_id, old_id, unavailable) if old_id in used_names else old_id
        paths = {path: path.partition("/") for path in self.contents}
        contents = {f"{new_ids[lesson]}/{rest}": self.contents[path] for path, (lesson, _slash, rest) in paths.items()}
        return ImportedBank(list(new_ids.values()), contents, self.report)

    def create_course_files(self, title: str, language: str) -> CourseFiles:
        course = {"id": create_id(title, "course", ()), "title": title[:MAX_TITLE_LENGTH], "language": language}
        return CourseFiles({COURSE_FILE: dump_yaml(course | {"lessons": self.lesson_ids}), **self.contents})


def import_bank(
    data: bytes,
    language: str = "en",
    capacity: Capacity | None = None,
    progress: ProgressCallback = lambda done, total: None,
) -> ImportedBank:
    """Raises BankError for an unreadable file. `language` is the course's; the report is in the active one."""
    labels, report, capacity = get_labels(language), ImportReport(), capacity or Capacity()
    questions = read_questions(data, report)
    max_item_count = _get_max_item_count(questions, capacity.variant_count)
    converted: list[ConvertedQuestion] = []
    for index, question in enumerate(questions, 1):
        try:
            result = convert_question(question, labels, max_item_count)
            for variant in result.variants:
                validate_variant(variant)
            converted.append(result)
        except QuestionError as error:
            report.skipped.append((question.name, str(error)))
        except RecursionError:
            report.skipped.append((question.name, _("Its text is nested too deeply.")))
        progress(index, 2 * len(questions))
    groups = group_replicas(converted)
    category_order = {category: index for index, category in enumerate(dict.fromkeys(g.category for g in groups))}
    groups.sort(key=lambda group: category_order[group.category])
    writer = LessonWriter(groups, capacity, labels.questions)
    for index, group in enumerate(groups, 1):
        try:
            writer.add_group(group, list_distinct_variants(group))
        except QuestionError as error:
            report.skipped += [(member.source.name, str(error)) for member in group.questions]
        else:
            report.question_count += len(group.questions)
            for member in group.questions:
                for message in member.resources.changes:
                    report.add_change(message, member.source.name)
        progress(len(groups) + index, 2 * len(groups))
    report.lesson_count = len(writer.lessons)
    report.exercise_count = sum(len(lesson.exercises) for lesson in writer.lessons)
    return ImportedBank([lesson.id for lesson in writer.lessons], dict(writer.generate_files()), report)


def _get_max_item_count(questions: Sequence[BankQuestion], variant_count: int) -> int:
    """The most data set items that each calculated question can keep, so that all questions fit the course."""
    sizes = [len(list_data_items(question.element)) or 1 for question in questions]
    # An exercise has an odd number of variants.
    limits = range(MAX_ITEM_COUNT, 1, -2)
    return next((limit for limit in limits if sum(min(size, limit) | 1 for size in sizes) <= variant_count), 1)
