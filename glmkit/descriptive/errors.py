"""The error of summaries and hypothesis tests. Only authors and programmers see it, so it is not translated."""

from glmkit.errors import DataError


class SampleError(DataError):
    """A summary or a hypothesis test is undefined for these data or arguments."""

    def __init__(self, message: str) -> None:
        super().__init__("invalid-sample", {"message": message})

    def __str__(self) -> str:
        return str(self.parameters["message"])
