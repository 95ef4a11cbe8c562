import gc
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import docrelay
from docrelay.core.fences import write_files
from tests.support import captions, environment, read_rows, refusal, write_jsonl

COPY = write_files({"doc.srt": captions()})


@pytest.fixture
def options(dataset, results):
    return {"input_path": dataset, "results_folder": results, "num_round_trips": 2}


def flip(task):
    return {"doc.srt": task.files["doc.srt"][::-1]}


def scores(results):
    return results.tables()["curves"][["model", "k", "rs", "no_shortcuts"]].to_numpy().tolist()


def test_threads_that_run_at_once_get_the_commands_numbers(options, relay, results, tmp_path):
    assert relay("--model_names", "control-lossy").status == 0
    expected = docrelay.tables(results)["curves"]["rs"].tolist()
    assert all(0 < score < 100 for score in expected)

    def run(name):
        return docrelay.run("control-lossy", **options | {"results_folder": str(tmp_path / name)})

    with ThreadPoolExecutor(3) as pool:
        for finished in pool.map(run, "abc"):
            assert finished.paused == []
            assert finished.tables()["curves"]["rs"].tolist() == expected


def test_it_prints_nothing_and_leaves_the_process_as_it_was(options, serve, capfd, tmp_path):
    def settings():
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        return sys.getswitchinterval(), gc.get_threshold(), handlers, dict(os.environ)

    serve([refusal(400)] * 2)
    (tmp_path / "flipper.py").write_text("def edit(task): return task.files")
    (tmp_path / "models.toml").write_text("[mine]\npython = 'flipper:edit'")
    before, path, during = settings(), list(sys.path), []
    names = {"model_names": ["m", "mine"], "models_file": tmp_path / "models.toml"}
    docrelay.run(**names, **options, on_progress=lambda _: during.append(settings()))
    assert all(each == before for each in [*during, settings()])
    assert sys.path == path
    assert capfd.readouterr() == ("", "")


def test_an_outage_names_the_paused_relays_and_the_same_call_resumes_them(options, serve):
    serve(lambda request: refusal(500) if "#two#" in request["messages"][0]["content"] else COPY)
    (pause,) = docrelay.run("m", max_retries=0, **options).paused
    assert (pause.model_name, pause.sample_id, pause.cause) == ("m", "two", "HTTP 500: No.")
    server = serve(lambda request: COPY)
    resumed = docrelay.run("m", **options)
    assert resumed.paused == []
    assert len(server.requests) == 4
    assert scores(resumed) == [["m", 2, 100, 0], ["m", 4, 100, 0]]


class Flipper:
    def edit(self, task):
        return docrelay.EditResult(flip(task))


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (flip, ["flip"]),
        ([Flipper(), "control-perfect"], ["Flipper", "control-perfect"]),
        ({"mine": lambda task: flip(task), "ideal": "control-perfect"}, ["ideal", "mine"]),
    ],
)
def test_an_editor_can_be_an_object(options, given, names):
    assert sorted(scores(docrelay.run(given, **options))) == [[name, k, 100, 100] for name in names for k in (2, 4)]


def test_progress_comes_on_the_calling_thread_and_a_bar_on_request(options, capsys):
    seen, threads = [], set()

    def note(progress):
        seen.append((progress.steps_done, progress.steps_total))
        threads.add(threading.current_thread())

    docrelay.run(flip, **options, on_progress=note, progress_bar=True)
    assert seen == sorted(set(seen))
    assert [seen[0], seen[-1]] == [(0, 8), (8, 8)]
    assert threads == {threading.current_thread()}
    assert "8/8" in capsys.readouterr().err


