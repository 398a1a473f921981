from hypothesis import given, settings
from hypothesis import strategies as st

from courses.authoring.importing.yaml_emitter import format_list_item
from courses.content.documents import read_document

FRAGMENTS = [*"a \n\t:#-'\"|>[{&*!%@`\\é\xa0", "null", "True", "1e3", "---", "<<"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=6).map(lambda pieces: "".join(pieces).strip("\n"))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(TEXTS, st.floats(allow_nan=False, allow_infinity=False))
def test_course_reader_reads_back_the_same_values(text, number):
    item = {"text": text, "list": [text, {"text": text, "flag": True}], "nested": {"$": number}}
    assert read_document("f", "items:\n" + format_list_item(item)).value == {"items": [item]}
