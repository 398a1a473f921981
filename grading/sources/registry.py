"""The registry of source types."""

# The key with which a quantity names a source of each type, and the field of `LessonSpec` that declares those sources.
SOURCE_SECTIONS = {
    "model": "models",
    "test": "tests",
    "data": "summarised_tables",
    "script": "scripts",
}
