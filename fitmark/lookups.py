"""Resolves a command's course argument."""

import click

from courses.content.models import Course


def get_course(slug: str) -> Course:
    if course := Course.objects.filter(slug=slug).first():
        return course
    slugs = ", ".join(Course.objects.order_by("slug").values_list("slug", flat=True))
    hint = f"This site has: {slugs}." if slugs else "This site has none yet: see `fitmark load` and FITMARK_HOME."
    raise click.ClickException(f'There is no course "{slug}". {hint}')
