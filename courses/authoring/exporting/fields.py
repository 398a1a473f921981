"""A question in terms that every export format shares: HTML, and fields with ordered lists of answers."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from courses.authoring.exporting.limitations import Limitation


@dataclass(frozen=True)
class NumberAnswer:
    value: float | None  # None matches every number
    tolerance: float
    credit: float
    feedback: str = ""


@dataclass(frozen=True)
class Units:
    multipliers: Sequence[tuple[str, float]]
    penalty: float
    is_penalty_of_maximum: bool
    is_prefix: bool
    is_listed: bool


@dataclass(frozen=True)
class NumberField:
    answers: Sequence[NumberAnswer]  # the first match sets the score
    units: Units | None = None


@dataclass(frozen=True)
class TextAnswer:
    pattern: str  # * matches any text, and \* an asterisk
    credit: float
    feedback: str = ""


@dataclass(frozen=True)
class TextField:
    answers: Sequence[TextAnswer]  # the first match sets the score
    is_case_sensitive: bool


@dataclass(frozen=True)
class ChoiceAnswer:
    label: str
    credit: float
    feedback: str = ""


@dataclass(frozen=True)
class ChoiceField:
    answers: Sequence[ChoiceAnswer]
    is_multiple: bool = False  # the credits of the selected answers are added
    is_inline: bool = False


@dataclass(frozen=True)
class EssayField:
    rubric: str
    file_types: Sequence[str] = ()


type GradedField = NumberField | TextField | ChoiceField
type Field = GradedField | EssayField


@dataclass(frozen=True)
class Slot:
    """A field's position in the HTML of its part."""

    field: Field
    weight: float = 1.0  # relative to the part's other slots


@dataclass(frozen=True)
class AnswerLayout:
    """How a part is answered. It has no slot if only Fitmark can grade it."""

    segments: Sequence[str | Slot] = ()
    instructions: str = ""
    limitations: Collection[Limitation] = ()
    # For an answer that is written freely on paper: the HTML before the space, and the height of the space.
    paper_preamble: str = ""
    paper_line_count: int = 0
    is_grid: bool = False

    @property
    def slots(self) -> list[Slot]:
        return [segment for segment in self.segments if isinstance(segment, Slot)]

    def fill_slots(self, render_slot: Callable[[Slot], str]) -> str:
        return "".join(render_slot(segment) if isinstance(segment, Slot) else segment for segment in self.segments)


@dataclass(frozen=True)
class ExportedPart:
    prompt: str
    fraction: float  # of the question's points
    layout: AnswerLayout
    key: str

    def get_fraction(self, slot: Slot) -> float:
        return self.fraction * slot.weight / sum(other.weight for other in self.layout.slots)


@dataclass(frozen=True)
class ExportedQuestion:
    prompt: str
    parts: Sequence[ExportedPart]
    hints: Sequence[str]
    solution: str
    limitations: Collection[Limitation]  # of its displays
