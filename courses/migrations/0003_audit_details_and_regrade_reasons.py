from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0002_job_kind_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="markchange",
            name="answer_after",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="markchange",
            name="answer_before",
            field=models.FloatField(help_text="The answer's own score, if it changed and the mark did not.", null=True),
        ),
        migrations.AddField(
            model_name="markchange",
            name="points_after",
            field=models.DecimalField(decimal_places=2, max_digits=7, null=True),
        ),
        migrations.AddField(
            model_name="markchange",
            name="points_before",
            field=models.DecimalField(decimal_places=2, help_text="None: the item's points.", max_digits=7, null=True),
        ),
        migrations.AddField(
            model_name="proposedchange",
            name="diagnosis",
            field=models.CharField(blank=True, help_text="The new one, of the submission that counted.", max_length=64),
        ),
        migrations.AddField(
            model_name="proposedchange",
            name="reason",
            field=models.CharField(
                blank=True,
                choices=[
                    ("key-changed", "The key has changed, and the question's numbers have not."),
                    ("prompt-reworded", "The key and the prompt's wording have changed, and its numbers have not."),
                    ("numbers-changed", "The question now prints other numbers or names."),
                    ("data-changed", "The question now has other data."),
                    ("answer-unmatched", "An option, blank or part that was answered has been replaced."),
                    ("parts-changed", "Parts were added or removed, or their weights have changed."),
                    ("grader-changed", "The exercise is unchanged, but the grader now scores the answer differently."),
                    ("other-attempt", "Another attempt now counts."),
                ],
                help_text="Why the mark goes down.",
                max_length=32,
            ),
        ),
        migrations.AddField(
            model_name="remarking",
            name="retained_count",
            field=models.PositiveIntegerField(default=0, help_text="Submissions that would otherwise score less."),
        ),
        migrations.AddField(
            model_name="remarking",
            name="retains_marks",
            field=models.BooleanField(default=True, help_text="Where the question itself changed after the answer."),
        ),
    ]
