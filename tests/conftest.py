import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

from docrelay.cli import main
from docrelay.models.presets import PRESETS
from docrelay.models.rate_limiter import RateLimiters
from tests.support import ROOT, FakeServer, Finished, ScriptedServer, environment, write_jsonl
from tests.warm_workers import WarmWorkers

settings.register_profile("quick", max_examples=150, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def no_download(url):
    raise ConnectionError(f"tests do not fetch {url}")


@pytest.fixture(autouse=True)
def no_real_service(monkeypatch):
    """No test can spend a key or fetch an encoding, and none inherits another's rate limits."""
    for name in list(os.environ):
        if name.startswith(("AZURE_", "GOOGLE_API_KEY", *(f"{provider.upper()}_" for provider in PRESETS))):
            monkeypatch.delenv(name)
    monkeypatch.setattr("model_openai._limiters", RateLimiters())
    monkeypatch.setattr("tiktoken.load.read_file", no_download)


@pytest.fixture(scope="session", autouse=True)
def warm_workers():
    """Commands in this process share their workers. Those that are spawned start and stop their own."""
    workers = WarmWorkers()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("docrelay.grading.pool._start", workers.start)
        patch.setattr("docrelay.grading.pool.WorkerPool.close", lambda pool: workers.take_back(pool))
        yield
    workers.close()


@pytest.fixture
def serve(monkeypatch):
    """`serve(script)` or `serve("--flag", ...)` starts a server and makes it the default endpoint."""
    servers = []

    def start(*arguments):
        scripted = arguments and not isinstance(arguments[0], str)
        servers.append(server := ScriptedServer(*arguments) if scripted else FakeServer(*arguments))
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789")
        return server

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def cli(capsys):
    """Runs a `docrelay` command in this process."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Finished(status, *capsys.readouterr())

    return run


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def dataset(tmp_path):
    """Two small environments. Write the file again for others."""
    return write_jsonl(tmp_path / "dataset.jsonl", [environment("one"), environment("two")])


@pytest.fixture
def priced(tmp_path):
    """A dollar for 1,000 tokens written, and replies of at most 1,000."""
    path = tmp_path / "models.toml"
    path.write_text("[m]\nusd_per_million_input = 0\nusd_per_million_output = 1000\nmax_tokens = 1000\n")
    return "--models_file", path


@pytest.fixture
def relay_flags(dataset, results):
    return ["--input_path", dataset, "--results_folder", results, "--num_round_trips", 2, "--model_names", "m"]


@pytest.fixture
def relay(cli, relay_flags):
    """Two round trips of the model `m` over `dataset` into `results`; later flags win."""
    return lambda *flags: cli("relay", *relay_flags, *flags)


@pytest.fixture
def spawn_relay(relay_flags):
    """The same as `relay`, as a process that can be killed."""
    processes = []

    def spawn(*flags):
        command = [sys.executable, ROOT / "run_relay.py", *relay_flags, *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(list(map(str, command)), **pipes))
        return processes[-1]

    yield spawn
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def watched_page(browser):
    """One for all the tests of a module, since a new one costs a process, and a list of its faults."""
    from playwright.sync_api import expect

    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    expect.set_options(timeout=30_000)
    yield page, faults
    page.close()


@pytest.fixture
def page(watched_page):
    """Any error, broken policy or request that leaves the disk fails the test."""
    page, faults = watched_page
    faults.clear()
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 1000, "height": 600})
    yield page
    assert faults == []
