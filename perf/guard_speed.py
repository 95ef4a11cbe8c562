"""`docrelay check` and the hook, in a git repository of 10,000 files of which five have changed."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from perf import Figure

_FILES, _RUNS = 10_000, 7
_LINES = {
    ".py": "def price_{0}(count):\n    return count * {0}\n\n\n",
    ".ts": "export const price{0} = (count: number) => count * {0};\n",
    ".md": "Berth {0} is let by the week.\n\n",
    ".yaml": "berth_{0}: {0}\n",
    ".csv": "{0},berth {0},{0}.50\n",
}


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        environment = os.environ | {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "XDG_STATE_HOME": scratch}

        def run(*command: str, event: str = "") -> float:
            given = json.dumps({"hook_event_name": event, "session_id": "1", "cwd": str(root)}).encode()
            started = time.perf_counter()
            done = subprocess.run(command, cwd=root, env=environment, input=given, check=True, capture_output=True)
            if done.stdout.strip() not in (b"", b"{}"):
                raise RuntimeError(done.stdout)
            return time.perf_counter() - started

        def quickest(*arguments: str, event: str = "") -> float:
            return min(run(sys.executable, "-m", "docrelay", *arguments, event=event) for _ in range(_RUNS))

        changed = _write_files(root)[: len(_LINES)]
        run("git", "init", "-q")
        run("git", "add", ".")
        run("git", "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "gc.auto=0", "commit", "-qm", "Start")
        where = f"{_FILES:,} files in git, five of them changed"
        hook = ("hook", "run", "claude")
        _add_a_line(changed, 100)
        yield f"check of {where}", quickest("check"), 0.5, "s"
        yield f"The hook at a prompt, {where}", quickest(*hook, event="UserPromptSubmit"), 0.2, "s"
        _add_a_line(changed, 101)
        yield f"The hook at the end of a turn, {where}", quickest(*hook, event="Stop"), 0, "s"


def _write_files(root: Path) -> list[Path]:
    """Of a hundred lines or records each, in five formats by turns."""
    texts = [(suffix, "".join(map(line.format, range(100)))) for suffix, line in _LINES.items()]
    paths = []
    for number in range(_FILES):
        suffix, text = texts[number % len(texts)]
        path = root / f"part_{number // 50}" / f"file_{number}{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (1e9, 1e9))  # Git reads again each file that is as new as its index.
        paths.append(path)
    return paths


def _add_a_line(paths: list[Path], number: int) -> None:
    for path in paths:
        with path.open("a", encoding="utf-8") as stream:
            stream.write(_LINES[path.suffix].format(number))
