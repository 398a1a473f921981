import pytest

from grading.core.csv_tables import mark_missing_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sex,age\nF,1.50\n,\nM,3\n", "sex,age\nF,1.50\nNA,\nM,3\n"),
        ('age,note\n1,"a,,b"\n2,\n', 'age,note\n1,"a,,b"\n2,NA\n'),
        ('sex\nF\n""\n', "sex\nF\nNA\n"),
        ("x,y\n007,\n,1e-05\n", "x,y\n007,\n,1e-05\n"),
        ("x,y\na,1\n", "x,y\na,1\n"),
    ],
)
def test_mark_missing_text_changes_only_empty_cells_of_text_columns(text, expected):
    assert mark_missing_text(text) == expected
