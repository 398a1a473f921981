from django.contrib.auth.hashers import make_password

from benchmarks.sites import PASSWORD
from courses.accounts.models import User
from courses.content.models import Course
from courses.enrolment.models import Enrolment, Role


def create_enrolments(course: Course, learner_count: int) -> list[Enrolment]:
    """Create the users `instructor` and `learner0` onwards, and return the learners' enrolments."""
    password_hash = make_password(PASSWORD)
    instructor = User.objects.create(username="instructor", password=password_hash, is_superuser=True)
    course.enrolments.create(user=instructor, role=Role.INSTRUCTOR, name="Instructor")
    users = User.objects.bulk_create(
        User(username=f"learner{number}", password=password_hash) for number in range(learner_count)
    )
    return Enrolment.objects.bulk_create(
        Enrolment(course=course, user=user, name=f"Learner {n:04}", student_id=f"{n:07}", section=f"S{n % 20}")
        for n, user in enumerate(users)
    )
