"""Variants whose resampled or simulated data were drawn from a data file that has since changed."""

import json

from courses.assessment.loading.load_plan import LoadPlan
from courses.content.models import StoredQuestion


def find_outdated_draws(plan: LoadPlan) -> list[str]:
    """The slugs of the exercises that have such variants, with the rest of each one's variant group."""
    if plan.course is None or not plan.data_sets.edited:
        return []
    originals = StoredQuestion.objects.filter(exercise__course=plan.course, is_current=True, variant=0)
    groups = set()
    for slug, old_body in originals.values_list("exercise__slug", "body"):
        bodies = plan.built.questions.get(plan.renames.get_new_slug(slug), {})
        if 1 not in bodies:
            continue
        old_tables, new_tables = json.loads(old_body)["tables"], json.loads(bodies[0])["tables"]
        is_changed = any(new_tables.get(name, csv) != csv for name, csv in old_tables.items())
        if is_changed and json.loads(bodies[1])["own_data"]:
            groups.add(plan.source.exercises[plan.renames.get_new_slug(slug)].group)
    return [slug for slug, exercise in plan.source.exercises.items() if exercise.group in groups]
