"""An environment from a user's own files, with plain edits or with pairs that a model drafts."""

import logging
from pathlib import Path

from docrelay.core.errors import Outage
from docrelay.core.fences import write_files
from docrelay.core.files import Files, as_shown
from docrelay.core.jsonl import Json
from docrelay.core.templates import fill, load_template
from docrelay.dataset.checks import TAGS
from docrelay.dataset.drafting import assemble, plain_drafts, usable_drafts
from docrelay.dataset.environment import Environment
from docrelay.dataset.registry import get_domain
from docrelay.engine.options import ServiceOptions
from docrelay.engine.services import Services
from docrelay.scoring.reference import Reference

log = logging.getLogger(__name__)


def plain_environment(sample_id: str, domain: str, seed: Files, distractors: Files, licence: str | None) -> Environment:
    """With two edits that fit any text. A seed that cannot be scored is refused."""
    Reference(get_domain(domain), seed)
    metadata: Json = {"context_license": licence} if licence else {}
    if "target_length" in get_domain(domain).settings:
        metadata["target_length"] = sum(len(text.split()) for text in seed.values())
    return assemble(sample_id, domain, seed, distractors, plain_drafts(list(seed)), metadata)


def with_drafted_edits(
    environment: Environment, model: str, count: int, options: ServiceOptions, reply_file: Path
) -> Environment:
    """If fewer pairs are usable than were asked for, the paid reply is kept in `reply_file`."""
    values = {
        "FORMAT": get_domain(environment.sample_type).title,
        "INPUT_CONTEXT": write_files(as_shown(environment.seed)),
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
