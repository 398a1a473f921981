"""Translates IPython's syntax to Python. A magic that wraps code runs that code; most others do nothing."""

import ast
import re
import warnings

# The body of any other cell magic is not Python, or runs in a scope or process of its own.
_WRAPPING_CELL_MAGICS = ("time", "capture", "prun")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(?P<line>%%(?P<name>\w+)(?P<arguments>.*))\n?")
_AUTOMAGIC = r"(?:pip3?|conda|mamba|cd|ls|mkdir|matplotlib|load_ext)\s+[^\s=(]"
_LINE_MAGIC = re.compile(
    rf"(?P<indent>\s*)(?P<target>[\w.]+(?:\s*,\s*[\w.]+)*\s*=\s*)?"
    rf"(?:%+(?P<name>\w+)\s*(?P<arguments>.*)|(?P<shell>!.*|{_AUTOMAGIC}.*)|\?{{1,2}}\S+\s*|[\w.*]+\?{{1,2}}\s*)"
)


def translate_cell(code: str) -> str:
    """Line numbers are preserved. Code with an ordinary syntax error is returned with that error."""
    if magic := _CELL_MAGIC.match(code):
        if magic["name"] in ("writefile", "file") and (arguments := magic["arguments"].split()):
            mode = "a" if {"-a", "--append"} & set(arguments) else "w"
            return f"with open({arguments[-1]!r}, {mode!r}) as _file: _file.write({code[magic.end() :] + '\n'!r})"
        if magic["name"] not in _WRAPPING_CELL_MAGICS:
            return ""
        code = code[: magic.start("line")] + code[magic.end("line") :]
    if code.strip() in ("pwd", "ls", "who", "whos"):
        return ""
    lines = code.split("\n")
    # IPython ignores the indentation of a cell's first line, in every line.
    indent = re.match(r"[ \t]*", next(filter(str.strip, lines), ""))[0]  # type: ignore[index]
    if all(line.startswith(indent) or not line.strip() for line in lines):
        lines = [line.removeprefix(indent) for line in lines]
    # Only a line that the parser rejects can be a magic: "%" and "!=" also begin lines inside strings and brackets.
    while "%" in code or "!" in code or "?" in code or re.search(_AUTOMAGIC, code):
        index = _find_invalid_line(lines)
        if index is None or not (magic := _LINE_MAGIC.fullmatch(lines[index])):
            break
        is_continued = lines[index].endswith("\\")
        lines[index] = magic["indent"] + _translate_line(magic)
        while is_continued and not lines[index].endswith("\\") and (index := index + 1) < len(lines):
            is_continued, lines[index] = lines[index].endswith("\\"), ""
    return "\n".join(lines)


def _find_invalid_line(lines: list[str]) -> int | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        return error.lineno - 1 if error.lineno and error.lineno <= len(lines) else None
    except ValueError, RecursionError, MemoryError:
        pass
    return None


def _translate_line(magic: re.Match[str]) -> str:
    target, arguments = magic["target"] or "", magic["arguments"]
    if magic["name"] in ("time", "prun") and arguments:
        return target + arguments
    if magic["name"] == "run" and (script := re.search(r"\S+\.py\b", arguments)):
        return f"exec(open({script[0]!r}).read())"
    return f"{target}[]" if target else "pass"
