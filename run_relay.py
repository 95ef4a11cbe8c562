"""Run relays and print RS@k. Installed, this is `docrelay relay`."""

import sys

from docrelay.cli import run_command

if __name__ == "__main__":
    sys.exit(run_command("relay"))
