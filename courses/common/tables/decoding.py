from bs4 import UnicodeDammit

# The Windows "ANSI" code page for each language.
CODE_PAGES = {"tr": "cp1254", "th": "cp874", "et": "cp1257"}


def decode_text(data: bytes, language: str = "en") -> str:
    if not data:
        return ""  # the library would log that characters were lost
    return UnicodeDammit(data, user_encodings=["utf-8", CODE_PAGES.get(language, "cp1252")]).unicode_markup or ""
