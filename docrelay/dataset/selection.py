"""Which environments a run chooses."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from docrelay.core.errors import InputError, unknown_name
from docrelay.dataset.environment import EditPair, Environment
from docrelay.dataset.loading import Dataset
from docrelay.dataset.registry import domain_names


def select(
    dataset: Dataset,
    *,
    domains: Sequence[str] = (),
    skip_domains: Sequence[str] = (),
    sample_ids: Sequence[str] = (),
    skip_edits: Sequence[str] = (),
    licenses: Sequence[str] = (),
) -> list[Environment]:
    """An empty list chooses everything. A name that the dataset does not have is an error, with a suggestion."""
    everything = dataset.environments.values()
    present = {environment.sample_type for environment in everything}
    edits = {name for environment in everything for edit in environment.edits for name in edit_names(environment, edit)}
    _check_names("domain", [*domains, *skip_domains], {*domain_names(), *present})
    _check_names("sample_id", sample_ids, set(dataset.environments))
    _check_names("edit", skip_edits, edits)
    absent = [name for name in domains if name not in present]
    if absent:
        raise InputError(f"{dataset.source} has no environment in {', '.join(absent)}")
    chosen = [
        environment
        for environment in everything
        if (not domains or environment.sample_type in domains)
        and environment.sample_type not in skip_domains
        and (not sample_ids or environment.sample_id in sample_ids)
        and (not licenses or _is_licensed(environment, licenses))
    ]
    if not chosen:
        raise InputError(f"no environment of {dataset.source} fits all of the flags that choose them")
    return chosen


def edit_names(environment: Environment, edit: EditPair) -> set[str]:
    """An edit goes by its state's id, alone or as `SAMPLE_ID:STATE_ID`."""
    return {edit.state.state_id, f"{environment.sample_id}:{edit.state.state_id}"}


def _check_names(kind: str, names: Sequence[str], known: set[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown_name(kind, name, known)


def _is_licensed(environment: Environment, patterns: Sequence[str]) -> bool:
    licence = str(environment.metadata.get("context_license") or "").lower()
    return any(fnmatchcase(licence, pattern.lower()) for pattern in patterns)
