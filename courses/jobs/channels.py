"""Best-effort notifications between processes. They only reduce latency; the database is authoritative.

PostgreSQL uses LISTEN/NOTIFY. Processes that share a SQLite file are on one machine, so each listener opens a loopback
UDP port and registers it in the site's directory.
"""

import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
lazy import psycopg

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
# Delivered whenever a listener connects, because it may have missed earlier messages.
WILDCARD = "*"


def send_message(channel: str, message: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_notify(%s, %s)", [channel, message])
        return
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        for port_file in _list_port_files(channel):
            with suppress(OSError):
                sender.sendto(message.encode(), (LOOPBACK, int(port_file.name)))


def start_listener(channel: str, callback: Callable[[str], None]) -> None:
    """Calls `callback` with each message, from a daemon thread."""
    receive_messages = _receive_notifications if connection.vendor == "postgresql" else _receive_datagrams

    def listen_forever() -> None:
        while True:
            try:
                for message in receive_messages(channel):
                    callback(message)
            except Exception as error:
                logger.debug("Listener on channel %s failed: %s", channel, error)
                time.sleep(1)

    threading.Thread(target=listen_forever, name=channel, daemon=True).start()


def _receive_notifications(channel: str) -> Iterator[str]:

    with psycopg.connect(**connections[DEFAULT_DB_ALIAS].get_connection_params(), autocommit=True) as listener:
        listener.execute(f"LISTEN {channel}")
        yield WILDCARD
        for notification in listener.notifies():
            yield notification.payload


def _receive_datagrams(channel: str) -> Iterator[str]:
    _remove_stale_port_files(channel)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind((LOOPBACK, 0))
        _get_channel_directory(channel).mkdir(exist_ok=True)
        (_get_channel_directory(channel) / str(listener.getsockname()[1])).touch()
        yield WILDCARD
        while True:
            yield listener.recv(64).decode(errors="replace")


def _remove_stale_port_files(channel: str) -> None:
    for port_file in _list_port_files(channel):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe, suppress(OSError):
            probe.bind((LOOPBACK, int(port_file.name)))
            port_file.unlink()


def _list_port_files(channel: str) -> list[Path]:
    try:
        return [port_file for port_file in _get_channel_directory(channel).iterdir() if port_file.name.isdecimal()]
    except FileNotFoundError:
        return []


def _get_channel_directory(channel: str) -> Path:
    return settings.HOME / f".{channel}"
