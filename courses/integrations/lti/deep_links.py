"""Responses to LTI deep linking requests."""

import secrets
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django.core.cache import cache
lazy from pylti1p3.deep_link import DeepLink

from courses.assessment.assignments.models import Assignment
from courses.assessment.instances.draws import list_items
from courses.assessment.scores.totals import compute_possible_points
from courses.integrations.lti.keys import build_registration, get_validity_claims
from courses.integrations.lti.messages import ASSIGNMENT_PARAMETER, DEEP_LINKING, DeepLinking, build_assignment_tag
from courses.integrations.lti.models import Link

FRAME_RESULT_TTL_SECONDS = 300
MAX_MOODLE_GRADE = 100


def sign_deep_link_response(
    link: Link, deep_linking: DeepLinking, product_family: str, launch_url: str, targets: Sequence[Assignment | None]
) -> str:
    """None in `targets` denotes the course's home page."""
    signer = DeepLink(build_registration(link.platform), link.deployment_id, {"data": deep_linking.data})
    message = signer.get_message_jwt([]) | {
        **get_validity_claims(),
        "nonce": secrets.token_hex(16),  # the library's nonce leaks the MAC address
        f"{DEEP_LINKING}content_items": [
            _build_content_item(link, deep_linking, product_family, launch_url, target) for target in targets
        ],
    }
    return signer.encode_jwt({claim: value for claim, value in message.items() if value is not None})


def _build_content_item(
    link: Link, deep_linking: DeepLinking, product_family: str, launch_url: str, assignment: Assignment | None
) -> dict[str, Any]:
    item: dict[str, Any] = {
        "type": "ltiResourceLink",
        "title": str(assignment or link.course),
        "url": launch_url,
        "window": {"targetName": "_blank"},
    }
    if assignment:
        tag = build_assignment_tag(assignment.pk)
        item["custom"] = {ASSIGNMENT_PARAMETER: tag}
        points = compute_possible_points(assignment, list_items(assignment))
        if points and deep_linking.accept_lineitem:
            maximum = get_score_maximum(points, product_family)
            item["lineItem"] = {"label": assignment.title, "scoreMaximum": maximum, "resourceId": tag}
    return item


def get_score_maximum(points: Decimal, product_family: str) -> float:
    """Moodle accepts only an integer from 1 to 100 as the maximum grade of an activity.

    The nearest such integer best preserves the assignment's weight, and the platform rescales each score to it. A
    platform that sends no `product_family` may be Moodle.
    """
    if product_family not in ("", "moodle"):
        return float(points)
    return min(max(int(points.to_integral_value(ROUND_HALF_UP)), 1), MAX_MOODLE_GRADE)


def set_frame_result(frame: str, result: dict[str, str]) -> None:
    """The platform expects the response from the requesting iframe, which shares no cookies with this window."""
    if frame:
        cache.set(f"lti-frame:{frame}", result, FRAME_RESULT_TTL_SECONDS)


def get_frame_result(frame: str) -> dict[str, str] | None:
    return cache.get(f"lti-frame:{frame}")
