"""Try each edit pair on its own. Installed, this is `docrelay single`."""

import sys

from docrelay.cli import run_command

if __name__ == "__main__":
    sys.exit(run_command("single"))
