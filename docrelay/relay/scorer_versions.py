"""Brings a folder's rows up to today's scorers, in place, before a run adds to them.

A file is replaced whole, after its copy is safe, and each row that was looked at names its version. So the rows are
true to themselves at every moment, and what a kill leaves undone is found by the next run.
"""

import hashlib
import logging
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from docrelay.core.disk import replace_file
from docrelay.core.errors import InputError
from docrelay.core.jsonl import Json, decode_object, encode_line
from docrelay.dataset.environment import Environment
from docrelay.dataset.registry import get_domain
from docrelay.engine.services import Services
from docrelay.grading.grader import Grader
from docrelay.grading.judge import KeptJudge
from docrelay.models.providers import recorded_settings
from docrelay.models.spec import ModelSpec
from docrelay.relay.progress import ResultsLog
from docrelay.relay.rescorer import Rescorer
from docrelay.results.folder import ResultsFolder
from docrelay.results.journal import Journal
from docrelay.results.manifest import Manifest
from docrelay.results.rows import StepRow

log = logging.getLogger(__name__)


def current_versions(domains: Iterable[str], manifest: Manifest | None) -> dict[str, int]:
    """Today's version of each domain's scorer. One that is not installed stays at the manifest's."""
    versions = {}
    for domain in domains:
        try:
            versions[domain] = get_domain(domain).scorer_version
        except InputError:
            if manifest:
                versions[domain] = manifest.scorer_version_of(domain)
    return versions


def outdated_domains(rows: ResultsLog, manifest: Manifest) -> list[str]:
    """The domains with rows of an earlier scorer than today's. A later one raises `InputError`."""
    outdated = []
    for domain, current in sorted(current_versions(rows.scorer_versions, manifest).items()):
        found = {manifest.scorer_version_of(domain, in_row) for in_row in rows.scorer_versions[domain]}
        if max(found) > current:
            raise InputError(
                f"{rows.folder.path} was scored by version {max(found)} of the {domain} scorer, and this is version "
                f"{current}; upgrade, or have `docrelay rescore` score it into a new folder"
            )
        if min(found) < current:
            outdated.append(domain)
    return outdated


def rescore_in_place(
    rows: ResultsLog, manifest: Manifest, domains: list[str], services: Services, dataset: Mapping[str, Environment]
) -> list[str]:
    """Call it under the folder's lock, and save today's versions after it. Returns the domains that got new scores."""
    folder, versions = rows.folder, current_versions(domains, manifest)

    def is_outdated(row: StepRow) -> bool:
        if row.published_scores or row.domain not in versions:
            return False
        return manifest.scorer_version_of(row.domain, row.scorer_version) < versions[row.domain]

    samples = {row.sample_id for row in folder.rows() if isinstance(row, StepRow) and is_outdated(row)}
    environments = _environments_as_run(folder, manifest, samples, dataset)
    options, judge = services.options, _kept_judge(folder, manifest, services)
    with closing(Grader(options.score_timeout, options.unsafe_no_sandbox, judge, services.execute)) as grader:
        rescorer = Rescorer(environments, folder.blobs, grader, manifest, versions, wanted=is_outdated, in_place=True)
        for path in folder.row_files():
            _rescore_file(folder, path, rescorer)
    rows.reload()
    for domain in domains:
        if rescorer.updated[domain]:
            log.warning(
                "The %s scorer is now version %d: rescored %d stored steps with no call. The old rows are in %s.",
                domain,
                versions[domain],
                rescorer.updated[domain],
                folder.superseded,
            )
        if rescorer.outdated[domain]:
            log.warning(
                "%d steps of %s could not be graded again here, and keep their old scores and version. The next run "
                "tries again; `docrelay rescore --judge_model` can pay for verdicts that are not kept.",
                rescorer.outdated[domain],
                domain,
            )
    return sorted(rescorer.updated)


def _environments_as_run(
    folder: ResultsFolder, manifest: Manifest, samples: Iterable[str], dataset: Mapping[str, Environment]
) -> dict[str, Environment]:
    found = {}
    for sample_id in samples:
        if stored := folder.environment(sample_id):
            found[sample_id] = stored
        elif sample_id in dataset and dataset[sample_id].digest == manifest.environments.get(sample_id):
            found[sample_id] = dataset[sample_id]
    return found


def _kept_judge(folder: ResultsFolder, manifest: Manifest, services: Services) -> KeptJudge | None:
    """The folder's judge, which this command need not name."""
    if manifest.judge is None:
        return None
    name, api = str(manifest.judge.get("model")), manifest.judge.get("api", "chat_completions")
    specs = [spec.model_copy(update={"api": api}) for spec in (ModelSpec(model=name), *services.tables.values())]
    spec = next((spec for spec in specs if recorded_settings(spec) == manifest.judge), specs[0])
    return KeptJudge(spec, Journal(folder.judgements))


def _rescore_file(folder: ResultsFolder, path: Path, rescorer: Rescorer) -> None:
    """A line whose row does not change keeps its bytes, and so does one that is no row."""
    before = path.read_bytes()
    lines = before.split(b"\n")
    rows: dict[int, Json] = {}
    for index, line in enumerate(lines):
        with suppress(InputError):
            rows[index] = decode_object(line)
    for index, new in zip(rows, rescorer.rows(rows.values()), strict=True):
        if new != rows[index]:
            lines[index] = encode_line(new).removesuffix(b"\n")
    after = b"\n".join(lines)
    if after == before:
        return
    folder.superseded.mkdir(exist_ok=True)
    # Named by its content, so that a second try writes the same copy and no later one overwrites it.
    replace_file(folder.superseded / f"{path.stem}.{hashlib.sha256(before).hexdigest()[:8]}.jsonl", before)
    if path.stat().st_size != len(before):
        raise InputError(f"another program is writing to {path}; run this again when it has finished")
    replace_file(path, after)
