"""Runs a learner's Python or R in a confined process, and returns serialized values. See docs/sandbox.md."""

from grading.sandbox.errors import SandboxFailure, SandboxUnavailable
from grading.sandbox.jobs import Cell, Ending, Job, Limits, Run, ScriptJob
from grading.sandbox.languages import LANGUAGES
from grading.sandbox.runner import LanguageState, Sandbox
from grading.sandbox.scripts import ScriptText, ScriptVariable
from grading.sandbox.sessions import ScriptSession
from grading.sandbox.values import FittedModel, Frame, LikelihoodFit, Numbers, Other, Plot, Series, UnfittedModel, Value

__all__ = [
    "LANGUAGES",
    "Cell",
    "Ending",
    "FittedModel",
    "Frame",
    "Job",
    "LanguageState",
    "LikelihoodFit",
    "Limits",
    "Numbers",
    "Other",
    "Plot",
    "Run",
    "Sandbox",
    "SandboxFailure",
    "SandboxUnavailable",
    "ScriptJob",
    "ScriptSession",
    "ScriptText",
    "ScriptVariable",
    "Series",
    "UnfittedModel",
    "Value",
]
