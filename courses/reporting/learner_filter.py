"""The learners that a page covers, selected by its `section` parameter."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from courses.content.models import Course
from courses.enrolment.learners import Learner, fold_text, get_active_learners, list_learners
from courses.enrolment.models import Enrolment
from courses.enrolment.sections import collect_sections, is_in_section, parse_section


@dataclass(frozen=True)
class LearnerFilter:
    course: Course
    sections: list[str]
    section: str
    learners: list[Learner]

    @cached_property
    def by_id(self) -> dict[int, Learner]:
        return {learner.pk: learner for learner in self.learners}

    @property
    def enrolments(self) -> QuerySet[Enrolment]:
        """For use as a subquery: a list of ids could exceed the database's parameter limit."""
        return get_active_learners(self.course, self.section)

    @property
    def membership_filter(self) -> Q:
        """For rows already limited to the course's exercises. The negation makes SQLite use the exercise index."""
        return ~Q(enrolment__in=self.course.enrolments.exclude(pk__in=self.enrolments))

    @property
    def simulated_count(self) -> int:
        return sum(learner.is_simulated for learner in self.learners)

    def select_learners(self, learner_ids: set[int]) -> list[Learner]:
        return [learner for learner in self.learners if learner.pk in learner_ids]


def build_learner_filter(request: HttpRequest, course: Course) -> LearnerFilter:
    all_learners = list_learners(course)
    sections = sorted(collect_sections(learner.section for learner in all_learners), key=fold_text)
    # An unknown section matches no learner. Falling back to all learners could export the wrong class.
    section = parse_section(request.GET)
    return LearnerFilter(
        course, sections, section, [learner for learner in all_learners if is_in_section(learner.section, section)]
    )
