"""Make an environment from your own files."""

import argparse
import re
from pathlib import Path

from docrelay.cli.flags import add_client_flags, at_least, options_from
from docrelay.core.errors import InputError
from docrelay.engine.options import ServiceOptions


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


def run(flags: argparse.Namespace) -> int:
    from docrelay.core.files import read_files
    from docrelay.dataset.folder import folder_contents, write_folder
    from docrelay.grading.detect import suggest_domain
    from docrelay.relay.new_environment import plain_environment, with_drafted_edits

    seed, distractors = read_files(flags.files), read_files(flags.distractors)
    domain = flags.domain or suggest_domain(seed)
    sample_id = flags.sample_id or re.sub(r"[^\w-]+", "_", flags.files[0].resolve().stem)
    environment = plain_environment(sample_id, domain, seed, distractors, flags.license)
    folder = flags.output / sample_id
    if folder.exists():
        raise InputError(f"{folder} exists already; choose another --sample_id")
    noun = "edit" if len(environment.edits) == 1 else "edits"
    kind = f"plain {noun}; add your own to sample.json, or use --draft_edits"
    if flags.draft_edits:
        options, reply_file = options_from(flags, ServiceOptions), flags.output / f"{sample_id}.reply.txt"
        environment = with_drafted_edits(environment, flags.draft_edits, flags.num_edits, options, reply_file)
        kind = "model-written drafts"
    write_folder(folder, folder_contents(environment))
    print(f"Wrote {folder} ({domain}), with {len(environment.edits)} {kind}. Next:")
    print(f"  docrelay validate --input_path {folder}\n  docrelay single --input_path {folder} --model_names MODEL")
    return 0
