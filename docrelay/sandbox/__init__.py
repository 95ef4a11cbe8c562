"""Runs Python that a model wrote, apart from the network, the user's files and the user's keys."""

from docrelay.sandbox.folders import read_any_files, read_file, read_files, temporary_folder, write_files
from docrelay.sandbox.running import Outcome, check, run_python

__all__ = [
    "Outcome",
    "check",
    "read_any_files",
    "read_file",
    "read_files",
    "run_python",
    "temporary_folder",
    "write_files",
]
