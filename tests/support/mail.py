"""A real SMTP server on loopback."""

import email
import email.policy
import re
from contextlib import contextmanager

import pytest
from aiosmtpd.controller import Controller

lazy from courses.jobs.models import Job, State
lazy from fitmark.mail_settings import read_mail_settings
lazy from tests.support.jobs import run_ready_jobs
lazy from tests.support.servers import find_free_port

SITE_URL = "https://stats.example.edu"
SENDER = "Statistics <stats@example.edu>"


class Mailbox:
    """An aiosmtpd handler. Set `recipient_reply` or `data_reply` to make the server refuse."""

    def __init__(self):
        self.port = find_free_port()
        self.messages, self.recipients = [], []
        self.recipient_reply = self.data_reply = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.recipient_reply or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        if self.data_reply:
            return self.data_reply.format(link=get_link(message))
        self.messages.append(message)
        self.recipients += envelope.rcpt_tos
        return "250 OK"


def get_link(message):
    return re.search(r"https?://\S+", message.get_content())[0]


@contextmanager
def serve_mailbox(**options):
    mailbox = Mailbox()
    controller = Controller(mailbox, "127.0.0.1", mailbox.port, **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


def configure_mail(settings, smtp_url):
    variables = {"FITMARK_SMTP_URL": smtp_url, "FITMARK_MAIL_FROM": SENDER, "FITMARK_URL": SITE_URL}
    mailer, settings.MAIL_FROM = read_mail_settings(variables)
    settings.MAILERS, settings.SITE_URL = {"default": mailer}, SITE_URL


def run_delayed_jobs():
    Job.objects.filter(state=State.QUEUED).update(not_before=None)
    return run_ready_jobs()


@pytest.fixture
def mailbox(settings):
    with serve_mailbox() as mailbox:
        configure_mail(settings, f"smtp+plain://127.0.0.1:{mailbox.port}")
        yield mailbox
