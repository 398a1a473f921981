from datetime import datetime
from zoneinfo import ZoneInfo

from courses.assessment.attempts.models import Submission
from courses.assessment.scores.models import MarkChange
from courses.common.sql import insert_rows, refresh_instance, select_instances, select_values, update_rows
from courses.content.models import Exercise
from tests.support.factories import submit_answer


def test_rows_are_the_same_values_as_the_orm_gives(learner):
    submission = submit_answer(learner, "poisson/baseline", "0.652")
    columns = ["received_at", "is_free", "score", "item_id"]
    assert select_values(Submission, columns, id=[submission.pk]) == list(Submission.objects.values_list(*columns))
    [exercise] = select_instances(Exercise, slug=["poisson/link", "'; --"], is_retired=[False])
    assert exercise.texts == Exercise.objects.get(slug="poisson/link").texts
    assert select_values(Submission, columns, id=[]) == []


def test_written_rows_read_back_through_the_orm_with_their_defaults(learner):
    timestamp = datetime(2030, 1, 2, 3, 4, 5, 6, ZoneInfo("Asia/Bangkok"))
    score_key = {"enrolment_id": learner.pk, "exercise_id": Exercise.objects.first().pk}
    insert_rows(MarkChange, [score_key | {"cause": cause, "changed_at": timestamp} for cause in ("'; --", "%s")])
    first, second = MarkChange.objects.order_by("pk")
    assert (first.cause, first.changed_at, first.comment, first.after) == ("'; --", timestamp, "", None)
    update_rows(MarkChange, [{"id": second.pk, "after": 0.5}])
    assert dict(MarkChange.objects.values_list("cause", "after")) == {"'; --": None, "%s": 0.5}


def test_a_statement_gives_fresh_rows_however_often_it_is_repeated(learner):
    submission = submit_answer(learner, "poisson/baseline", "0.652")
    for text in ["%s", "$1", "'", "ç", "", "last"]:
        update_rows(Submission, [{"id": submission.pk, "read_as": text}])
        refresh_instance(submission)
        assert submission.read_as == text


def test_update_writes_a_json_field(course):
    exercise = Exercise.objects.first()
    texts = {"en": {"title": 'Şule\'s "%s"', "hints": [1, None]}}
    update_rows(Exercise, [{"id": exercise.pk, "texts": texts}])
    exercise.refresh_from_db()
    assert exercise.texts == texts
