import itertools

import pytest

from docrelay.core.fences import write_files
from tests.support import captions, read_rows


@pytest.fixture
def single(cli, dataset, results):
    common = ("--input_path", dataset, "--output_folder", results, "--model_names", "m", "--sample_id", "one")
    return lambda *flags: cli("single", *common, "--num_runs", 2, "--num_workers", 1, *flags)


@pytest.fixture
def server(serve):
    """edit1 is sound, edit2 always loses half, and edit3 comes back right every other time."""
    sizes = {"leave edit2": itertools.repeat(3), "leave edit3": itertools.cycle([6, 5]), "leave": itertools.repeat(6)}

    def answer(request):
        size = next((next(sizes[task]) for task in sizes if task in request["messages"][0]["content"]), None)
        return write_files({"doc.srt": captions(size) if size else "edited"})

    return serve(answer)


def test_each_edit_gets_the_published_rows_and_a_verdict(single, server, results):
    finished = single()
    forward, backward, trip = read_rows(results, "one_m.jsonl")[:3]
    assert [row["direction"] for row in (forward, backward, trip)] == ["forward", "backward", "round_trip"]
    assert backward["source_state_id"] == "edit1"
    assert backward["output_tokens"] == 50
    assert backward["run_idx"] == 0
    assert forward["edit_prompt"] == "#one# make edit1"
    assert trip["round_trip_success"]
    assert trip["backward_score"] == 1
    assert trip["total_tokens"] == 300
    assert trip["forward_response_id"] == forward["response_id"]
    sound, lossy, ambiguous = finished.out.split("\n")[1:4]
    assert sound.split() == ["one", "edit1", "m", "2", "100.0", "100.0", "0", "0"]
    assert " ".join(lossy.split()).endswith("cue lost (2) lossy? suspect")
    assert ambiguous.endswith("ambiguous?")


def test_it_resumes_even_between_a_step_and_its_round_trip_row(single, server, results):
    single("--skip_edits", "edit2")
    path = results / "one_m.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert "2 round trips to run" in single("--list_only").out
    assert single().status == 0
    assert len(server.requests) == 12
    assert len(read_rows(results)) == 18
