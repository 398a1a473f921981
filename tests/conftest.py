import hypothesis
import pytest

from tests.support.programs import require_program

pytest_plugins = [
    f"tests.support.{name}"
    for name in ["browser", "factories", "mail", "sandbox", "servers", "scheduling", "templates"]
]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            require_program(program)
