"""Runs the web server and grader of an initialized site."""

import gc
import socket
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.db import connections
from django.urls import get_resolver

from fitmark.serving.grader import run_grader
from fitmark.serving.supervisor import supervise_processes
from fitmark.serving.web import run_web_server
from fitmark.static import collect_static_files
lazy from courses.jobs.broker import load_transport


def serve_site(listener: socket.socket, print_banner: Callable[[], None]) -> None:
    collect_static_files()
    # Import every view before forking, so that a broken installation fails here and not in a restart loop.
    _ = get_resolver().reverse_dict
    targets: dict[str, Callable[[], None]] = {"web server": partial(run_web_server, listener)}
    if settings.BROKER_URL:
        load_transport()
    else:
        targets["grader"] = partial(run_grader_child, listener)
    print_banner()
    # A database connection must not cross a fork.
    connections.close_all()
    # Exclude imported objects from garbage collection, so that children share their pages and never scan them.
    gc.freeze()
    supervise_processes(targets)


def run_grader_child(listener: socket.socket) -> None:
    listener.close()
    run_grader()
