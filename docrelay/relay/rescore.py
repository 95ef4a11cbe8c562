"""From one results folder to another with today's scores. The source is only read."""

import logging
import shutil
from collections import Counter

from docrelay.core.disk import read_rows
from docrelay.core.errors import InputError
from docrelay.core.jsonl import encode_line
from docrelay.engine.options import DatasetOptions, ServiceOptions
from docrelay.engine.services import Services
from docrelay.relay.rescorer import Rescorer
from docrelay.relay.scorer_versions import current_versions
from docrelay.results.environments import find_environments
from docrelay.results.folder import ResultsFolder
from docrelay.results.manifest import Manifest, Rules, refuse_a_suite
from docrelay.results.rows import StepRow

log = logging.getLogger(__name__)

_CARRIED_OVER = ("journal/**/*.jsonl", "journal/**/*.blobs/*", "audit/**/*.jsonl", "blobs/*")


def rescore(
    source: ResultsFolder, target: ResultsFolder, options: ServiceOptions, dataset: DatasetOptions | None
) -> Counter[str]:
    """Returns how the steps now end. Rows appear only when all are done, so a stopped rescoring can be run again."""
    refuse_a_suite(source)
    if target.row_files():
        raise InputError(f"{target.path} holds rows already; give --output a new folder")
    samples, domains = set(), set()
    for row in source.rows():
        if isinstance(row, StepRow):
            domains.add(row.domain)
            if row.has_reply:
                samples.add(row.sample_id)
    input_path, revision = (dataset.input_path, dataset.dataset_revision) if dataset else (None, None)
    environments = find_environments(source, samples, input_path, revision)
    manifest = Manifest.load(source) or Manifest(rules=Rules())
    versions = current_versions(domains, manifest)
    with target.writing():
        _carry_over(source, target)
        with Services(options, target) as services:
            rescorer = Rescorer(
                environments,
                source.blobs,
                services.grader,
                manifest,
                versions,
                _is_rescorable,
                stopping=services.stopping,
            )
            services.check_clients()
            drafts = {path: target.path / f"{path.name}.part" for path in source.row_files()}
            for path, draft in drafts.items():
                with draft.open("wb") as stream:
                    stream.writelines(map(encode_line, rescorer.rows(read_rows(path))))
            if services.judge:
                manifest.judge = services.judge.client.settings
        for environment in environments.values():
            manifest.environments[environment.sample_id] = environment.digest
            target.store(environment)
        manifest.with_scorer_versions(versions).save(target)
        for path, draft in drafts.items():
            draft.replace(target.path / path.name)
    for domain, count in sorted(rescorer.outdated.items()):
        log.warning("%d steps of %s could not be graded again, and keep their scorer's version.", count, domain)
    return rescorer.statuses


def _is_rescorable(row: StepRow) -> bool:
    """A row of ours with no reply is taken too, so that it is marked if its version is not today's."""
    return row.has_reply or not row.published_scores


def _carry_over(source: ResultsFolder, target: ResultsFolder) -> None:
    """The ledger, the judge's answers, waiting replies and blobs, so that the run can go on in the new folder."""
    for pattern in _CARRIED_OVER:
        for path in source.path.glob(pattern):
            copy = target.path / path.relative_to(source.path)
            if not copy.exists() or copy.stat().st_size < path.stat().st_size:  # A stopped rescoring can leave a part.
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
