"""Renders a question's display as self-contained HTML.

Images are data URLs. With no URL of its own, a display is exactly as private as the text that embeds it.
"""

import hashlib

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from courses.content.displays.html import extract_text, format_data_url, render_display
from courses.content.displays.schemas import FileReference, ImageReference, Picture, deserialize_display, is_explorer
from courses.content.models import StoredDisplay
from grading.core.caches import MIB, cache_by_size


def render_question_display(body: str, caption: SafeString) -> SafeString:
    """`settings.QUESTION_DISPLAY_RENDERER`."""
    display = deserialize_display(body)
    if isinstance(display, ImageReference):
        try:
            url = _load_image_url(display.digest)
        except StoredDisplay.DoesNotExist:
            return caption
        if isinstance(display, FileReference):
            return format_html('<a download="{}" href="{}">{}</a>', display.name, url, caption)
        return format_html('<img src="{}" alt="{}">', url, extract_text(caption))
    # The display's name is not used, since in an option it could tell whether the option is right.
    element_id = "display-" + hashlib.sha256((body + caption).encode()).hexdigest()[:12]
    assets = render_to_string("courses/displays/assets.html", {"is_explorer": is_explorer(display)})
    return assets + render_display(display, caption, element_id)


@cache_by_size(16 * MIB, len)
def _load_image_url(digest: str) -> str:
    rows = StoredDisplay.objects.filter(name=ImageReference(digest=digest).stored_name)
    image = deserialize_display(rows.values_list("body", flat=True)[:1].get())
    assert isinstance(image, Picture)
    return format_data_url(image)
