from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

SHORT_NAMES = {
    "courses.submissions.marking.mark_job": "grade_submission",
    "courses.submissions.running.run_job": "run_code",
    "courses.editing.jobs.work_on": "process_revision",
    "courses.remarking.judging.judge_slice": "preview_regrade",
    "courses.remarking.applying.apply_slice": "apply_regrade",
    "courses.lti.sending.send_line_item": "send_lti_scores",
    "courses.lti.syncing.sync_link": "sync_lti_roster",
    "courses.simulation.jobs.plan_class": "plan_simulation",
    "courses.simulation.jobs.simulate_learner": "simulate_learner",
}


def replace_import_paths(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    jobs = apps.get_model("courses", "Job").objects
    for import_path, name in SHORT_NAMES.items():
        jobs.filter(kind=import_path).update(kind=name)


class Migration(migrations.Migration):
    dependencies = [("courses", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(help_text="A key of the job type registry.", max_length=200),
        ),
        migrations.RunPython(replace_import_paths, elidable=True),
    ]
