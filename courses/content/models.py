import secrets

from django.conf import settings
from django.db import models

from grading.corrections import KEY_REVISION

# Excludes characters that are easily confused, such as O and 0.
JOIN_CODE_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def new_join_code() -> str:
    return "".join(secrets.choice(JOIN_CODE_ALPHABET) for _ in range(8))


def new_secret() -> str:
    return secrets.token_hex(32)


class Course(models.Model):
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    language = models.CharField(max_length=8, default="en")
    texts = models.JSONField(default=dict, help_text="Title and summary, by language.")
    is_public = models.BooleanField(default=False)
    folder_is_public = models.BooleanField(default=False, help_text="What course.yaml last said.")
    time_zone = models.CharField(max_length=64, default="UTC")
    join_code = models.CharField(max_length=16, unique=True, default=new_join_code)
    is_joinable = models.BooleanField(default=True)
    secret = models.CharField(max_length=64, default=new_secret, help_text="Mixed into the seeds of all variants.")
    version = models.PositiveIntegerField(default=0, help_text="The number of the content version in force.")
    key_revision = models.PositiveIntegerField(default=0, help_text="KEY_REVISION when the course was last loaded.")

    def __str__(self) -> str:
        return self.title

    @property
    def has_outdated_keys(self) -> bool:
        return self.version > 0 and self.key_revision < KEY_REVISION


class ContentVersion(models.Model):
    """The archived course directory, so that web and worker processes need no shared disk."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    archive = models.BinaryField()
    digest = models.CharField(max_length=64)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    loaded_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"{self.course} {self.number}"


class DataSet(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="data_sets")
    name = models.CharField(max_length=200, help_text="The file's stem, by which code calls the table.")
    csv = models.TextField(help_text="Commas, decimal points and UTF-8, however the author saved it.")
    factors = models.JSONField(default=dict, help_text="The levels of each factor, by column.")
    credit = models.TextField(blank=True)
    texts = models.JSONField(default=dict, help_text="Title, by language.")
    language = models.CharField(max_length=8, default="en", help_text="Of the original.")
    is_draft = models.BooleanField(default=False, help_text="Only draft lessons use it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "name"], name="one_data_set_a_name")]

    def __str__(self) -> str:
        return self.name


class Lesson(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="lessons")
    slug = models.SlugField()
    position = models.PositiveIntegerField()
    title = models.CharField(max_length=200)
    texts = models.JSONField(default=dict, help_text="Title and summary, by language.")
    language = models.CharField(max_length=8, default="en", help_text="Of the original.")
    digest = models.CharField(max_length=64, blank=True, help_text="Changes whenever the lesson's page does.")
    is_draft = models.BooleanField(default=False)
    is_retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["course", "slug"], name="one_lesson_a_slug")]

    def __str__(self) -> str:
        return self.title


class StoredLesson(models.Model):
    """A lesson's Markdown by language and its computed values. A separate table, since list pages need neither."""

    lesson = models.OneToOneField(Lesson, models.CASCADE, primary_key=True, related_name="+")
    body = models.TextField()

    def __str__(self) -> str:
        return str(self.lesson)


class StoredDisplay(models.Model):
    """The data of a figure, table or explorer. The body is immutable: an edit replaces the row."""

    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="displays")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64)
    body = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["lesson", "name"], name="one_display_a_name")]

    def __str__(self) -> str:
        return self.name


class StoredFigure(models.Model):
    """The cached SVG of a display, rendered on first request."""

    display = models.ForeignKey(StoredDisplay, models.CASCADE, related_name="figures")
    edition = models.CharField(max_length=100, help_text="The width and the wording that it was drawn with.")
    svg = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["display", "edition"], name="one_figure_an_edition")]

    def __str__(self) -> str:
        return f"{self.display} {self.edition}"


class Exercise(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="exercises")
    lesson = models.ForeignKey(Lesson, models.CASCADE, related_name="exercises")
    slug = models.CharField(max_length=200, help_text="lesson/id")
    position = models.PositiveIntegerField(help_text="Through the whole course.")
    title = models.CharField(max_length=200)
    texts = models.JSONField(default=dict, help_text="The author's wording, by language.")
    language = models.CharField(max_length=8, default="en", help_text="Of the original.")
    taught_at = models.CharField(max_length=200, blank=True, help_text="The anchor of a heading in the lesson.")
    variant_count = models.PositiveIntegerField(default=0, help_text="In each pool: practice and assessed.")
    variant_group = models.CharField(max_length=200, help_text="A learner has one variant number for a whole group.")
    varies_in_lesson = models.BooleanField(default=False)
    is_retired = models.BooleanField(default=False)
    is_dropped = models.BooleanField(default=False, help_text="Left out of everybody's total.")
    is_exam_only = models.BooleanField(default=False, help_text="Learners see it only during their own exam.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["course", "slug"], name="one_exercise_a_slug")]

    def __str__(self) -> str:
        return self.slug


class StoredQuestion(models.Model):
    """One variant's data, keys and mistakes. The body is immutable: a correction adds a row."""

    exercise = models.ForeignKey(Exercise, models.CASCADE, related_name="questions")
    variant = models.PositiveIntegerField()
    version = models.PositiveIntegerField(help_text="The content version that brought it.")
    is_current = models.BooleanField(default=True)
    digest = models.CharField(max_length=64)
    body = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["exercise", "variant"], condition=models.Q(is_current=True), name="one_current_question"
            )
        ]

    def __str__(self) -> str:
        return f"{self.exercise} variant {self.variant}"
