"""Chromium and a session-scoped `fitmark demo` server. Tests that use them need the marker `needs("chromium")`."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass

import pytest

from tests.support.programs import require_program

NEW_PASSWORD = "a long phrase of words"
# The omnibox pop-ups start two processes per profile. This flag replaces Playwright's default list, so it also disables
# the features that contact other hosts or delay input.
DISABLED_FEATURES_FLAG = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,PaintHolding,"
    "ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect,OptimizationHints,NetworkTimeServiceQuerying,"
    "PreconnectToSearch,SpareRendererForSitePerProcess"
)
# Test pages are too short-lived to benefit from GPU emulation or JIT optimisation.
FAST_STARTUP_FLAGS = ["--disable-gpu", "--disable-software-rasterizer", "--js-flags=--no-opt --no-maglev"]


@dataclass(frozen=True)
class DemoSite:
    url: str
    course_code: str
    passwords: dict


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    command = [sys.executable, "-m", "fitmark", "demo", "--port", "0", "--class-size", "3"]
    with subprocess.Popen(
        command, env=environment | {"FITMARK_HOME": str(home)}, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield parse_startup_output(server.stdout)
        finally:
            server.terminate()


def parse_startup_output(lines):
    output = ""
    for line in lines:
        output += line
        if "Learner:" in line:
            return DemoSite(
                url=re.search(r"running at (\S+)/", output)[1],
                course_code=re.search(r"Course code: +(\S+)", output)[1],
                passwords=dict(re.findall(r"(?:Instructor|Learner): +(\S+) +(\S+)", output)),
            )
    pytest.fail(f"`fitmark demo` exited during start-up; output: {output}")


@pytest.fixture(scope="module")
def browser():
    """Module-scoped: Playwright keeps an event loop running, and Django rejects synchronous queries while one runs."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(
            executable_path=require_program("chromium"), args=[DISABLED_FEATURES_FLAG, *FAST_STARTUP_FLAGS]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Open each page in a new browser context. A script error or a CSP violation fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


def sign_in(page, url, username, password):
    page.goto(f"{url}/accounts/login/")
    page.fill("[name=login]", username)
    page.fill("[name=password]", password)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def find_accessibility_violations(page):
    """Return axe's violations as "rule: element" lines."""
    from axe_playwright_python.sync_playwright import Axe

    # Preloading stylesheets violates the CSP, and no enabled rule needs it.
    violations = Axe().run(page, options={"reporter": "no-passes", "preload": False}).response["violations"]
    return [f"{violation['id']}: {node['html'][:160]}" for violation in violations for node in violation["nodes"]]


def sign_up(page, url, name, course_code=""):
    page.goto(f"{url}/accounts/signup/")
    page.get_by_label("Full name").fill(name)
    page.get_by_label("Username").fill(name.lower().replace(" ", "."))
    page.get_by_label("Password").fill(NEW_PASSWORD)
    page.get_by_label("Course code").fill(course_code)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def locate_exercise(page, slug):
    return page.locator("#exercise-" + slug.replace("/", "-"))


def locate_verdict(exercise):
    return exercise.locator('[data-region="result"]')


def append_code(exercise, language, code):
    """Append `code` to the starter code in the CodeMirror editor."""
    exercise.locator("form").scroll_into_view_if_needed()
    exercise.locator(f'[data-code-language][value="{language}"]').check()
    editor = exercise.locator(f'[data-language="{language}"] .cm-content')
    editor.click()
    editor.press("Control+End")
    exercise.page.keyboard.insert_text("\n" + code)
