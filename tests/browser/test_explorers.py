"""The lessons' explorers, used anonymously by keyboard. Expected values were computed in R."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.needs("chromium")
TIMEOUT_MS = 60_000


def open_explorer(page, demo, lesson, kind):
    page.goto(f"{demo.url}/c/glm/lessons/{lesson}/")
    return page.locator(f'[data-explorer="{kind}"]')


def test_a_typed_formula_shows_its_matrix_or_an_error(page, demo):
    explorer = open_explorer(page, demo, "formulas", "formula")
    explorer.get_by_role("textbox").fill("~ soil - 1")
    expect(explorer.locator("thead th")).to_have_text(["Row", "soil", "soilclay", "soilsand"], timeout=TIMEOUT_MS)
    explorer.get_by_role("textbox").fill("~ soyl")
    expect(explorer.locator(".notice")).to_contain_text("soyl", timeout=TIMEOUT_MS)
    explorer.get_by_role("button", name="~ factor(year)").press("Enter")
    expect(explorer.get_by_role("status")).to_contain_text("factor(year)2021", timeout=TIMEOUT_MS)
    expect(explorer.locator(".notice")).to_have_count(0)


def test_the_likelihood_follows_the_coefficients(page, demo):
    explorer = open_explorer(page, demo, "poisson", "coefficients")
    loglik = explorer.locator('[data-reading="loglik"]')
    expect(loglik).to_have_text("−494.0")
    explorer.get_by_role("slider", name="Slope").fill("0.2")
    expect(loglik).to_have_text("−547.2")
    explorer.get_by_role("button", name="Go to the maximum").press("Enter")
    expect(loglik).to_have_text("−458.1")


def test_the_prediction_follows_the_arrow_keys_and_warns_when_it_extrapolates(new_page, demo):
    explorer = open_explorer(new_page(locale="et"), demo, "challenger", "prediction")
    expect(explorer.locator("[data-outside]")).to_be_hidden()
    for key in ("Home", *["ArrowRight"] * 4):
        explorer.get_by_role("slider").press(key)
    expect(explorer.locator('[data-reading="low"]')).to_have_text("0,493")
    expect(explorer.locator("[data-outside]")).to_be_visible()
