import argparse
import os
import platform
import sys
from importlib import import_module

_PARTS = (
    "throughput",
    "wire_formats",
    "domain_scale",
    "office_scale",
    "resume",
    "report_scale",
    "generation",
    "diff_speed",
    "guard_folders",
    "guard_speed",
    "rewards",
    "media_scale",
    "dealbench",
    "footprint",
)

parser = argparse.ArgumentParser(prog="python -m perf", description="Print each figure beside its target.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(_PARTS)} (default: all)")
parts = parser.parse_args().parts or _PARTS
if unknown := set(parts) - set(_PARTS):
    parser.error(f"no part is called {', '.join(sorted(unknown))}")

print(f"Simulated runs on {os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
missed = False
for part in parts:
    for name, value, target, unit in import_module(f"perf.{part}").measure():
        missed |= (over := bool(target) and value > target)
        verdict = f"{'MISSED' if over else 'met':7}target {target:g}" if target else ""
        print(f"{name:78}{value:9.2f} {unit:4}{verdict}", flush=True)
sys.exit(missed)
