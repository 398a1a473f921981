"""The languages of the interface, apart from the settings so that a command's help can list them."""

LANGUAGE_NAMES = {"en": "English", "tr": "Türkçe", "th": "ไทย", "et": "Eesti"}
