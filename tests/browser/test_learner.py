"""End-to-end learner workflows on the demo site. Expected answers were computed in R."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    NEW_PASSWORD,
    append_code,
    find_accessibility_violations,
    locate_exercise,
    locate_verdict,
    sign_in,
    sign_up,
)

pytestmark = pytest.mark.needs("chromium")
# The first run may wait for a language's sandbox server to start.
expect.set_options(timeout=60_000)

CORRECT = re.compile(r"^\s*Correct")
PYTHON_FIT = 'model = smf.glm("failure ~ temperature", data=challenger, family=sm.families.Binomial()).fit()\n'
CURVES = {
    "python": PYTHON_FIT + "t = np.linspace(50, 85, 60)\n"
    "plt.scatter(challenger.temperature, challenger.failure)\n"
    'plt.plot(t, model.predict(pd.DataFrame({"temperature": t})))',
    "r": "model <- glm(failure ~ temperature, binomial, challenger)\n"
    "plot(failure ~ temperature, challenger, xlim = c(50, 85))\n"
    'lines(50:85, predict(model, data.frame(temperature = 50:85), type = "response"))',
}


def open_lesson(page, demo, lesson):
    page.goto(f"{demo.url}/c/glm/lessons/{lesson}/")


def submit_text(page, slug, text):
    exercise = locate_exercise(page, slug)
    exercise.get_by_role("textbox").fill(text)
    exercise.get_by_role("button", name="Submit").click()
    return locate_verdict(exercise)


def submit_by_keyboard(page, slug, *steps):
    """Tab from the exercise's title to its first control, type each step (or press a <Key>), and submit."""
    exercise = locate_exercise(page, slug)
    exercise.get_by_role("heading").focus()
    tab_to(page, "form :is(input, select, textarea)")
    for step in steps:
        if step.startswith("<"):
            page.keyboard.press(step.strip("<>"))
        else:
            page.keyboard.type(step)
    tab_to(page, "[data-submit]")
    page.keyboard.press("Enter")
    return locate_verdict(exercise)


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab never reaches {selector}")


@pytest.mark.needs("sandbox")
def test_a_new_learner_is_graded_and_the_instructor_sees_the_scores(demo, new_page):
    page = new_page()
    sign_up(page, demo.url, "Florence Nightingale")
    page.get_by_label("Course code").fill(demo.course_code)
    page.get_by_role("button", name="Join").click()
    page.locator('.chapters a[href$="/poisson/"]').click()

    verdict = submit_text(page, "poisson/rate-ratio", "0.589")
    expect(verdict).to_contain_text(re.compile(r"Incorrect.*coefficient.*exponentiat", re.DOTALL))
    expect(submit_text(page, "poisson/rate-ratio", "1.803")).to_have_text(CORRECT)
    titles = [locate_exercise(page, "poisson/rate-ratio").get_by_role("heading").inner_text()]
    open_lesson(page, demo, "challenger")
    titles += [
        locate_exercise(page, f"challenger/{name}").get_by_role("heading").inner_text() for name in ("p-29f", "fit")
    ]
    expect(submit_text(page, "challenger/p-29f", "0.9998")).to_have_text(CORRECT)
    fit = locate_exercise(page, "challenger/fit")
    append_code(fit, "python", PYTHON_FIT + 'p_29 = model.predict(pd.DataFrame({"temperature": [29]}))\nprint(p_29)')
    fit.get_by_role("button", name="Run").click()
    expect(fit.locator(".code-output")).to_contain_text("0.999754")
    fit.get_by_role("button", name="Submit").click()
    expect(locate_verdict(fit)).to_have_text(CORRECT)

    staff = new_page()
    sign_in(staff, demo.url, "instructor", demo.passwords["instructor"])
    staff.goto(f"{demo.url}/c/glm/teach/gradebook/")
    staff.get_by_role("link", name="Florence Nightingale").click()
    solved = staff.locator(".record tbody tr", has_text=re.compile(r"\b1(\.0+)? / 1\b")).locator("th a")
    expect(solved).to_have_text(titles)


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("language", ["python", pytest.param("r", marks=pytest.mark.needs("R"))])
def test_the_curve_is_drawn_and_graded_and_the_language_is_remembered(demo, page, language):
    sign_up(page, demo.url, f"Plotter {language}", demo.course_code)
    open_lesson(page, demo, "challenger")
    curve = locate_exercise(page, "challenger/curve")
    append_code(curve, language, CURVES[language])
    curve.get_by_role("button", name="Submit").click()
    expect(locate_verdict(curve)).to_have_text(CORRECT)
    expect(curve.locator(".code-result img")).to_be_visible()
    open_lesson(page, demo, "poisson")
    sample = page.locator(".sample").first
    expect(sample.locator(f'[value="{language}"]')).to_be_checked()
    sample.get_by_role("button", name="Run").click()
    expect(sample.locator(".code-output")).to_contain_text("0.164")


