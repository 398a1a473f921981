from tests.support.exams import clock

__all__ = ["clock"]
