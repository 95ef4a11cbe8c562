"""An environment from a user's own files, with plain edits or with pairs that a model drafts."""

import logging
from pathlib import Path

from docrelay.core.errors import InputError, Outage
from docrelay.core.fences import write_files
from docrelay.core.files import AnyFiles, as_shown, binary_files, text_files
from docrelay.core.jsonl import Json
from docrelay.core.templates import fill, load_template
from docrelay.dataset.checks import TAGS
from docrelay.dataset.drafting import assemble, plain_binary_drafts, plain_drafts, usable_drafts
from docrelay.dataset.environment import Environment
from docrelay.dataset.registry import get_domain
from docrelay.engine.options import ServiceOptions
from docrelay.engine.services import Services
from docrelay.scoring import squeeze
from docrelay.scoring.reference import Reference

log = logging.getLogger(__name__)

_RECORDS_OF_A_KIND, _LONGEST_RECORD = 200, 300


def plain_environment(
    sample_id: str, domain: str, seed: AnyFiles, distractors: AnyFiles, licence: str | None
) -> Environment:
    """With plain edits that fit any document of its kind. A seed that cannot be scored is refused."""
    is_binary = get_domain(domain).binary
    unreadable = [] if is_binary else [*binary_files(seed), *binary_files(distractors)]
    if unreadable:
        raise InputError(f"{unreadable[0]} is not UTF-8 text, and {domain} reads only that; save it as UTF-8")
    drafts = plain_binary_drafts(domain, list(seed)) if is_binary else plain_drafts(list(seed))
    Reference(get_domain(domain), seed)
    metadata: Json = {"context_license": licence} if licence else {}
    if "target_length" in get_domain(domain).settings:
        metadata["target_length"] = sum(len(text.split()) for text in text_files(seed).values())
    return assemble(sample_id, domain, seed, distractors, drafts, metadata)


def _as_text(environment: Environment) -> dict[str, str]:
    """A binary file is told by the first records that its domain reads in it."""
    shown = as_shown(environment.seed)
    if environment.is_binary:
        seed = Reference(get_domain(environment.sample_type), environment.seed).seed
        for kind, records in seed.lists.items():
            for record in records[:_RECORDS_OF_A_KIND]:
                if record.file in binary_files(environment.seed):
                    line = squeeze(f"{kind} {record.place} {record.label or record.key} {record.fields or ''}")
                    shown[str(record.file)] += line[:_LONGEST_RECORD] + "\n"
    return shown


def with_drafted_edits(
    environment: Environment, model: str, count: int, options: ServiceOptions, reply_file: Path
) -> Environment:
    """If fewer pairs are usable than were asked for, the paid reply is kept in `reply_file`."""
    values = {
        "FORMAT": get_domain(environment.sample_type).title,
        "INPUT_CONTEXT": write_files(_as_text(environment)),
        "COUNT": count,
        "TAGS": ", ".join(TAGS),
    }
    reply_file.parent.mkdir(parents=True, exist_ok=True)
    with Services(options, folder=None) as services:
        client = services.client(services.spec(model))
        services.check_clients()
        answer = client.ask_for_json(fill(load_template("draft_edits"), values))
    drafts = usable_drafts(answer.json_object)
    if len(drafts) < count:
        reply_file.write_bytes(answer.text.encode(errors="replace"))
        shortfall = f"{len(drafts)} of the {count} pairs are usable; the whole reply is in {reply_file}"
        if not drafts:
            raise Outage(shortfall)
        log.warning("%s", shortfall)
    metadata = environment.metadata | {"edits_origin": f"model-written, by {model}"}
    return assemble(
        environment.sample_id, environment.sample_type, environment.seed, environment.distractors, drafts, metadata
    )
