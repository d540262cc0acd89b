import pytest

from loo_advisor.render.figures import figure
from loo_advisor.render.notes import wins_text


@pytest.mark.parametrize(
    ("value", "interval", "text"),
    [
        (9.7312, (7.8, 12.1), "9.7"),
        (68_812.0, (67_500, 70_200), "68,800"),
        (0.238625, (2.0e-7, 2.5e-7), "0.2386"),
        (0.153, (0.1, 5.6), "0.15"),
        (0.238625, None, "0.239"),
    ],
)
def test_a_figure_has_the_digits_that_are_known(value, interval, text):
    assert figure(value, interval) == text


def test_settings_of_one_model_do_not_repeat_its_name():
    assert wins_text({"pls k=2": 7, "pls k=3": 1}) == "k=2 (7), k=3 (1)"
    assert wins_text({"pls k=2": 7, "ridge": 1}) == "pls k=2 (7), ridge (1)"
