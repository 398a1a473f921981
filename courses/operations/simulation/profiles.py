"""Simulated learners. Each is seeded by its number, so a repeated job is deterministic."""

import random
from dataclasses import dataclass

from courses.content.models import Course
from courses.enrolment.models import Enrolment
from courses.operations.simulation.names import NAMES

SECTIONS = ["Simulated A", "Simulated B", "Simulated C"]
COMMON_MISTAKES = ["not-exponentiated", "log-odds", "odds", "wrong-coefficient", "percent-change", "wrong-reference"]


@dataclass(frozen=True)
class LearnerProfile:
    number: int
    ability: float  # on the logit scale
    progress: float  # the fraction of the course attempted
    max_attempts: int  # per exercise
    common_mistake: str  # a diagnosis code that it triggers more often than others
    inactive_days: float
    is_late: bool
    writes_code: bool


def generate_profile(number: int) -> LearnerProfile:
    rng = random.Random(f"learner {number}")
    ability = rng.gauss(0, 1.3)
    has_dropped_out = number % 9 == 4
    progress = min(0.9, max(0.1, rng.gauss(0.5 + 0.08 * ability, 0.12)))
    return LearnerProfile(
        number=number,
        ability=ability,
        progress=0 if number % 15 == 11 else progress / 2 if has_dropped_out else progress,
        max_attempts=rng.choice([2, 3, 3, 3, 4]),
        common_mistake=rng.choice(COMMON_MISTAKES),
        inactive_days=rng.uniform(8, 16) if has_dropped_out else rng.uniform(0.1, 5),
        is_late=number % 7 == 2,
        writes_code=number % 3 == 0,
    )


def get_or_create_enrolment(course: Course, number: int) -> Enrolment:
    """The enrolment has no account, so nobody can sign in as it."""
    defaults = {"name": NAMES[number], "section": SECTIONS[number // 2 % len(SECTIONS)]}
    enrolment, _ = course.enrolments.get_or_create(
        is_simulated=True, student_id=f"SIM-{number + 1:03}", defaults=defaults
    )
    return enrolment
