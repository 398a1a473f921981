"""Student IDs as spreadsheets and registries write them."""

import re

from courses.integrations.roster.headers import normalize_key

PLACEHOLDER_PATTERN = re.compile(
    r"0*|x+|na|nan|nil|none|null|noid|noemail|notapplicable|notavailable|notassigned|unassigned|unknown|missing|"
    r"pending|tba|tbc|tbd|guest|yok|bilinmiyor|puudub|teadmata|" + normalize_key("ไม่มี")
)


def is_placeholder(text: str) -> bool:
    """Whether `text` stands for a missing value, as "N/A", "-" and "0000" do."""
    return bool(PLACEHOLDER_PATTERN.fullmatch(normalize_key(text)))


def normalize_student_id(text: str) -> str:
    """Returns "" for a placeholder, and strips the ".0" that pandas appends in a column with missing values."""
    return "" if is_placeholder(text) else re.sub(r"^(\d+)\.0$", r"\1", text)
