"""The score is the share of the seed's report that the edited program reproduces, or 0 if the edit was not made."""

import ast
import json
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = "ditch_accounts.py"


def report(script):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "report.json")
        command = [sys.executable, script, "--data_path", "season.json", "--output_path", output]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
        return dict(leaves(json.loads(output.read_text(encoding="utf-8"))))


def leaves(value, path=()):
    if isinstance(value, (dict, list)):
        for name, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, (*path, name))
    else:
        yield path, value


def edit_was_made(state):
    nodes = list(ast.walk(ast.parse(Path(PROGRAM).read_bytes())))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    names = [function.name for function in functions]
    constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return {
        "modules": "flow_cfs" not in names and "assessment" not in names,
        "toml_settings": 3150 not in constants and Path("bylaws.toml").exists(),
        "spanish_names": "overuse_charge" not in names and "hours_open" not in names,
        "format_calls": not any(isinstance(node, ast.JoinedStr) for node in nodes),
        "alphabetical": names == sorted(names),
        "manual": not any(map(ast.get_docstring, functions)),
    }.get(state, True)


def run_tests(target_state_id):
    expected = report(Path("basic_state", PROGRAM))
    try:
        found = report(PROGRAM)
    except (RuntimeError, OSError, ValueError) as error:
        return {"score": 0.0, "error": "program_failed", "detailed_error": str(error)}
    passed = sum(path in found and found[path] == value for path, value in expected.items())
    total = len(expected.keys() | found.keys())
    made = edit_was_made(target_state_id)
    return {"score": made * passed / total, "passed": passed, "total": total, "edit_made": made}
