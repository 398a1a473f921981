import os

import click

from courses.operations.simulation.names import NAMES
lazy from courses.operations.demo import enqueue_background_load, get_or_load_demo_course, reset_demo_account
lazy from courses.operations.simulation.jobs import start_simulation
lazy from fitmark.authoring import show_progress
lazy from fitmark.bootstrap import open_site
lazy from fitmark.environment import get_home_directory
lazy from fitmark.serving.site import serve_site
lazy from fitmark.serving.web import get_listener_url, open_listener

PRODUCTION_VARIABLE_PREFIXES = (
    "DATABASE_URL",
    "CELERY_",
    "FITMARK_URL",
    "FITMARK_PROXY_",
    "FITMARK_SECRET_KEY",
    "FITMARK_OIDC_",
    "FITMARK_SMTP_URL",
    "FITMARK_MAIL_FROM",
)


@click.command()
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option(
    "--class-size",
    default=len(NAMES),
    type=click.IntRange(1, len(NAMES)),
    show_default=True,
    help="How many learners to simulate at the first start.",
)
def command(port: int, class_size: int) -> None:
    """Try Fitmark: serve the bundled courses on this machine.

    The demo is a site of its own, apart from the real one. It keeps your work between starts.
    """

    listener = open_listener("127.0.0.1", port)
    home = get_home_directory() / "demo"
    for name in [name for name in os.environ if name.startswith(PRODUCTION_VARIABLE_PREFIXES)]:
        del os.environ[name]
    os.environ["FITMARK_HOME"] = str(home)
    os.environ.setdefault("FITMARK_LOG_LEVEL", "WARNING")
    if not home.exists():
        click.echo(f"Setting up the demo in {home}", err=True)
    open_site()

    with show_progress("Fitting the course's models") as progress:
        course = get_or_load_demo_course(progress)
    instructor_password = reset_demo_account(course, "instructor")
    learner_password = reset_demo_account(course, "learner")
    enqueue_background_load()
    start_simulation(course, class_size)

    def print_banner() -> None:
        click.echo(
            f"Fitmark is running at {get_listener_url(listener)}\n\n"
            f"  Course code:  {course.join_code}\n"
            f"  Instructor:   instructor  {instructor_password}\n"
            f"  Learner:      learner  {learner_password}\n\n"
            "The course code is that of Generalized linear models. Introductory statistics and a simulated class\n"
            "are loaded in the background. The passwords are new at each start. Ctrl-C stops the demo."
        )

    serve_site(listener, print_banner)
