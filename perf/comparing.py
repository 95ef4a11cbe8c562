"""One `docrelay.compare` of two binary files, in a process of its own."""

import json
import subprocess
import sys
from pathlib import Path

# Its own peak is read from /proc, since Linux hands a parent's peak down to the child's `ru_maxrss`.
_COMPARE = """
import json, re, sys, time
from pathlib import Path
import docrelay
seed, candidate = ({path.name: path.read_bytes()} for path in map(Path, sys.argv[2:]))
result = docrelay.compare(sys.argv[1], seed, candidate)
kilobytes = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
print(json.dumps([time.process_time(), int(kilobytes) / 1e3, len(result["damage"])]))
"""


def compare_alone(domain: str, seed: Path, candidate: Path) -> tuple[float, float, int]:
    """CPU seconds with Python's start, peak megabytes, and the number of damage entries."""
    command = [sys.executable, "-c", _COMPARE, domain, str(seed), str(candidate)]
    seconds, megabytes, entries = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return seconds, megabytes, entries
