from django.db import models

from courses.jobs.models import Job


class ExportFile(models.Model):
    """A file that an export job wrote. It is deleted with its job, an hour after that has finished."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="export_files")
    name = models.CharField(max_length=200)
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.name
