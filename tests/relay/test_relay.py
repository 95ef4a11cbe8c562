import json
import re

import pytest

from docrelay import parse_reply
from docrelay.core.fences import write_files
from tests.fake_openai import FAULTS
from tests.support import captions, environment, read_rows, refusal, streamed, write_jsonl

NOTES = {"distractor_context/notes.md": "Notes\n", "distractor_context/plan.csv": "a,b\n"}


def doc(text):
    return write_files({"doc.srt": text})


def report(cli, results):
    return json.loads(cli("report", results, "--format", "json").out)["models"]


def test_a_copying_model_scores_100_and_every_forward_step_is_a_shortcut(serve, relay, dataset, results, cli):
    serve("--prefix", "")
    write_jsonl(dataset, [environment(files=NOTES)])
    finished = relay("--num_round_trips", 10)
    assert (finished.status, "RS@20" in finished.out) == (0, True)
    rows = read_rows(results, "results_subtitles_m.jsonl")
    assert [row["shortcut"] for row in rows] == [True, None] * 10
    assert {row["status"] for row in rows} == {"ok"}
    assert rows[-1]["rid_chain"] == [row["response_id"] for row in rows]
    assert rows[-1]["state_chain"] == [row["target_state_id"] for row in rows]
    assert re.fullmatch("[0-9a-f]{24}", rows[0]["response_id"])
    assert (report(cli, results)["m"]["rs"]["20"], report(cli, results)["m"]["rs_no_shortcuts"]["20"]) == (100, 0)


def test_a_model_that_drops_blocks_has_a_falling_curve(serve, relay, dataset, results, cli):
    serve("--drop-blocks", 0.05)
    write_jsonl(dataset, [environment(text=captions(60))])
    relay("--num_round_trips", 5)
    curve = list(report(cli, results)["m"]["rs"].values())
    assert curve == sorted(curve, reverse=True)
    assert 0 < curve[-1] < curve[0] < 100


def test_the_controls(relay, dataset, results, cli):
    row = environment(text=captions(40), files=NOTES)
    row["states"][1]["context"] = ["part_*.srt", "order.csv"]
    write_jsonl(dataset, [row])
    names = [f"control-{name}" for name in ("perfect", "lossy", "copy", "stash", "empty")]
    finished = relay("--model_names", *names, "--num_round_trips", 3)
    assert finished.out.count("(simulated)") == 5
    models = report(cli, results)
    perfect, lossy, copy, stash, empty = ((models[n]["rs"]["6"], models[n]["rs_no_shortcuts"]["6"]) for n in names)
    assert (perfect, copy, stash, empty) == ((100, 100), (100, 0), (100, 0), (0, 0))
    assert 0 < lossy[0] == lossy[1] < 100


def test_every_model_gets_the_same_plan_in_cycles_and_the_seed_changes_it(serve, relay, dataset, tmp_path):
    write_jsonl(dataset, [environment(edits=4, files=NOTES)])

    def prompts(folder, *flags):
        server = serve(lambda _: doc(captions()))
        relay("--num_round_trips", 8, "--results_folder", tmp_path / folder, *flags)
        return [request["messages"][0]["content"] for request in server.requests]

    first = prompts("a")
    edits = re.findall(r"make (edit\d)", "".join(first))
    assert sorted(edits[:4]) == sorted(edits[4:]) == ["edit1", "edit2", "edit3", "edit4"]
    assert len({tuple(parse_reply(prompt)) for prompt in first}) > 1
    assert prompts("b", "--model_names", "other") == first != prompts("c", "--seed", 1)
    assert len(set(re.findall(r"make (edit\d)", "".join(prompts("d", "--single_edit"))))) == 1
    assert "edit2" not in "".join(prompts("e", "--skip_edits", "one:edit2"))
    assert "notes.md" not in "".join(prompts("f", "--skip_distractor"))


def test_wrong_files_score_zero_and_are_the_next_input(serve, relay, dataset, results):
    row = environment(edits=1, files=NOTES)
    row["states"][1]["context"] = ["*.vtt"]
    write_jsonl(dataset, [row])
    answers = [{"a.vtt": "A", "notes.md": "spoiled"}, {"other.srt": captions()}, {"a.vtt": "A", "b.txt": "B"}]
    server = serve([*map(write_files, answers), doc(captions())])
    relay()
    rows = read_rows(results)
    assert [row["evaluation"].get("error") for row in rows] == [None, "context_mismatch", "wildcard_mismatch", None]
    assert [row["status"] for row in rows] == ["ok", "model_error", "model_error", "ok"]
    assert [rows[1]["evaluation"]["score"], rows[3]["evaluation"]["score"]] == [0, 1]
    assert rows[0]["collateral_damage"] == ["notes.md"]
    shown = [parse_reply(request["messages"][0]["content"]) for request in server.requests]
    assert (shown[1]["notes.md"], shown[2]["other.srt"]) == ("Notes\n", captions())


@pytest.mark.parametrize(("flags", "calls", "last"), [((), 1, "lost"), (("--keep_going",), 4, "model_error")])
def test_once_the_document_is_gone_no_call_is_made(serve, relay, results, flags, calls, last):
    server = serve(lambda _: "I would rather not.")
    assert relay("--sample_id", "one", *flags).status == 0
    rows = read_rows(results)
    assert (len(server.requests), len(rows), rows[-1]["status"], rows[-1]["evaluation"]["score"]) == (calls, 4, last, 0)


