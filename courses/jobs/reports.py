"""Queries on grader heartbeats."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from courses.jobs.models import GraderReport


def get_active_graders() -> QuerySet[GraderReport]:
    return GraderReport.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=settings.LEASE_SECONDS))


def get_reported_sandbox_state() -> dict[str, dict[str, Any]]:
    """The serialized sandbox state, by language. Empty until a grader has reported."""
    reports = get_active_graders().exclude(languages={}).order_by("-seen_at")
    return reports.values_list("languages", flat=True).first() or {}
