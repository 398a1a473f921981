import pytest

import glmkit


@pytest.mark.parametrize(("function", "expected"), [("pmin", [0, 3, 5, 5]), ("pmax", [5, 5, 8, 5])])
def test_na_rm_is_an_option_and_not_one_more_value(function, expected):
    design = glmkit.design(f"~ {function}(x, 5, na.rm = TRUE) - 1", {"x": [0, 3, 8, None]})
    assert design.matrix[:, 0].tolist() == expected


def test_seq_counts_down_when_it_has_no_step():
    assert glmkit.design("~ factor(x, levels = seq(3, 1))", {"x": [1, 2, 3]}).matrix[:, 1].tolist() == [0, 1, 0]


def test_an_order_of_cells_that_is_not_supported_is_rejected_and_not_parsed_as_a_factor():
    with pytest.raises(glmkit.GlmError):
        glmkit.design("~ interaction(a, b, lex.order = TRUE)", {"a": ["p", "q"], "b": ["u", "v"]})
