from pathlib import PurePath

import pytest
from django.template import Context, Template


@pytest.mark.parametrize("source", ["{{ path.title }}", "{% if path.title %}{% endif %}"])
def test_guard_records_a_missing_attribute(source, missing_template_attributes):
    Template(source).render(Context({"path": PurePath("a.csv")}))
    assert [lookup.rpartition(" ")[2] for lookup in missing_template_attributes] == ["PurePosixPath.title"]
    missing_template_attributes.clear()


def test_guard_allows_optional_values(missing_template_attributes):
    Template("{{ absent }}{{ empty.name }}{{ options.name }}").render(Context({"empty": None, "options": {}}))
    assert missing_template_attributes == set()
