import json

import click
lazy from allauth.account.adapter import get_adapter
lazy from django.core.exceptions import ValidationError
lazy from django.core.serializers.json import DjangoJSONEncoder

lazy from courses.accounts.models import User
lazy from courses.operations import personal_data
lazy from courses.operations.passwords import reset_password
lazy from courses.operations.personal_data import DataSubject
lazy from fitmark.bootstrap import open_site

ADMIN_HELP = "An administrator sees the whole status page, and may create courses."
COURSES_HELP = "May create courses, and so become their instructor."
roster_option = click.option(
    "--roster", is_flag=True, help="WHO is a student id or an e-mail address on class lists, and not a username."
)


@click.group()
def command() -> None:
    """Manage accounts: administrators, passwords, personal data."""


@command.command()
@click.argument("username")
@click.option("--name", default="", help="The name that others see.")
@click.option("--admin", is_flag=True, help=ADMIN_HELP)
@click.option("--create-courses", is_flag=True, help=COURSES_HELP)
def add(username: str, name: str, admin: bool, create_courses: bool) -> None:
    """Make an account, and print its first password."""

    open_site()

    if User.objects.filter(username__iexact=username).exists():
        raise click.ClickException(f"{username} already has an account. `fitmark user change` alters what it may do.")
    user = User(username=username, name=name, is_superuser=admin, can_create_courses=admin or create_courses)
    try:
        # Validate as sign-up does: the model's validator rejects Thai combining marks, and its normalization breaks
        # login.
        get_adapter().clean_username(username)
        user.clean_fields(exclude=["password", "username"])
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from error
    click.echo(f"Username: {user.username}\nPassword: {reset_password(user)}")


@command.command()
@click.argument("username")
@click.option("--admin/--no-admin", default=None, help=ADMIN_HELP)
@click.option("--create-courses/--no-create-courses", default=None, help=COURSES_HELP)
@click.option("--sign-in/--no-sign-in", default=None, help="An account that may not sign in keeps its work.")
def change(username: str, admin: bool | None, create_courses: bool | None, sign_in: bool | None) -> None:
    """Change what an account may do."""
    user = find_user(username)
    if admin and create_courses is None:
        create_courses = True
    for field, value in {"is_superuser": admin, "can_create_courses": create_courses, "is_active": sign_in}.items():
        if value is not None:
            setattr(user, field, value)
    user.save()
    click.echo(describe_user(user))


@command.command()
@click.argument("username")
def password(username: str) -> None:
    """Give an account a new random password, and sign it out everywhere."""
    user = find_user(username)

    click.echo(f"Username: {user.username}\nPassword: {reset_password(user)}")


@command.command("list")
def list_users() -> None:
    """List the accounts, and what each may do."""

    open_site()

    for user in User.objects.order_by("username").iterator():
        click.echo(describe_user(user))


@command.command()
@click.argument("who")
@roster_option
def export(who: str, roster: bool) -> None:
    """Write all that is stored about a person to standard output, as JSON."""
    subject = find_data_subject(who, roster)

    click.echo(json.dumps(personal_data.export_data(subject), cls=DjangoJSONEncoder, indent=2))


@command.command()
@click.argument("who")
@roster_option
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(who: str, roster: bool, yes: bool) -> None:
    """Delete a person's account, enrolments, work and marks permanently."""
    subject = find_data_subject(who, roster)

    for user in subject.accounts:
        click.echo(f"The account {describe_user(user)}")
    for enrolment in subject.enrolments:
        click.echo(
            f"Enrolment of {enrolment.name!r} in {enrolment.course.slug}, with {enrolment.submissions.count()} "
            f"submissions"
        )
    if not yes:
        click.confirm("Erase all this for good?", abort=True)
    click.echo(f"Erased {personal_data.erase_data(subject)} rows. Backups made before now still hold them.")


def find_user(username: str) -> User:

    open_site()

    user = User.objects.filter(username=username).first() or User.objects.filter(username__iexact=username).first()
    if user is None:
        raise click.ClickException(
            f"No account has the username {username}. `fitmark user list` shows those there are."
        )
    return user


def find_data_subject(who: str, on_roster: bool) -> DataSubject:

    open_site()

    subject = (
        personal_data.find_subject_by_identifier(who)
        if on_roster
        else personal_data.get_subject_by_account(find_user(who))
    )
    if not subject.accounts and not subject.enrolments:
        raise click.ClickException(f"No class list has the student id or address {who}.")
    return subject


def describe_user(user: User) -> str:
    flags = {
        "administrator": user.is_superuser,
        "creates courses": user.can_create_courses,
        "barred": not user.is_active,
    }
    return "\t".join(
        [user.username, repr(user.name), ", ".join(flag for flag, is_set in flags.items() if is_set)]
    ).strip()
