"""Set-up of an author's draft."""

import numpy as np
import pandas as pd
from django.urls import reverse

from courses.accounts.models import User
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.structure import add_exercise, add_lesson
from courses.content.models import Course
from courses.enrolment.models import Role


def create_draft(row_count: int, password: str) -> str:
    """Returns the URL of the form of an exercise on a Poisson regression, whose variants resample the table."""
    course, rng = Course.objects.get(), np.random.default_rng(1)
    user = User.objects.create_user("author", password=password)
    draft = Draft(course.enrolments.create(user=user, name="Author", role=Role.INSTRUCTOR))
    frame = pd.DataFrame({name: rng.normal(size=row_count).round(2) for name in ("x", "z")})
    frame["group"], frame["y"] = rng.choice(list("abcd"), row_count), rng.poisson(np.exp(0.5 + 0.4 * frame["x"]))
    draft.write_file("data/counts.csv", frame.to_csv(index=False))
    lesson = add_lesson(draft, "Counts")
    model = {"data": "counts.csv", "formula": "y ~ x + z + group", "family": "poisson"}
    draft.write_yaml(f"{lesson}/exercises.yaml", ("models", "fit"), model)
    draft.write_yaml(f"{lesson}/exercises.yaml", ("displays", "table"), {"summary": {"model": "fit"}})
    exercise = {
        "prompt": "Give the rate ratio.",
        "number": {"model": "fit", "ratio": "x"},
        "solution": "It is {{ answer }}.\n\n::: show table :::",
        "variants": {"count": 100, "data": "resample"},
    }
    return reverse("courses:edit_exercise", args=[course.slug, lesson, add_exercise(draft, lesson, exercise)])
