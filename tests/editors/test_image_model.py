import base64
import json
from io import BytesIO

import pytest
from PIL import Image

from tests.pictures import picture, picture_environment
from tests.support import Raw, environment, read_rows, refusal, write_jsonl

MODEL = "gpt-image-2.5-flare"
USAGE = {"input_tokens": 1000, "output_tokens": 2000, "input_tokens_details": {"image_tokens": 900}}


def answer(*data):
    body = {"data": list(data), "usage": USAGE, "output_format": "png"}
    return Raw(json.dumps(body).encode(), headers=(("Content-Type", "application/json"),))


def drawn(data):
    return answer({"b64_json": base64.b64encode(data).decode()})


@pytest.fixture
def run(relay, dataset):
    write_jsonl(dataset, [picture_environment(edited="doc.tiff")])
    return lambda *flags: relay("--model_names", MODEL, "--num_round_trips", 1, *flags)


def test_a_relay_is_retried_priced_and_resumed(serve, run, results):
    server = serve([refusal(500), drawn(picture(turns=1)), refusal(400), drawn(picture())])
    assert run("--max_usd", 10).status != 0
    assert run("--max_usd", 10).status == 0
    assert set(server.paths) == {"/v1/images/edits"}
    first, last = server.requests[0], server.requests[-1]
    assert first == {
        "model": MODEL.encode(),
        "prompt": b"#pic# make edit1",
        "image": picture(),
        "output_format": b"png",
    }
    forward, backward = read_rows(results)
    assert Image.open(results / "blobs" / forward["blobs"]["doc.tiff"]).format == "TIFF"
    sent = Image.open(BytesIO(last["image"]))
    assert (sent.format, sent.tobytes()) == ("PNG", Image.open(BytesIO(picture(turns=1))).tobytes())
    assert backward["evaluation"]["score"] == 1
    assert backward["total_usd"] == pytest.approx((100 * 5 + 900 * 8 + 2000 * 30) / 1e6)


def test_a_filter_is_the_models_error_and_an_answer_with_no_picture_is_an_outage(serve, run, results):
    serve([answer({"url": "elsewhere"}), refusal(400, "moderation_blocked")])
    assert run("--max_retries", 0).status != 0
    assert not read_rows(results)
    assert run().status == 0
    assert [(row["status"], row.get("failure")) for row in read_rows(results)] == [
        ("model_error", "filtered"),
        ("lost", None),
    ]


def test_no_call_is_made_past_the_cap_or_for_what_is_no_image_task(serve, run, dataset):
    server = serve([])
    assert run("--max_usd", 0.5).status != 0
    write_jsonl(dataset, [environment("words"), picture_environment("tiles", edited="tile_*.png")])
    finished = run()
    assert "Left out words" in finished.err
    assert "Left out tiles" in finished.err
    assert "a chat model is needed" in run("--model_names", f"agentic-{MODEL}").err
    assert not server.requests
