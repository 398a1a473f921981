"""The items and variants on the papers of an assignment."""

from collections.abc import Sequence

from django.utils.translation import gettext

from courses.assessment.assignments.models import Assignment, Item
from courses.assessment.assignments.variants import assign_variants, get_assessed_pool
from courses.assessment.instances.draws import draw_items, ensure_instance, get_assigned_items, list_items
from courses.authoring.exporting.banks import create_bank_exercise
from courses.authoring.exporting.limitations import ExportError
from courses.authoring.exporting.paper.documents import Paper, PaperItem
from courses.enrolment.learners import get_active_learners


class _PaperItems:
    def __init__(self, assignment: Assignment, language: str) -> None:
        self.items = list_items(assignment)
        counted = [item for item in self.items if item.is_counted]
        if not counted:
            raise ExportError(gettext("The assignment has no exercise to print."))
        self.column_numbers = {item.pk: number for number, item in enumerate(self.items, start=1)}
        self.exercises = {item.pk: create_bank_exercise(item.exercise, language) for item in counted}

    def create_items(self, items: Sequence[Item], variants: Sequence[int]) -> list[PaperItem]:
        """Dropped items are left out."""
        return [
            PaperItem(self.exercises[item.pk], variant, item.points, self.column_numbers[item.pk])
            for item, variant in zip(items, variants, strict=True)
            if item.pk in self.exercises
        ]


def create_learner_papers(
    assignment: Assignment, enrolment_ids: Sequence[int], first_number: int, language: str
) -> list[Paper]:
    """Stores each learner's items and variants, so that the site and the paper agree from now on."""
    paper_items, papers = _PaperItems(assignment, language), []
    learners = get_active_learners(assignment.course).select_related("course").in_bulk(enrolment_ids)
    for number, enrolment_id in enumerate(enrolment_ids, start=first_number):
        if learner := learners.get(enrolment_id):
            ensure_instance(assignment, enrolment_id)
            items = get_assigned_items(assignment, [enrolment_id], paper_items.items)[enrolment_id]
            variants = assign_variants(learner, [item.exercise for item in items], assignment)
            papers.append(Paper(paper_items.create_items(items, variants), number, learner.name, learner.student_id))
    if not papers:
        raise ExportError(gettext("No learner matches."))
    return papers


def create_assignment_versions(assignment: Assignment, version_count: int, language: str) -> list[Paper]:
    paper_items, papers = _PaperItems(assignment, language), []
    for index in range(version_count):
        items = draw_items(assignment, f"version {index}", paper_items.items)
        pools = [(assignment.uses_variants and get_assessed_pool(item.exercise)) or [0] for item in items]
        papers.append(Paper(paper_items.create_items(items, [pool[index % len(pool)] for pool in pools]), index + 1))
    return papers
