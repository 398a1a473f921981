"""Runs an R script that reads and writes JSON."""

import json
import subprocess


def run_r_script(script_path, request, temp_directory):
    request_path = temp_directory / "request.json"
    request_path.write_text(json.dumps(request))
    process = subprocess.run(["Rscript", script_path, request_path], capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)