def test_stop_ends_a_run_with_the_call_in_flight_saved(options, results):
    stop = threading.Event()

    def editor(task):
        stop.set()
        return flip(task)

    paused = docrelay.run(editor, stop=stop, num_workers=1, **options).paused
    assert [pause.cause for pause in paused] == ["interrupted"] * 2
    assert len(read_rows(results)) == 1


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_error_on_the_calling_thread_is_raised_once_the_call_in_flight_is_saved(options, results, error):
    raised, steps = threading.Event(), iter(range(8))

    def editor(task):
        if next(steps) == 1:
            assert raised.wait(60)
            assert stop.wait(60)
        return flip(task)

    def fail(progress):
        if progress.steps_done == 1:
            raised.set()
            raise error

    stop = threading.Event()
    with pytest.raises(error):
        docrelay.run(editor, on_progress=fail, stop=stop, num_workers=1, **options)
    assert len(read_rows(results)) == 2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"num_roundtrips": 3}, "did you mean num_round_trips"),
        ({"num_samples": 0}, "num_samples should be at least 1, not 0"),
        ({"max_usd": float("nan")}, "max_usd should be"),
        ({"conversation": "long"}, "'fresh' or 'continuous'"),
        ({"domains": "subtitle"}, "did you mean subtitles"),
        ({"model_names": []}, "model_names"),
        ({"model_names": lambda task: {}}, "needs a name"),
        ({"model_names": [Flipper(), Flipper()]}, "two editors are called Flipper"),
        ({"model_names": [3]}, "is no function"),
        ({"model_names": flip, "max_usd": 1}, "cannot cap flip"),
    ],
)
def test_bad_input_is_named(options, given, message):
    with pytest.raises(docrelay.InputError, match=message):
        docrelay.run(**{"model_names": "control-copy"} | options | given)


def test_a_dry_run_counts_the_calls_and_changes_nothing(options, results, tmp_path):
    (models := tmp_path / "models.toml").write_text("[m]\nusd_per_million_input = 0\nusd_per_million_output = 1e6")
    forecast = docrelay.dry_run(["m", flip], models_file=models, **options)
    priced, own = forecast.estimates
    assert (priced.calls, own.calls) == (8, 8)
    assert (priced.usd, own.usd) == (priced.output_tokens, None)
    assert forecast == docrelay.run(["m", flip], models_file=models, dry_run=True, **options)
    assert not results.exists()


def test_two_models_are_compared_relay_by_relay(options, results):
    docrelay.run(["control-perfect", "control-empty"], **options)
    tables = docrelay.compare_models(results, "control-perfect", "control-empty", k=2)
    assert tables["overall"][["k", "difference", "pairs"]].to_numpy().tolist() == [[2, 100, 2]]
    assert tables["domains"]["domain"].tolist() == ["subtitles"]


def test_a_dataset_is_loaded_by_sample_id(dataset):
    environment = docrelay.load_dataset(dataset)["two"]
    assert (environment.sample_id, environment.sample_type) == ("two", "subtitles")
    assert (environment.seed, environment.distractors) == ({"doc.srt": captions()}, {})
    assert (environment.edits[0].forward, environment.edits[0].backward) == ("#two# make edit1", "#two# leave edit1")


def test_dir_lists_the_public_names_before_they_are_loaded():
    assert {"run", "dry_run", "compare", "compare_models", "load_dataset", "tables"} <= set(dir(docrelay))


@pytest.mark.parametrize("call", ["compare('json', {}, {})", "run('control-copy', input_path='starter')"])
def test_a_users_own_domains_py_is_named_and_never_run(call, tmp_path):
    (tmp_path / "domains.py").write_text("raise SystemExit('it ran')")
    (script := tmp_path / "study.py").write_text(
        f"import docrelay\ntry: docrelay.{call}\nexcept docrelay.InputError as error: print(error)"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path)
    assert done.stdout.startswith(f"{tmp_path / 'domains.py'} hides docrelay's own package"), done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such limit")
def test_the_relays_in_flight_stay_within_the_limit_of_open_files(serve, dataset, results):
    server = serve("--latency", 0.3)
    write_jsonl(dataset, [environment(f"e{n}") for n in range(60)])
    code = f"""
import resource, docrelay
resource.setrlimit(resource.RLIMIT_NOFILE, (140, 140))
print(docrelay.run("m", input_path={str(dataset)!r}, results_folder={str(results)!r}, num_round_trips=1).paused)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
    assert server.stats["peak_concurrency"] <= 20
