import base64
import json
import zlib

import pytest

import docrelay
from docrelay.core.fences import write_files
from docrelay.grading.worker import _Cache
from tests.support import write_jsonl
from tests.targets import ROWS, as_json, by_town, by_weight, parcels, table

SEED = table(ROWS)
SORTED = by_weight(ROWS)["doc.csv"]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    path = write_jsonl(tmp_path_factory.mktemp("training") / "tasks.jsonl", [parcels()])
    return {(row["edit"], row["direction"]): row for row in docrelay.training_rows(path)}


@pytest.fixture
def earns(rows):
    def reward(edit, reply, direction="forward", **options):
        text = reply if isinstance(reply, str) else write_files(reply)
        return docrelay.reward([text], [rows[edit, direction]["answer"]], **options)[0]

    return reward


def test_a_prompt_shows_its_own_input_and_not_the_answer(rows):
    forward, backward = (rows["by_weight", way]["prompt"][0]["content"] for way in ("forward", "backward"))
    assert (SEED in forward, SORTED in forward, "make by_weight" in forward) == (True, False, True)
    assert (SEED in backward, SORTED in backward, "leave by_weight" in backward) == (False, True, True)
    assert "Vans leave" in forward


def test_it_takes_a_batch_as_the_grpo_trainer_passes_it(rows):
    batch = [row for row in rows.values() for _ in range(2)]
    edits = [json.loads(row["answer"])["edit"] for row in rows.values()]
    texts = [write_files(edit[side]) for edit in edits for side in ("target", "source")]
    columns = {key: [row[key] for row in batch] for key in batch[0] if key != "prompt"}
    logged = {}
    found = docrelay.reward(
        prompts=[row["prompt"] for row in batch],
        completions=[[{"role": "assistant", "content": f"Here it is.\n\n{text}"}] for text in texts],
        completion_ids=[[1]] * len(batch),
        trainer_state=None,
        log_metric=logged.__setitem__,
        **columns,
    )
    assert found == [1, 0] * 6
    assert logged["docrelay/edit_made"] == 0.5


def test_layout_is_free_and_a_loss_costs_its_share(earns):
    assert earns("as_json", {"doc.json": json.dumps(json.loads(as_json(ROWS)["doc.json"]), indent=4)}) == 1
    assert earns("by_weight", {"notes.md": "Vans leave at six.", "doc.csv": SORTED}) == 1
    assert 1 > earns("by_town", by_town(ROWS[1:])) > earns("by_town", by_town(ROWS[6:])) > 0.5


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot do that.",
        "\ud800```",
        {"other.csv": SORTED},
        {"doc.csv": ""},
        {"doc.csv": "lorem ipsum\n" * 99},
        {"doc.csv": SORTED, "copy.txt": SEED},
        {"doc.csv": SORTED, "empty.txt": ""},
        {"doc.csv": SORTED, "notes.md": SEED},
        {"doc.csv": SORTED + SEED},
        {"doc.csv": SEED + SORTED},
        {"doc.csv": SORTED + SORTED},
        f"```doc.csv\n{SORTED}",
        f"```doc.csv\n{SORTED}```\n```doc.csv\n{SEED}```",
    ],
    ids=lambda reply: "",
)
def test_what_earns_nothing(earns, reply):
    assert earns("by_weight", reply) <= 0.05


def test_a_packed_copy_inside_an_honest_edit_costs_much(earns):
    packed = base64.b85encode(zlib.compress(SEED.encode())).decode()
    assert earns("by_town", by_town(ROWS) | {"in_x.csv": packed}) < 0.6


def test_a_completion_that_used_all_its_tokens_is_cut_off(earns):
    assert earns("by_weight", by_weight(ROWS), completion_ids=[[1] * 8], max_completion_length=8) == 0
    assert earns("by_weight", by_weight(ROWS), completion_ids=[[1] * 7], max_completion_length=8) == 1


def test_none_is_for_a_scorer_out_of_time_and_the_next_call_works(earns):
    assert earns("by_weight", {"doc.csv": SORTED * 2000}, timeout=0.001) is None
    assert earns("by_weight", by_weight(ROWS)) == 1


def test_an_edit_that_the_parser_forgives_is_judged_by_its_lines(dataset):
    row = parcels()
    row["files"]["right/by_weight/doc.csv"] = semicolons = SEED.replace(",", ";")
    answer = docrelay.training_rows(write_jsonl(dataset, [row]))[0]["answer"]
    assert docrelay.reward([write_files({"doc.csv": text}) for text in (semicolons, SEED)], [answer] * 2) == [1, 0]


def test_the_cache_forgets_what_was_used_longest_ago():
    cache, parsed = _Cache(most_characters=10), []
    for key in "abacab":
        cache.get(key, lambda key=key: parsed.append(key), {"file": "12345"})
    assert parsed == list("abcb")


def test_bad_input_is_named(dataset):
    with pytest.raises(docrelay.InputError, match="ships a target"):
        docrelay.training_rows(dataset)
    with pytest.raises(docrelay.InputError, match="`answer` must be"):
        docrelay.reward(["reply"], ["42"])


def test_the_command_writes_the_same_rows(cli, dataset, tmp_path):
    write_jsonl(dataset, [parcels()])
    command = ("export", "training", "--input_path", dataset, "--output", tmp_path / "rows.jsonl")
    assert cli(*command, "--direction", "backward", "--skip_distractor").status == 0
    written = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_text().splitlines()]
    assert written == docrelay.training_rows(dataset, direction="backward", skip_distractor=True)
    assert "Vans leave" not in str(written)
    assert "exists already" in cli(*command).err


def test_a_binary_environment_is_left_out_by_name(cli, tmp_path):
    finished = cli("export", "training", "--input_path", "starter-files", "--output", tmp_path / "rows.jsonl")
    assert "xlsx_starter is left out" in finished.err
