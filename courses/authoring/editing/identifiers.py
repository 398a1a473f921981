"""Ids for new and renamed lessons and exercises."""

import itertools
from collections.abc import Collection

from django.utils.text import slugify

from courses.enrolment.learners import fold_text

MAX_ID_STEM_LENGTH = 40


def create_unique_id(text: str, used_ids: Collection[str], default: str = "item") -> str:
    stem = slugify(fold_text(text))[:MAX_ID_STEM_LENGTH].strip("-_") or default
    # Case-insensitive, because a downloaded directory may be unpacked on such a file system.
    folded_ids = {used_id.casefold() for used_id in used_ids}
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    return next(candidate for candidate in itertools.chain([stem], numbered) if candidate not in folded_ids)
