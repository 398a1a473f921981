"""Evaluates many R expressions in one process."""

import json
import subprocess

PROGRAM = """
expressions <- jsonlite::fromJSON(file("stdin"))
values <- lapply(expressions, function(text) suppressWarnings(eval(parse(text = text), new.env())))
cat(jsonlite::toJSON(values, digits = NA, na = "string"))
"""


def evaluate_in_r(expressions):
    """Each value as jsonlite serializes it: a scalar is a list of one element."""
    process = subprocess.run(
        ["Rscript", "-e", PROGRAM], input=json.dumps(expressions), capture_output=True, text=True, check=False
    )
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def format_r_value(value):
    if isinstance(value, list):
        if isinstance(value[0], list):
            return f"rbind({', '.join(map(format_r_value, value))})"
        return f"c({', '.join(map(format_r_value, value))})"
    if isinstance(value, bool):
        return str(value).upper()
    return "NA" if value is None or value != value else json.dumps(value)


def format_r_frame(frame):
    return f"data.frame({', '.join(f'{name} = {format_r_value(frame[name].tolist())}' for name in frame)})"
