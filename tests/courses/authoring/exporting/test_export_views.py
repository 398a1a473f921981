import pytest
from django.urls import reverse

from courses.assessment.instances.draws import get_assigned_items
from courses.assessment.instances.models import AssignmentInstance
from courses.authoring.exporting import jobs
from courses.authoring.exporting.models import ExportFile
from courses.content.queries import load_question
from courses.enrolment.models import Role
from tests.support.factories import get_assigned_question, make_assignment, make_client, make_enrolment
from tests.support.jobs import run_ready_jobs
from tests.support.pdfs import read_pdf_text

PAPER_FORM = {"mode": "learners", "language": "en", "page_size": "a4"}


def test_bank_is_written_by_a_job_and_only_its_owner_downloads_it(course, instructor_client):
    form = {"format_name": "moodle", "pool": "practice", "language": "tr"}
    response = instructor_client.post(reverse("courses:export_bank", args=["small"]), form, follow=True)
    assert "being made" in response.text
    assert run_ready_jobs() == 1
    page = instructor_client.get(reverse("courses:export_files", args=["small"])).text
    url = reverse("courses:export_file", args=["small", ExportFile.objects.get().pk])
    assert all(text in page for text in (url, "poisson/fit", "draft/deviance"))
    content = instructor_client.get(url).text
    assert "Veriler:" in content
    assert "residual deviance" not in content
    assert make_client(make_enrolment(course, Role.INSTRUCTOR)).get(url).status_code == 404


@pytest.mark.needs("pdftotext")
def test_each_learner_gets_their_own_items_and_variants(course, instructor_client, monkeypatch):
    monkeypatch.setattr(jobs, "PAPERS_PER_JOB", 1)
    names = ['Ayşe #panic("x") *Işık*', "Bo สมชาย", "Cy"]
    learners = [make_enrolment(course, name=name) for name in names]
    slugs = ["poisson/rate-ratio", "poisson/link", "poisson/baseline"]
    assignment = make_assignment(course, *slugs, draw_counts={"A": 1})
    assignment.items.exclude(exercise__slug=slugs[0]).update(pool="A")
    instructor_client.post(reverse("courses:export_papers", args=["small", assignment.pk]), PAPER_FORM)
    assert run_ready_jobs() == 3
    assert AssignmentInstance.objects.filter(started_at=None).count() == 3
    texts = [
        read_pdf_text(bytes(file.content)) for file in ExportFile.objects.filter(name__endswith=".pdf").order_by("pk")
    ]
    for learner, paper, keys in zip(learners, texts[::2], texts[1::2], strict=True):
        items = get_assigned_items(assignment, [learner.pk])[learner.pk]
        assert learner.name in paper
        assert [item for item in assignment.items.all() if item.exercise.title in paper] == items
        key = f"{get_assigned_question(learner, items[0]).parts[0].key.values[0]:.2f}"
        assert key in keys
        assert key not in paper


def test_versions_are_refused_where_learners_draw_from_pools(course, instructor_client):
    assignment = make_assignment(course, "poisson/link", draw_counts={"A": 1})
    url = reverse("courses:export_papers", args=["small", assignment.pk])
    assert "own draw" in instructor_client.post(url, PAPER_FORM | {"mode": "versions", "version_count": 2}).text
    assert run_ready_jobs() == 0


@pytest.mark.needs("pdftotext")
def test_versions_have_different_assessed_variants(course, instructor_client):
    assignment = make_assignment(course, "poisson/rate-ratio", points=4)
    url = reverse("courses:export_papers", args=["small", assignment.pk])
    instructor_client.post(url, PAPER_FORM | {"mode": "versions", "version_count": 2})
    run_ready_jobs()
    keys = read_pdf_text(bytes(ExportFile.objects.get(name="homework-keys.pdf").content))
    for variant in (1001, 1002):
        question = load_question(assignment.items.get().exercise.questions.get(variant=variant).pk)
        assert f"{question.parts[0].key.values[0]:.2f}" in keys
    assert "Points: 4" in keys


def test_export_that_cannot_be_made_shows_the_cause(course, learner, instructor_client):
    url = reverse("courses:export_papers", args=["small", make_assignment(course).pk])
    instructor_client.post(url, PAPER_FORM)
    run_ready_jobs()
    assert "no exercise to print" in instructor_client.get(reverse("courses:export_files", args=["small"])).text
