import sys
from pathlib import Path

# `python -m` puts the working directory first, where a user's own domains.py would hide ours.
if sys.path[0] == str(Path.cwd()):
    sys.path.append(sys.path.pop(0))

from docrelay.cli import main

sys.exit(main())
