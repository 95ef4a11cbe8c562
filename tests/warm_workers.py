"""Scoring workers that outlive their test. They are the real processes; starting one takes longer than most tests."""

import os
import sys
from collections import defaultdict

from docrelay.grading import pool

# These differ from test to test, and no worker reads them.
_UNREAD_VARIABLES = ("PYTEST_", "OPENAI_", "ANTHROPIC_")


class WarmWorkers:
    """Stands in for the pool's starting and closing. A worker is reused only in the surroundings that it started in."""

    def __init__(self):
        self._start_cold = pool._start
        self._idle = defaultdict(list)
        self._surroundings_of = {}

    def start(self):
        variables = frozenset(item for item in os.environ.items() if not item[0].startswith(_UNREAD_VARIABLES))
        surroundings = variables, tuple(sys.path)
        try:
            return self._idle[surroundings].pop()
        except IndexError:
            process = self._start_cold()
            self._surroundings_of[process] = surroundings
            return process

    def take_back(self, workers):
        for _ in range(workers._idle.qsize()):
            process = workers._idle.queue.pop(0)
            workers._idle.queue.append(None)
            if process in self._surroundings_of and process.poll() is None:
                self._idle[self._surroundings_of[process]].append(process)
            else:
                pool._stop(process)

    def close(self):
        for process in self._surroundings_of:
            pool._stop(process)