def test_every_kind_of_typed_exercise_can_be_done_by_keyboard(demo, page):
    sign_up(page, demo.url, "Keyboard User", demo.course_code)
    steps = {
        "poisson/baseline": ["0.652"],
        "poisson/rate-ratio-interval": ["1.59 to 2.05"],
        "formulas/dummy-matrix": ["1 1", "<Enter>", "1 0"],
        "formulas/month-factor": ["1 0 0", "<Enter>", "1 1 0", "<Enter>", "1 0 1"],
        "formulas/group-intercepts": ["y ~ 0 + factor(color) + width"],
        "formulas/interaction": ["sat ~ C(spine) * weight"],
        "challenger/odds-ratio": ["exp(-0.2322)"],
        "challenger/forecast": ["[0.9998, 0.9999]"],
    }
    for slug, keys in steps.items():
        if slug.split("/")[0] not in page.url:
            open_lesson(page, demo, slug.split("/")[0])
        expect(submit_by_keyboard(page, slug, *keys)).to_have_text(CORRECT)
    for slug, keys in {
        "all-flights": ["<Space>"],
        "extrapolation": ["<Space>"],
        "meaning": ["odds", "<Tab>", "2.22"],
    }.items():
        expect(submit_by_keyboard(page, f"challenger/{slug}", *keys)).to_contain_text(
            re.compile("correct", re.IGNORECASE)
        )

    # On the original data the log-odds are 1.58. The later parts follow correctly from the incorrect 1.00.
    page.goto(demo.url + locate_exercise(page, "challenger/three-scales").get_attribute("data-url") + "?variant=0")
    verdict = submit_by_keyboard(page, "challenger/three-scales", "1.00", "<Tab>", "2.72", "<Tab>", "0.73")
    expect(verdict).to_contain_text("Partly correct")
    expect(verdict.locator("li")).to_have_text([re.compile("Incorrect"), CORRECT, CORRECT])


def test_hints_previews_history_and_other_variants_load_without_a_page_load(demo, page):
    sign_up(page, demo.url, "Curious Learner", demo.course_code)
    open_lesson(page, demo, "poisson")
    exercise = locate_exercise(page, "poisson/rate-ratio")
    exercise.get_by_role("textbox").fill("exp(0.5893)")
    expect(exercise.locator("output")).to_contain_text("Read as: 1.80")
    page.route("**/hint/*", lambda route: route.abort(), times=1)
    exercise.get_by_role("button", name="Show a hint").click()
    expect(exercise).to_contain_text("cannot be reached. Check your connection")
    exercise.get_by_role("button", name="Show a hint").click()
    expect(exercise.locator(".hint")).to_be_focused()
    expect(exercise).not_to_contain_text("cannot be reached")
    expect(submit_text(page, "poisson/rate-ratio", "1.80")).to_have_text(CORRECT)
    page.route("**/solution/*", lambda route: route.fulfill(status=500), times=1)
    exercise.get_by_text("Worked solution").click()
    expect(exercise).to_contain_text("That did not work")
    exercise.get_by_text("Worked solution").click()
    expect(exercise.locator(".solution")).to_contain_text("1.80")
    exercise.get_by_text("Your submissions (1)").click()
    expect(exercise.locator(".earlier")).to_contain_text("Correct")
    assert find_accessibility_violations(page) == []
    exercise.get_by_role("button", name="Try another variant").click()
    expect(exercise).to_contain_text("Your own data")
    expect(exercise.get_by_role("textbox")).to_be_empty()


