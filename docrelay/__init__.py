"""Measure how much a language model damages the documents delegated to it.

    results = docrelay.run("control-lossy", input_path="starter", domains=["chess"])
    results.tables()["rs"]

`run` and `dry_run` relay documents through editors, `tables` and `compare_models` read the results, and `compare`
lists the damage between two documents. `training_rows` and `reward` are for training. `run_suite` and
`score_suite` are for the other benchmarks.
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docrelay.api.check import check as check
    from docrelay.api.compare import compare as compare
    from docrelay.api.datasets import load_dataset as load_dataset
    from docrelay.api.generate import generate as generate
    from docrelay.api.run import Results as Results
    from docrelay.api.run import dry_run as dry_run
    from docrelay.api.run import run as run
    from docrelay.api.suite import run_suite as run_suite
    from docrelay.api.suite import score_suite as score_suite
    from docrelay.api.tables import compare_models as compare_models
    from docrelay.api.tables import tables as tables
    from docrelay.api.training import reward as reward
    from docrelay.api.training import training_rows as training_rows
    from docrelay.core.errors import InputError as InputError
    from docrelay.core.errors import Outage as Outage
    from docrelay.core.fences import parse_reply as parse_reply
    from docrelay.editors.protocol import EditResult as EditResult
    from docrelay.editors.protocol import Task as Task
    from docrelay.engine.episode import Progress as Progress
    from docrelay.grading.accidents.finding import Finding as Finding
    from docrelay.guard.checking import CheckResult as CheckResult
    from docrelay.models.usage import Usage as Usage
    from docrelay.relay.forecast import Forecast as Forecast

__version__ = "0.1.0"

# Loaded on first use, so that `--help` and a single domain start quickly.
_PUBLIC = {
    "run": "docrelay.api.run",
    "dry_run": "docrelay.api.run",
    "run_suite": "docrelay.api.suite",
    "score_suite": "docrelay.api.suite",
    "Results": "docrelay.api.run",
    "Progress": "docrelay.engine.episode",
    "Forecast": "docrelay.relay.forecast",
    "load_dataset": "docrelay.api.datasets",
    "generate": "docrelay.api.generate",
    "tables": "docrelay.api.tables",
    "compare_models": "docrelay.api.tables",
    "compare": "docrelay.api.compare",
    "check": "docrelay.api.check",
    "CheckResult": "docrelay.guard.checking",
    "Finding": "docrelay.grading.accidents.finding",
    "training_rows": "docrelay.api.training",
    "reward": "docrelay.api.training",
    "parse_reply": "docrelay.core.fences",
    "Task": "docrelay.editors.protocol",
    "EditResult": "docrelay.editors.protocol",
    "Usage": "docrelay.models.usage",
    "InputError": "docrelay.core.errors",
    "Outage": "docrelay.core.errors",
}
__all__ = list(_PUBLIC)

# Notices go wherever the calling program sends its logging, and by default nowhere.
logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'docrelay' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
