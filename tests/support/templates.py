"""Fails a test whose page looks up an attribute that an object lacks. Django renders such a lookup as empty text."""

import logging

import pytest
from django.contrib.auth.models import AnonymousUser
from django.template import VariableDoesNotExist
from django.template.context import BaseContext

# Templates use these as optional values: a context variable, a key, an index, or an attribute of an absent object.
OPTIONAL_CONTAINER_TYPES = (BaseContext, dict, list, tuple, str, type(None), AnonymousUser)


class MissingAttributeFilter(logging.Filter):
    def __init__(self):
        super().__init__()
        self.lookups = set()

    def filter(self, record):
        error = record.exc_info and record.exc_info[1]
        if isinstance(error, VariableDoesNotExist):
            name, owner = error.params
            is_record = hasattr(owner, "_fields")  # a NamedTuple has a fixed set of attributes
            if is_record or not isinstance(owner, OPTIONAL_CONTAINER_TYPES):
                self.lookups.add(f"{record.args[1]}: {owner.__class__.__name__}.{name}")
        # A handler that formats the error would take the repr of the whole context, which runs queries.
        return record.levelno > logging.DEBUG


@pytest.fixture(autouse=True)
def missing_template_attributes():
    """Yields the set of failed lookups, as "template: Class.attribute", which must be empty after the test."""
    logger, log_filter = logging.getLogger("django.template"), MissingAttributeFilter()
    level = logger.level
    logger.setLevel(logging.DEBUG)
    logger.addFilter(log_filter)
    yield log_filter.lookups
    logger.removeFilter(log_filter)
    logger.setLevel(level)
    assert not log_filter.lookups, f"Templates looked up missing attributes: {sorted(log_filter.lookups)}"
