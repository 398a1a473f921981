"""Display names that distinguish the people of one course who share a name."""

from collections import Counter, defaultdict

from courses.enrolment.models import Enrolment


def get_disambiguated_names(course_id: int) -> dict[int, str]:
    """By enrolment id, for shared names only: the name with a unique student ID, address, username or row id."""
    enrolments = Enrolment.objects.filter(course=course_id)
    rows_by_name = defaultdict(list)
    for row in enrolments.values_list("pk", "name", "student_id", "email", "user__username"):
        rows_by_name[" ".join(row[1].casefold().split())].append(row)
    names = {}
    for rows in rows_by_name.values():
        if len(rows) > 1:
            counts = Counter(identifier for row in rows for identifier in set(row[2:]))
            for pk, name, *identifiers in rows:
                identifier = next((value for value in identifiers if value and counts[value] == 1), f"#{pk}")
                names[pk] = f"{name} ({identifier})"
    return names


def get_display_name(enrolment: Enrolment) -> str:
    return get_disambiguated_names(enrolment.course_id).get(enrolment.pk, enrolment.name)
