"""Generates course directories: a starter course, or a lesson drafted from an author's data and model."""

from courses.authoring.drafting.drafts import DraftError, create_starter_course, draft_course

__all__ = ["DraftError", "create_starter_course", "draft_course"]
