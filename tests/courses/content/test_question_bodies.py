import tempfile

from courses.content.process_pool import run_in_forks
from courses.content.question_bodies import MAX_IN_MEMORY_LENGTH, VariantBodies

LARGE_BODY = "x" * (MAX_IN_MEMORY_LENGTH + 1)


def create_bodies():
    bodies = VariantBodies()
    bodies.update({0: "small", 1: LARGE_BODY})
    return bodies


def test_a_large_body_is_a_file_that_outlives_the_worker_and_is_deleted_with_its_mapping(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with run_in_forks([create_bodies], 1) as results:
        [bodies] = results

    assert dict(bodies) == {0: "small", 1: LARGE_BODY}
    assert len(list(tmp_path.glob("fitmark-question-*"))) == 1
    del bodies
    assert not list(tmp_path.glob("fitmark-question-*"))
