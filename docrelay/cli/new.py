"""Make an environment from your own files."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from docrelay.cli.flags import add_client_flags, at_least

if TYPE_CHECKING:
    from docrelay.dataset.drafting import Draft


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="the document: files, or a folder")
    add("--output", type=Path, default=Path("samples"), metavar="DIR", help="the samples folder (default: samples)")
    add("--sample_id", metavar="ID", help="(default: from the first file's name)")
    add("--domain", metavar="NAME", help="(default: found from the file names)")
    add("--distractors", nargs="+", type=Path, default=[], metavar="FILE", help="related files to show beside it")
    add("--license", metavar="NAME", help="the document's licence")
    add("--draft_edits", metavar="MODEL", help="send the files to this model, and have it draft the edit pairs")
    add("--num_edits", type=at_least(int, 1), default=6, metavar="N", help="pairs to draft (default: 6)")
    add_client_flags(parser)


def run(options: argparse.Namespace) -> int:
    from docrelay.core.errors import InputError
    from docrelay.core.files import read_files
    from docrelay.dataset.drafting import assemble, plain_drafts
    from docrelay.dataset.folder import folder_contents, write_folder
    from docrelay.dataset.registry import get_domain
    from docrelay.grading.detect import suggest_domain
    from docrelay.scoring.reference import Reference

    seed, distractors = read_files(options.files), read_files(options.distractors)
    domain = options.domain or suggest_domain(seed)
    Reference(get_domain(domain), seed)  # Refuses a seed that cannot be scored.
    sample_id = options.sample_id or re.sub(r"[^\w-]+", "_", options.files[0].resolve().stem)
    metadata = {"context_license": options.license} if options.license else {}
    if domain == "fiction":
        metadata["target_length"] = sum(len(text.split()) for text in seed.values())
    environment = assemble(sample_id, domain, seed, distractors, plain_drafts(list(seed)), metadata)
    if (folder := options.output / sample_id).exists():
        raise InputError(f"{folder} exists already; choose another --sample_id")
    if options.draft_edits:
        drafts = _draft(options, seed, get_domain(domain).title, folder)
        metadata["edits_origin"] = f"model-written, by {options.draft_edits}"
        environment = assemble(sample_id, domain, seed, distractors, drafts, metadata)
    write_folder(folder, folder_contents(environment))
    kind = (
        "model-written drafts"
        if options.draft_edits
        else "plain edits; add your own to sample.json, or use --draft_edits"
    )
    print(f"Wrote {folder} ({domain}), with {len(environment.edits)} {kind}. Next:")
    print(f"  docrelay validate --input_path {folder}\n  docrelay single --input_path {folder} --model_names MODEL")
    return 0


def _draft(options: argparse.Namespace, seed: dict[str, str], title: str, folder: Path) -> "list[Draft]":
    from docrelay.core.errors import Outage
    from docrelay.core.fences import write_files
    from docrelay.core.templates import fill, load_template
    from docrelay.dataset.checks import TAGS
    from docrelay.dataset.drafting import usable_drafts
    from docrelay.engine.services import Services
    from docrelay.models.client import JSON_MODE

    values = {"FORMAT": title, "INPUT_CONTEXT": write_files(seed), "COUNT": options.num_edits, "TAGS": ", ".join(TAGS)}
    folder.parent.mkdir(parents=True, exist_ok=True)
    with Services(options, folder=None) as services:
        client = services.client(services.spec(options.draft_edits))
        services.check_clients()
        answer = client.complete([{"role": "user", "content": fill(load_template("draft_edits"), values)}], **JSON_MODE)
    if len(drafts := usable_drafts(answer.json_object)) < options.num_edits:
        (kept := folder.with_name(f"{folder.name}.reply.txt")).write_bytes(answer.text.encode(errors="replace"))
        shortfall = f"{len(drafts)} of the {options.num_edits} pairs are usable; the whole reply is in {kept}"
        if not drafts:
            raise Outage(shortfall)
        print(shortfall)
    return drafts
