from django.db import models

from courses.enrolment.models import Enrolment


class Upload(models.Model):
    """An immutable file. Answers refer to it by id, so one row serves every attempt that attaches the file."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="uploads")
    filename = models.CharField(max_length=255)
    media_type = models.CharField(max_length=64)
    size = models.PositiveIntegerField(help_text="In bytes.")
    digest = models.CharField(max_length=64, help_text="SHA-256 of the content.")
    uploaded_at = models.DateTimeField()
    is_submitted = models.BooleanField(default=False)
    # Last, because SQLite reads through a large value to reach the columns after it.
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.filename
