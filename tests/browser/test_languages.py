"""Complete a core lesson in each language. Answers are computed from the page or fitted with statsmodels."""

import io
import math
import re
from dataclasses import dataclass

import pandas as pd
import pytest
import statsmodels.api as sm
from playwright.sync_api import expect
from ruamel.yaml import YAML

from fixtures import BUNDLED_COURSE
from tests.support.browser import NEW_PASSWORD, append_code, locate_exercise, locate_verdict

pytestmark = pytest.mark.needs("chromium", "sandbox")

FIT_CODE = (
    'model = smf.glm("sat ~ weight", data=crab, family=sm.families.Poisson()).fit()\n'
    'rate_ratio = np.exp(model.params["weight"])'
)


@dataclass(frozen=True)
class LocaleCase:
    language: str
    locale: str
    decimal_mark: str
    correct: str
    interval: str

    def extract_numbers(self, element):
        """Match only numbers with decimals, so that a page with the wrong decimal separator yields none."""
        matches = re.findall(rf"[-−]?\d+{re.escape(self.decimal_mark)}\d+", element.inner_text())
        return [self.parse_number(text) for text in matches]

    def parse_number(self, text):
        return float(text.replace(self.decimal_mark, ".").replace("−", "-"))

    def format_number(self, number):
        return f"{number:.4f}".replace(".", self.decimal_mark)


LOCALE_CASES = [
    LocaleCase("en", "en-GB", ".", "Correct", "{} to {}"),
    LocaleCase("tr", "tr-TR", ",", "Doğru", "{} ile {}"),
    LocaleCase("th", "th-TH", ".", "ถูกต้อง", "{} ถึง {}"),
    LocaleCase("et", "et-EE", ",", "Õige", "{} kuni {}"),
]


def load_exercise_texts(language):
    if language == "en":
        exercises = YAML(typ="safe").load(BUNDLED_COURSE / "poisson/exercises.yaml")["exercises"]
        return {
            exercise["id"]: exercise
            | exercise.get("choice", {})
            | exercise.get("multiple_choice", {})
            | exercise.get("interpretation", {})
            for exercise in exercises
        }
    return YAML(typ="safe").load(BUNDLED_COURSE / f"poisson/exercises.{language}.yaml")["exercises"]


def join_course(page, demo, case):
    page.goto(f"{demo.url}/accounts/signup/")
    page.fill("[name=name]", f"Reader {case.locale}")
    page.fill("[name=username]", f"reader.{case.language}")
    page.fill("[name=password1]", NEW_PASSWORD)
    page.fill("[name=code]", demo.course_code)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def select_options(exercise, texts, *option_ids):
    for option_id in option_ids:
        longest_fragment = max(re.split(r"\$.*?\$", texts["options"][option_id]["text"]), key=len)
        exercise.locator("label", has_text=longest_fragment.strip()).locator("input").check()


def type_numbers(exercise, case, *numbers):
    for textbox, number in zip(exercise.get_by_role("textbox").all(), numbers, strict=True):
        textbox.fill(case.format_number(number))


def locate_prompt(exercise):
    return exercise.locator(".prose").first


def complete_sentence(exercise, case, texts):
    (slope,) = case.extract_numbers(locate_prompt(exercise))
    (step,) = case.extract_numbers(exercise.locator(".answer-sentence"))
    for blank, option in {"what": "mean", "direction": "higher"}.items():
        text = texts["blanks"][blank]["options"][option]["text"]
        exercise.locator(f'select[name$=".{blank}"]').select_option(label=text)
    type_numbers(exercise, case, 100 * math.expm1(step * slope))


def analyse_variant_data(exercise, case, demo):
    download = exercise.page.request.get(demo.url + exercise.locator("a[download]").get_attribute("href"))
    crabs = pd.read_csv(io.BytesIO(download.body()))
    intercept, slope = sm.GLM(crabs["sat"], sm.add_constant(crabs["width"]), sm.families.Poisson()).fit().params
    step, width = (
        case.parse_number(re.search(r"\d+([.,]\d+)?", question.inner_text())[0])
        for question in exercise.locator('form [id$="-label"]').all()[1:]
    )
    type_numbers(exercise, case, slope, math.exp(step * slope), math.exp(intercept + slope * width))


@pytest.mark.parametrize("case", LOCALE_CASES, ids=lambda case: case.language)
def test_a_core_lesson_is_completed_in_the_users_language_and_notation(demo, new_page, case):
    page = new_page(locale=case.locale, reduced_motion="reduce")
    join_course(page, demo, case)
    page.goto(f"{demo.url}/c/glm/lessons/poisson/")
    expect(page.locator("html")).to_have_attribute("lang", case.language)
    texts = load_exercise_texts(case.language)
    exercises = {name: locate_exercise(page, f"poisson/{name}") for name in texts}
    expect(page.locator("section.exercise")).to_have_count(len(exercises))

    append_code(exercises["fit"], "python", FIT_CODE)
    select_options(exercises["irls"], texts["irls"], "weights")
    select_options(exercises["sign"], texts["sign"], "below-one", "same-percent")
    select_options(exercises["overdispersed"], texts["overdispersed"], "width")
    slope, standard_error = case.extract_numbers(locate_prompt(exercises["z-value"]))
    type_numbers(exercises["z-value"], case, slope / standard_error)
    intercept, slope = case.extract_numbers(locate_prompt(exercises["rate-ratio"]))
    type_numbers(exercises["rate-ratio"], case, math.exp(slope))
    type_numbers(exercises["baseline"], case, math.exp(intercept))
    slope, standard_error = case.extract_numbers(locate_prompt(exercises["rate-ratio-interval"]))
    bounds = (case.format_number(math.exp(slope + quantile * standard_error)) for quantile in (-1.96, 1.96))
    exercises["rate-ratio-interval"].get_by_role("textbox").fill(case.interval.format(*bounds))
    complete_sentence(exercises["sentence"], case, texts["sentence"])
    analyse_variant_data(exercises["own-sample"], case, demo)

    # Submit the code first, so that it runs while the other answers are graded.
    for exercise in reversed(exercises.values()):
        exercise.locator("[data-submit]").press("Enter")
    for name, exercise in exercises.items():
        expect(exercise.get_by_role("heading").first).to_have_text(texts[name]["title"])
        expect(locate_verdict(exercise).locator(".verdict-title")).to_have_text(case.correct, timeout=60_000)

    page.goto(f"{demo.url}/c/glm/")
    progress = page.locator(".chapters li", has=page.locator('a[href$="/poisson/"]')).locator("progress")
    expect(progress).to_have_attribute("value", str(len(exercises)))
