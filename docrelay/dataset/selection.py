"""Which environments the flags choose."""

import argparse
from fnmatch import fnmatchcase

from docrelay.core.errors import InputError, unknown_name
from docrelay.dataset.environment import EditPair, Environment
from docrelay.dataset.loading import Dataset
from docrelay.dataset.registry import domain_names


def select(dataset: Dataset, options: argparse.Namespace) -> list[Environment]:
    everything = dataset.environments.values()
    present = {environment.sample_type for environment in everything}
    edits = {name for environment in everything for edit in environment.edits for name in edit_names(environment, edit)}
    for kind, names, known in (
        ("domain", [*(options.domains or []), *options.skip_domains], {*domain_names(), *present}),
        ("sample_id", options.sample_id or [], set(dataset.environments)),
        ("edit", options.skip_edits, edits),
    ):
        for name in names:
            if name not in known:
                raise unknown_name(kind, name, known)
    if absent := [name for name in options.domains or [] if name not in present]:
        raise InputError(f"{dataset.source} has no environment in {', '.join(absent)}")
    chosen = [environment for environment in everything if _is_chosen(environment, options)]
    if not chosen:
        raise InputError(f"no environment of {dataset.source} fits all of the flags that choose them")
    return chosen


def edit_names(environment: Environment, edit: EditPair) -> set[str]:
    return {edit.state.state_id, f"{environment.sample_id}:{edit.state.state_id}"}


def _is_chosen(environment: Environment, options: argparse.Namespace) -> bool:
    licence = str(environment.metadata.get("context_license") or "").lower()
    return (
        environment.sample_type in (options.domains or [environment.sample_type])
        and environment.sample_type not in options.skip_domains
        and environment.sample_id in (options.sample_id or [environment.sample_id])
        and any(fnmatchcase(licence, pattern.lower()) for pattern in options.licenses or ["*"])
    )
