"""The base types of the exercises.yaml schema, and SpecError."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, SerializationInfo, StringConstraints

lazy from glmkit import GlmError

WITHOUT_TEXT = "without-text"


def _serialize_text(text: str, info: SerializationInfo) -> str:
    return "" if info.context == WITHOUT_TEXT else text


# Markdown. It is excluded from a question's fingerprint, so that editing text rebuilds nothing.
Text = Annotated[str, PlainSerializer(_serialize_text)]
Id = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$", max_length=60)]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=60)]
# A number or a level, or "$name" for a value drawn for the variant.
Cell = bool | int | float | str


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    def require_one_of(self, *fields: str) -> str:
        """The name of the only field of `fields` that is set. Raises ValueError unless there is exactly one."""
        present = [name for name in fields if getattr(self, name) is not None]
        if len(present) != 1:
            all_keys, present = ([self._get_yaml_key(name) for name in names] for names in (fields, present))
            suffix = f", not {' and '.join(present)} together" if present else ""
            raise ValueError(f"Give exactly one of {', '.join(all_keys)}{suffix}.")
        return present[0]

    @classmethod
    def _get_yaml_key(cls, field: str) -> str:
        return cls.model_fields[field].alias or field


class AuthoredMistake(Spec):
    """The fields that an author's own mistake has in every kind."""

    feedback: Text = ""
    credit: float = Field(0, ge=0, lt=1, description="The fraction of the points that this answer earns.")


class SpecError(Exception):
    """An error in exercises.yaml. `path` holds the keys and list indices that lead to it."""

    def __init__(self, path: tuple[str | int, ...], message: str, *, is_absolute: bool = False) -> None:
        super().__init__(message)
        self.path = path
        self.message = message
        self.is_absolute = is_absolute


class FatalSpecError(SpecError):
    """An error that stops the build even in a drawn variant, where any other SpecError only rejects the draw."""

    def __init__(self, path: tuple[str | int, ...], message: str) -> None:
        super().__init__(path, message, is_absolute=True)


@contextmanager
def add_error_path(*path: str | int, is_absolute: bool = False) -> Iterator[None]:
    """Prefix `path` to any SpecError or GlmError raised in the block."""

    try:
        yield
    except SpecError as error:
        if error.is_absolute:
            raise
        raise SpecError((*path, *error.path), error.message, is_absolute=is_absolute) from error
    except GlmError as error:
        raise SpecError(path, str(error), is_absolute=is_absolute) from error


def create_unknown_name_error(category: str, name: Any, valid_names: Any) -> SpecError:
    name_list = ", ".join(map(str, valid_names)) or "none"
    return SpecError((), f'There is no {category} "{name}". There are: {name_list}.')
