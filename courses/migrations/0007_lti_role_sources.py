from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ROLES = [(1, "Learner"), (2, "Teaching assistant"), (3, "Instructor")]


def convert_rows(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    apps.get_model("courses", "Enrolment").objects.filter(student_id="$Person.sourcedId").update(student_id="")
    # Canvas recorded a submission for each score that it has already received.
    apps.get_model("courses", "Delivery").objects.filter(stamped_at__isnull=False).update(has_submission=True)


class Migration(migrations.Migration):
    dependencies = [("courses", "0006_key_corrections")]

    operations = [
        migrations.AddField("member", "launch_role", models.PositiveSmallIntegerField(choices=ROLES, null=True)),
        migrations.AddField("member", "roster_role", models.PositiveSmallIntegerField(choices=ROLES, null=True)),
        migrations.AddField(
            "delivery",
            "has_submission",
            models.BooleanField(default=False, help_text="The platform has recorded a submission time."),
        ),
        migrations.RunPython(convert_rows, elidable=True),
    ]