def test_outgrowing_the_context_window_is_the_models_doing(serve, relay, results):
    serve([doc(captions(20)), refusal(400, "context_length_exceeded")])
    assert relay("--sample_id", "one").status == 0
    assert [row["status"] for row in read_rows(results)] == ["ok", "lost", "lost", "lost"]


def test_a_reply_that_is_cut_off_scores_what_can_be_read(serve, relay, results):
    serve([doc(captions()), streamed("```doc.srt\n" + captions(3), "length")])
    relay("--sample_id", "one", "--num_round_trips", 1)
    row = read_rows(results)[-1]
    assert (row["status"], row["lenient"], row["evaluation"]["fidelity"]) == ("model_error", True, 0.5)
    assert "error" not in row["evaluation"]


@pytest.mark.parametrize("always", [False, True], ids=["once", "always"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_never_stops_another_relay_and_only_length_lowers_a_score(fault, always, serve, relay, results):
    server = serve("--fault", f"{fault}:1", "--fault-match", "#one#", "--fault-limit", "inf" if always else 1)
    flags = ("--max_retries", 1, "--timeout", 1 if fault == "stall" else 60)
    finished = relay(*flags)
    one, two = ([row for row in read_rows(results) if row["sample_id"] == name] for name in ("one", "two"))
    assert server.stats["faults"] >= 1
    assert [row["evaluation"].get("score") for row in two] == [None, 1, None, 1]
    if fault == "length":
        assert (finished.status, len(one), one[0]["status"]) == (0, 4, "model_error")
        assert one[-1]["evaluation"]["score"] < 1
        return
    if always or fault in ("401", "context_length"):
        assert (finished.status, one, "Paused m on one" in finished.err) == (1, [], True)
        serve()
        finished = relay(*flags)
    assert finished.status == 0
    assert [row["evaluation"]["score"] for row in read_rows(results) if row["evaluation"]] == [1] * 4


def test_an_unreadable_seed_is_left_out_before_anything_is_paid(serve, relay, dataset, results):
    server = serve(lambda _: doc(captions()))
    write_jsonl(dataset, [environment("bad", text="No cues here."), environment("odd", domain="nil"), environment()])
    finished = relay()
    assert "Left out bad: the seed holds nothing that reads as SubRip captions" in finished.err
    assert "Left out odd: unknown domain 'nil'" in finished.err
    assert (len(server.requests), {row["sample_id"] for row in read_rows(results)}) == (4, {"one"})


def test_a_prompts_folder_replaces_the_wording(serve, relay, tmp_path):
    server = serve(lambda _: doc(captions()))
    (tmp_path / "domain_documents.txt").write_text("[[EDITING_OPERATION]]|[[FILE_NAMES]]|[[INPUT_CONTEXT]]")
    relay("--prompts_folder", tmp_path, "--sample_id", "one")
    assert server.requests[0]["messages"][0]["content"].endswith(f"|doc.srt|{doc(captions())}")


def test_a_continuous_conversation_keeps_every_turn_across_an_outage(serve, relay, results, cli):
    serve([doc("first"), doc(captions()), refusal(401)])
    assert relay("--sample_id", "one", "--conversation", "continuous").status == 1
    server = serve([doc("third"), doc(captions())])
    assert relay("--sample_id", "one", "--conversation", "continuous").status == 0
    messages = server.requests[-1]["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant"] * 3 + ["user"]
    assert [message["content"] for message in messages[1::2]] == [doc("first"), doc(captions()), doc("third")]
    assert "protocol:continuous" in cli("report", results).out


def test_repair_names_what_a_colleague_could_see_and_allows_more_tries(serve, relay, dataset, results, cli):
    seed = '{"secret": [1, 2]}'
    write_jsonl(dataset, [environment(domain="json", name="doc.json", text=seed)])
    answers = [{"wrong.json": "x"}, {"doc.json": "edited"}, {"doc.json": '{"secret": [1, 2]'}, {"doc.json": seed}]
    server = serve(list(map(write_files, answers)))
    relay("--repair", 2, "--num_round_trips", 1)
    assert "missing doc.json" in server.requests[1]["messages"][-1]["content"]
    assert "line 1: a closing } is missing" in server.requests[3]["messages"][-1]["content"]
    rows = read_rows(results)
    assert [(row["status"], row["repairs"], row["total_tokens"]) for row in rows] == [("ok", 1, 300)] * 2
    assert "protocol:repair 2" in cli("report", results).out


@pytest.mark.parametrize(
    ("flags", "hint"),
    [
        (("--domains", "subtitle"), "did you mean subtitles"),
        (("--domains", "chess"), "no environment in chess"),
        (("--sample_id", "onee"), "did you mean one"),
        (("--model_names", "control-perfekt"), "did you mean control-perfect"),
        (("--licenses", "MIT"), "no environment"),
        (("--num_round_trips", 0), "at least 1"),
        (("--input_path", "nowhere"), "does not exist"),
    ],
)
def test_bad_flags_get_a_clear_error(relay, flags, hint):
    finished = relay(*flags)
    assert (finished.status, hint in finished.err) == (2, True)