def test_a_draft_survives_a_reload_and_a_lost_connection_but_not_signing_out(demo, page):
    sign_up(page, demo.url, "Travelling Learner", demo.course_code)
    open_lesson(page, demo, "poisson")
    baseline, ratio = locate_exercise(page, "poisson/baseline"), locate_exercise(page, "poisson/rate-ratio")
    baseline.get_by_role("textbox").fill("0.652")
    ratio.get_by_role("textbox").fill("my secret")
    page.reload()
    expect(baseline.get_by_role("textbox")).to_have_value("0.652")

    def drop_response(route):
        route.fetch()
        route.abort()

    page.route("**/submit/*", drop_response, times=1)
    baseline.get_by_role("button", name="Submit").click()
    expect(baseline).to_contain_text("cannot be reached")
    expect(locate_verdict(baseline)).to_have_text(CORRECT)
    expect(baseline).to_contain_text("Your submissions (1)")

    with page.expect_navigation():
        page.get_by_role("button", name="Sign out").click()
    assert "my secret" not in page.evaluate("JSON.stringify(localStorage)")
    sign_in(page, demo.url, "travelling.learner", NEW_PASSWORD)
    page.goto(f"{demo.url}/c/glm/")
    page.get_by_role("link", name="Continue").click()
    expect(baseline).to_be_in_viewport()
    expect(baseline.get_by_role("textbox")).to_have_value("0.652")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_axe_finds_no_violations_and_nothing_overflows(demo, new_page, scheme, width):
    page = new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    violations_by_url = {}

    def check_page(path=None):
        if path:
            page.goto(demo.url + path)
        overflows = page.evaluate("document.documentElement.scrollWidth > innerWidth")
        if violations := find_accessibility_violations(page) + ["overflows"] * overflows:
            violations_by_url[page.url] = violations

    for path in ("/", "/accounts/login/", "/accounts/signup/", "/c/glm/lessons/formulas/", "/nowhere/"):
        check_page(path)
    sign_up(page, demo.url, f"Reader {scheme}", demo.course_code)
    open_lesson(page, demo, "challenger")
    expect(submit_text(page, "challenger/p-29f", "0.0002")).to_contain_text("Incorrect")
    check_page()
    for path in ("/", "/account/", "/accounts/password/change/", "/join/", "/c/glm/data/challenger/", "/c/glm/review/"):
        check_page(path)
    check_page(page.locator(".mistake a").first.get_attribute("href"))
    check_page("/c/glm/")
    check_page(page.locator(".row-title").first.get_attribute("href"))
    assert violations_by_url == {}


def test_an_answer_that_is_changed_after_a_lost_response_is_not_treated_as_a_duplicate(demo, page):
    sign_up(page, demo.url, "Unlucky Learner", demo.course_code)
    open_lesson(page, demo, "poisson")
    baseline = locate_exercise(page, "poisson/baseline")

    def replace_response_with_error(route):
        route.fetch()
        route.fulfill(status=500)

    page.route("**/submit/*", replace_response_with_error, times=1)
    baseline.get_by_role("textbox").fill("9.999")
    baseline.get_by_role("button", name="Submit").click()
    expect(baseline).to_contain_text("That did not work")
    baseline.get_by_role("textbox").fill("0.652")
    baseline.get_by_role("button", name="Submit").click()
    expect(locate_verdict(baseline)).to_have_text(CORRECT)
    expect(baseline).to_contain_text("Your submissions (2)")
