from pathlib import Path

import click
lazy from django.core.validators import slug_re

lazy from courses.accounts.models import User
lazy from courses.assessment.loading.load_plan import LoadPlan
lazy from courses.assessment.loading.loader import StalePlanError, apply_plan, is_loaded, plan_load
lazy from courses.content.course_reader import read_course_file
lazy from courses.content.issues import CourseValidationError
lazy from courses.content.models import Course
lazy from courses.content.queries import load_course_files
lazy from courses.enrolment.models import Role
lazy from fitmark.authoring import echo_warnings, exit_with_errors, format_count, read_course_path, show_progress
lazy from fitmark.bootstrap import open_site
lazy from grading.sandbox import SandboxFailure


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--course", "slug", metavar="ID", help="The course to load into; by default the id in course.yaml.")
@click.option("--instructor", metavar="USERNAME", help="Make this account an instructor of the course.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
def command(folder: Path | None, slug: str | None, instructor: str | None, dry_run: bool) -> None:
    """Publish a course directory, or an edit of it, on the site.

    DIR is a course directory or a zip of one. Submissions are kept, and learners keep their variants.
    Without DIR, the stored files of --course are loaded again, which rebuilds keys that an upgrade has corrected.
    """
    if folder is None and slug is None:
        raise click.UsageError("Give DIR, or --course ID to load a course's stored files again.")

    open_site()

    if folder is not None:
        files = read_course_path(folder)
    elif stored_course := Course.objects.filter(slug=slug).first():
        files, folder = load_course_files(stored_course), Path()
    else:
        raise click.ClickException(f'There is no course "{slug}". Give DIR to load a new one.')
    user = User.objects.filter(username__iexact=instructor).first() if instructor else None
    if instructor and not user:
        raise click.ClickException(f'There is no account "{instructor}". Sign up on the site first.')
    if slug and not (slug_re.match(slug) and len(slug) <= 50):
        raise click.BadParameter("write up to 50 plain letters, digits and hyphens.", param_hint="--course")
    try:
        slug = slug or read_course_file(files)[0].id
        course = Course.objects.filter(slug=slug).first()
        if course and is_loaded(files, course):
            click.echo(f'The course "{slug}" is up to date.')
        else:
            with show_progress("Building") as progress:
                plan = plan_load(files, course, progress)
            echo_warnings(folder, plan.warnings)
            _print_plan(plan)
            if not dry_run:
                course = apply_plan(plan, slug, user)
                click.echo(f'Loaded "{course.title}" at /c/{slug}/, as version {course.version}.')
    except CourseValidationError as error:
        exit_with_errors(folder, error.errors, " Nothing was loaded.")
    except SandboxFailure as error:
        raise click.ClickException(f"The sandbox failed: {error} Try again, or see `fitmark doctor`.") from error
    except StalePlanError as error:
        raise click.ClickException("Somebody loaded this course meanwhile. Run the command again.") from error
    if dry_run or course is None:
        click.echo("Nothing was changed.")
        return
    if user:
        enrolment_fields = {"role": Role.INSTRUCTOR, "is_active": True}
        course.enrolments.update_or_create(
            user=user, defaults=enrolment_fields, create_defaults=enrolment_fields | {"name": str(user)}
        )
    click.echo(f"Learners join with the code {course.join_code}.")
    if not course.enrolments.filter(role=Role.INSTRUCTOR, is_active=True).exists():
        click.echo("The course has no instructor yet. Run this again with --instructor USERNAME.")


def _print_plan(plan: LoadPlan) -> None:

    for noun, changes in (("lesson", plan.lessons), ("exercise", plan.exercises), ("data set", plan.data_sets)):
        for verb, names in (("New", changes.added), ("Edited", changes.edited), ("Retired", changes.retired)):
            if names:
                name_list = f" ({', '.join(names)})" if len(names) <= 10 else ""
                click.echo(f"{verb}: {format_count(len(names), noun)}{name_list}")
        for old_name, new_name in changes.renamed.items():
            click.echo(f"Renamed: {noun} {old_name} to {new_name}")
    for key in plan.keys:
        change = "data and key change" if key.data_changed else "key changes"
        affected = f"{format_count(len(key.variants), 'variant')}, with {format_count(key.submissions, 'submission')}"
        click.echo(f"{key.exercise}: the {change} in {affected}.")
    if plan.affected_submission_count:
        click.echo("Marks stay as they are until an instructor regrades the submissions on the site.")
