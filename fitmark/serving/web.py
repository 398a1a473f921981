"""The application server: gunicorn, or waitress on Windows."""

import errno
import os
import socket
import sys
from contextlib import suppress
lazy import resource

import click
lazy import waitress
lazy from gunicorn.app.base import BaseApplication

from fitmark.bootstrap import configure
from fitmark.environment import read_environment
lazy from courses.jobs.wakeups import MAX_WAITER_COUNT
lazy from fitmark.serving.application import Application

# A thread that holds SQLite's write lock should not wait the default 5 ms to reacquire the GIL.
SWITCH_INTERVAL_SECONDS = 0.001


def open_listener(host: str, port: int) -> socket.socket:
    """Binds the port before slow startup work. It stays open, so requests queue while the server restarts."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            cause = f"Port {port} is in use by another program. Stop that program, or choose another with --port."
        else:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
            cause = f"Cannot listen on {host}, port {port}: {reason}."
        raise click.ClickException(cause) from error


def get_listener_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run_web_server(listener: socket.socket) -> None:
    configure()

    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    application = Application()
    thread_count = MAX_WAITER_COUNT + 100
    if sys.platform == "win32":
        waitress.serve(application, sockets=[listener], threads=thread_count, clear_untrusted_proxy_headers=False)
        return

    # Each long-polling client holds a file descriptor.
    with suppress(ValueError):
        hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 8192), hard_limit))
    environment = read_environment()
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": environment.web_processes,
        "worker_class": "gthread",
        "threads": thread_count,
        "worker_connections": 4000,
        "keepalive": 75,
        "graceful_timeout": 3,
        "control_socket_disable": True,
        # Whether a request came over TLS is decided once, in the settings.
        "secure_scheme_headers": {},
        "loglevel": "warning",
        "accesslog": "-" if environment.log_level == "DEBUG" else None,
    }

    class Gunicorn(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Application:
            return application

    Gunicorn().run()
