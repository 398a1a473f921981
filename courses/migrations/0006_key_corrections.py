from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("courses", "0005_discarded_revisions")]

    operations = [
        migrations.AddField(
            model_name="course",
            name="key_revision",
            field=models.PositiveIntegerField(default=0, help_text="KEY_REVISION when the course was last loaded."),
        ),
        migrations.AlterField(
            model_name="revision",
            name="origin",
            field=models.CharField(
                choices=[
                    ("bundled", "The bundled course"),
                    ("copy", "Last term's course"),
                    ("data", "Your own data"),
                    ("zip", "A zip of a course directory"),
                    ("edit", "An edit"),
                    ("correction", "Keys corrected by an upgrade"),
                ],
                max_length=16,
            ),
        ),
    ]
