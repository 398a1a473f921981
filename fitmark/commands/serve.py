import click
lazy from django.conf import settings

lazy from courses.accounts.models import User
lazy from fitmark.bootstrap import configure, open_site
lazy from fitmark.serving.site import serve_site
lazy from fitmark.serving.web import get_listener_url, open_listener


@click.command()
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
def command(port: int, host: str) -> None:
    """Serve the real site, with production defaults.

    The site is set up or upgraded first if it needs to be. Without a broker it grades code too.
    """

    configure()
    listener = open_listener(host, port)
    open_site()

    def print_banner() -> None:
        click.echo(f"Fitmark is running at {get_listener_url(listener)}")
        if settings.SITE_URL:
            click.echo(f"Its public URL is {settings.SITE_URL}/")
        else:
            click.echo("It answers only to localhost. Set FITMARK_URL to give it a public URL.")
        if settings.BROKER_URL:
            click.echo("Code is graded by `fitmark worker`: run at least one.")
        if not User.objects.filter(is_superuser=True).exists():
            click.echo("There is no administrator yet. Make one with: fitmark user add NAME --admin")

    serve_site(listener, print_banner)
