"""The options of a suite's run."""

from dataclasses import dataclass
from pathlib import Path

from docrelay.engine.options import PositiveCount, RunOptions

STARTER = "starter"


@dataclass(frozen=True, kw_only=True)
class SuiteOptions(RunOptions):
    """`domains` and `skip_domains` choose categories, and `sample_id` tasks."""

    results_folder: Path | None = None  # By default, logs/NAME.
    # The benchmarks limit time and not turns, so these are only there to stop a model that goes in circles.
    agent_max_turns: PositiveCount = 200
    agent_max_total_tokens: PositiveCount = 20_000_000
    text_only: bool = False  # Show the judge no pages, even where they could be rendered.
    reveal: bool = False  # Whether scored predictions may hold what gives the answers away.

    def folder_of(self, suite_name: str) -> Path:
        return self.results_folder or Path("logs", suite_name)
