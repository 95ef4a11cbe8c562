"""A script: `runner.py STATE [MODULE]...` calls `run_tests(STATE)` in sample/testing.py and writes result.json.

Each MODULE is imported before the reply's files are on the path, so that none of them can stand in for it.
"""

# pathlib is slow to import, and this starts for every reply.
# ruff: noqa: PTH100, PTH107, PTH118, PTH123
import json
import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType

_DEEPEST = 8


def _plain(value: object, depth: int = 0) -> object:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, float):
        return value if value - value == 0 else None
    if value is None or isinstance(value, int | str):
        return value
    if depth < _DEEPEST and isinstance(value, dict):
        return {str(key): _plain(part, depth + 1) for key, part in value.items()}
    if depth < _DEEPEST and isinstance(value, list | tuple):
        return [_plain(part, depth + 1) for part in value]
    return str(value)


def _test(sample: str, state: str, modules: list[str]) -> object:
    for name in modules:
        try:
            __import__(name)
        except ImportError:  # One of the sample's own.
            continue
    os.chdir(sample)
    sys.path.insert(0, sample)
    testing = sys.modules["testing"] = ModuleType("testing")
    testing.__file__ = os.path.join(sample, "testing.py")
    sys.argv = [testing.__file__]
    SourceFileLoader("testing", testing.__file__).exec_module(testing)
    return testing.run_tests(state)


def _main() -> None:
    # Taken now, since the reply may replace what a module holds.
    encode, leave, plain = json.JSONEncoder(ensure_ascii=False).encode, os._exit, _plain
    with open("ticket", encoding="utf-8") as file:
        ticket = file.read()
    os.remove("ticket")
    with open("result.json", "w", encoding="utf-8", errors="replace") as file:
        try:
            answer = encode({"returned": plain(_test(os.path.abspath("sample"), sys.argv[1], sys.argv[2:]))})
        except BaseException as error:
            answer = encode({"raised": type(error).__name__, "message": str(error)[:2000]})
        file.write(ticket + answer)
    leave(0)  # No exit handler or thread of the reply's gets a turn.


if __name__ == "__main__":
    _main()
