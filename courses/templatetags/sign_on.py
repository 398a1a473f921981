from typing import Any

from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def get_sign_on_provider() -> dict[str, Any] | None:
    """None when single sign-on is off."""
    return {"name": settings.OIDC["name"]} if settings.OIDC else None
