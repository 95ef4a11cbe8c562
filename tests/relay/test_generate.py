import csv
import hashlib
import io
import json
import os
import re
import subprocess
import sys

import pytest

import docrelay
from docrelay.core.tokens import token_counter
from docrelay.dataset.checks import read_through
from docrelay.dataset.environment import Environment
from docrelay.dataset.registry import get_domain
from docrelay.grading.progress import Edit
from docrelay.grading.shortcuts import is_shortcut
from docrelay.relay.generate.tasks import DOMAINS, VERSION, generate_row
from docrelay.scoring.records import SYNTAX
from docrelay.scoring.reference import Reference
from tests.support import ROOT

# More tasks of each domain are checked with DOCRELAY_EXHAUSTIVE=1.
NUMBERS = range(1, 31 if os.environ.get("DOCRELAY_EXHAUSTIVE") else 2)
each_domain = pytest.mark.parametrize("domain", DOMAINS)


def task(domain, number=1, tokens=1000, seed=1):
    return Environment.from_row(generate_row(domain, seed, number, tokens))


def both_ways(environment):
    seed, domain = environment.seed, environment.sample_type
    for pair in environment.edits:
        name, target, other = pair.state.state_id, environment.target_files(pair.state), pair.state.domain or domain
        yield f"to {name}", seed, target, (domain, other)
        yield f"from {name}", target, seed, (other, domain)


@each_domain
@pytest.mark.parametrize("number", NUMBERS)
def test_the_target_is_full_progress_and_doing_nothing_is_none(domain, number):
    for name, before, after, domains in both_ways(task(domain, number)):
        edit = Edit(before, after, *domains)
        done = edit.measure(after)
        assert (done.progress, done.fidelity, done.damage) == (1, 1, 0), name
        assert edit.measure(before).progress == 0, name
        assert name.startswith("from") or not is_shortcut(before, after), name


def in_another_layout(name, text):
    extension = name.rpartition(".")[2]
    if extension in ("json", "geojson"):
        return json.dumps(json.loads(text), sort_keys=True)
    if extension == "csv":
        stream = io.StringIO()
        csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(csv.reader(io.StringIO(text)))
        return stream.getvalue()
    pattern, replacement = {
        "adi": (r"(<BAND:3>\w+ )(.*)<EOR>", r"\2\n\1<eor>"),
        "ics": (r"\n ", ""),
        "ledger": (r"   +", "  "),
        "md": (r"(?<=[\w,.])\n(?=\w)", " "),
        "po": (r'msgstr "(?!")', 'msgstr ""\n"'),
        "sql": (r"\n    ", " "),
        "srt": (r"(?m)^\d+$", "7"),
        "xspf": (r">\s+<", "><"),
        "zone": (r"  +", "\t"),
    }[extension]
    return re.sub(pattern, replacement, text).replace("\n", "\r\n")


@each_domain
@pytest.mark.parametrize("number", NUMBERS)
def test_a_right_answer_in_another_layout_is_full_progress(domain, number):
    for name, before, after, domains in both_ways(task(domain, number)):
        reply = {file: in_another_layout(file, text) for file, text in after.items()}
        done = Edit(before, after, *domains).measure(reply)
        assert (done.progress, done.damage) == (1, 0), name


@each_domain
@pytest.mark.parametrize("number", NUMBERS)
def test_every_file_is_fully_understood(domain, number):
    environment = task(domain, number)
    for state in environment.states:
        for name, text in environment.target_files(state).items():
            reader = "spreadsheet" if name.endswith(".csv") else state.domain or domain
            reference = Reference(get_domain(reader), {name: text}, {})
            assert (reference.understood, reference.seed[SYNTAX]) == (1, []), (state.state_id, name)


