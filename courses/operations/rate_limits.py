"""Rate limits per IP address, sized for a lecture hall behind one NAT.

allauth limits each username. Its per-IP limits take a lock and reject a request that waits a second for it, which
happens when a class signs in together. These limits count rows and take no lock.
"""

from datetime import timedelta
from functools import wraps
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.core.ratelimit import respond_429
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from courses.common.models import AddressCount
from courses.enrolment.access import View

WINDOW = timedelta(minutes=5)
MAX_COUNT_BY_ACTION = {"wrong password": 1000, "sign-up": 1500, "password reset": 1000}


def limit_rate(view: View, action: str, only_failed_sign_ins: bool = False) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if request.method != "POST":
            return view(request, **kwargs)
        now, key = timezone.now(), {"address": get_adapter().get_client_ip(request), "action": action}
        if AddressCount.objects.filter(**key, expires_at__gt=now).count() >= MAX_COUNT_BY_ACTION[action]:
            return respond_429(request)
        response = view(request, **kwargs)
        if not (only_failed_sign_ins and request.user.is_authenticated):
            AddressCount.objects.create(**key, expires_at=now + WINDOW)
        return response

    return wrapper
