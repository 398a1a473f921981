"""Build a lesson's questions from its specs and data."""

from grading.building.lessons import build_questions, compute_lesson_values, fit_model

__all__ = ["build_questions", "compute_lesson_values", "fit_model"]
