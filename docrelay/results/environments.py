"""The environments that a folder's rows were made on."""

from collections.abc import Iterable
from pathlib import Path

from docrelay.core.errors import InputError
from docrelay.dataset.environment import Environment
from docrelay.dataset.loading import load_dataset
from docrelay.dataset.settings import has_own_settings
from docrelay.results.folder import ResultsFolder


def find_environments(
    folder: ResultsFolder, sample_ids: Iterable[str], input_path: str | Path | None = None, revision: str | None = None
) -> dict[str, Environment]:
    """Those stored with the results; for the published harness's rows, those of `--input_path`."""
    wanted = sorted(set(sample_ids))
    if not wanted:
        raise InputError(f"{folder.path} holds no step with a reply")
    found = {environment.sample_id: environment for environment in map(folder.environment, wanted) if environment}
    if len(found) < len(wanted) and input_path:
        found = load_dataset(input_path, revision).environments | found
    missing = [sample_id for sample_id in wanted if sample_id not in found]
    if missing:
        named = ", ".join(missing[:5])
        raise InputError(f"{folder.path} does not hold {named}: give --input_path the dataset that it was run on")
    return {sample_id: found[sample_id] for sample_id in wanted}


def digest_on_resuming(folder: ResultsFolder, recorded: str, environment: Environment) -> str:
    """The hash for the manifest, which is the `recorded` one if the folder's rows were made on this environment.

    The hash may have covered less metadata when it was recorded, so the stored environment decides.
    """
    if environment.digest == recorded and not has_own_settings(environment.sample_type):
        return recorded
    as_run = folder.environment(environment.sample_id)
    if as_run is None:
        return environment.digest
    if as_run.digest == environment.digest:
        return recorded
    before, now = as_run.settings, environment.settings
    changed = [key for key in before | now if before.get(key) != now.get(key)]
    if changed:
        raise InputError(
            "these rows would not be comparable with the folder's; use another folder:\n"
            f"  the dataset's environment {environment.sample_id} has changed (its metadata: {', '.join(changed)})"
        )
    return environment.digest