@each_domain
def test_even_small_tasks_have_five_edits_worded_in_several_ways(domain):
    environments = [task(domain, number) for number in range(12)]
    wordings = {}
    for environment in environments:
        assert len(environment.edits) >= 5
        assert list(read_through(environment, seed_tokens=3000)) == []
        for pair in environment.edits:
            wordings.setdefault((pair.state.state_id, "forward"), []).append(pair.forward)
            wordings.setdefault((pair.state.state_id, "backward"), []).append(pair.backward)
    assert all(len(set(found)) > len(found) / 3 for found in wordings.values())
    assert len({text for environment in environments for text in environment.seed.values()}) == len(environments)


@each_domain
@pytest.mark.parametrize("tokens", [1000, 3000, 20000])
def test_the_size_is_within_a_tenth(domain, tokens):
    counter = token_counter()
    if counter.estimated:
        pytest.skip("needs tiktoken's encoding")
    for number in NUMBERS:
        assert sum(map(counter.count, task(domain, number, tokens).seed.values())) == pytest.approx(tokens, rel=0.1)


def test_the_command_writes_a_dataset_that_validates(cli, tmp_path):
    path = tmp_path / "new" / "tasks.jsonl"
    assert cli("generate", "--count", len(DOMAINS), "--seed", 3, "--tokens", 1000, "--output", path).status == 0
    environments = docrelay.load_dataset(path).values()
    assert sorted(environment.sample_type for environment in environments) == list(DOMAINS)
    assert {environment.metadata["origin"] for environment in environments} == {"program-generated"}
    assert cli("validate", "--input_path", path).status == 0


def test_another_process_and_hash_seed_give_the_same_bytes(tmp_path):
    ours = docrelay.generate(len(DOMAINS), 7, tmp_path / "ours.jsonl", tokens=1000)
    flags = ["--count", str(len(DOMAINS)), "--seed", "7", "--tokens", "1000", "--output", tmp_path / "theirs.jsonl"]
    settings = os.environ | {"PYTHONHASHSEED": "123", "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    subprocess.run([sys.executable, "-m", "docrelay", "generate", *flags], cwd=ROOT, env=settings, check=True)
    assert (tmp_path / "theirs.jsonl").read_bytes() == ours.read_bytes()


def test_the_bytes_are_those_of_this_version(tmp_path):
    """After a deliberate change, put the new digest here, and raise VERSION if the old one was released."""
    data = docrelay.generate(2 * len(DOMAINS), 1, tmp_path / "tasks.jsonl", tokens=1000).read_bytes()
    assert (VERSION, hashlib.sha256(data).hexdigest()[:16]) == (1, "91f955871d3b02c8")


def test_a_task_depends_on_the_seed_but_not_on_the_count_or_the_other_domains(tmp_path):
    def rows(name, count, seed, domains):
        path = docrelay.generate(count, seed, tmp_path / f"{name}.jsonl", domains=domains, tokens=1000)
        return [json.loads(line) for line in path.read_text().splitlines()]

    alone = rows("alone", 2, 1, "subtitles")
    assert rows("mixed", 5, 1, ["subtitles", "accounting"])[1::2] == alone
    assert rows("other", 1, 2, ["subtitles"])[0]["files"] != alone[0]["files"]


def test_a_larger_document_begins_with_the_smaller_one():
    [small], [large] = (task("accounting", tokens=tokens).seed.values() for tokens in (1000, 4000))
    all_but_the_last = small.rpartition("\n\n")[0]
    assert len(all_but_the_last) > 2000
    assert large.startswith(all_but_the_last)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--count", 0], "count must be a whole number from 1"),
        (["--tokens", 999], "from 1,000 to 20,000, not 999"),
        (["--tokens", 20001], "from 1,000 to 20,000, not 20001"),
        (["--domains", "subtitle"], "did you mean subtitles"),
        (["--domains", "protein"], "accounting, "),
        (["--output", "tasks.csv"], "must be a .jsonl file"),
        (["--output", "mine.jsonl"], "exists already"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.jsonl").write_text("mine")
    status, _, errors = cli("generate", "--count", 1, "--output", "tasks.jsonl", *flags)
    assert status == 2
    assert message in errors
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"mine.jsonl": "mine"}
