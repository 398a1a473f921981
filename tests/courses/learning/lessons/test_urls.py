import pytest


@pytest.mark.parametrize(
    "path", ["data/a%00/", "data/a%00.csv", "displays/poisson/a%00.svg", "displays/poisson/a%00/file"]
)
def test_name_with_nul_is_not_found(learner_client, path):
    assert learner_client.get(f"/c/small/{path}").status_code == 404
