import json

import click

lazy from courses.content import specs
lazy from fitmark.bootstrap import configure
lazy from grading.core.schema import Spec

FILES = ["exercises", "course", "exercises-translation", "course-translation"]


@click.command()
@click.argument("file", default=FILES[0], type=click.Choice(FILES))
def command(file: str) -> None:
    """Print the JSON Schema of a course's YAML file, for an editor.

    By default it is the schema of exercises.yaml.
    """

    configure()

    models: list[type[Spec]] = [
        specs.ExercisesFile,
        specs.CourseFile,
        specs.ExercisesTranslation,
        specs.CourseTranslation,
    ]
    click.echo(json.dumps(specs.build_json_schema(models[FILES.index(file)]), indent=2))
