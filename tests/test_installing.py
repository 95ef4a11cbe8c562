"""docrelay as pip installs it, run from another directory. Dependencies are borrowed from this interpreter."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest

from docrelay.cli import COMMANDS
from tests.support import ROOT, read_rows

SHIPPED = (
    "docrelay",
    "domains",
    "starter",
    "starter_files",
    "prompts",
    "domain_viewer",
    "model_openai.py",
    "model_agentic.py",
    "pyproject.toml",
)
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "-q"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    (folder := tmp_path / "checkout").mkdir()
    for name in (*SHIPPED, "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_a_starter_relay_beside_a_users_own_prompts_py(source, checkout, tmp_path, serve):
    if source == "wheel":
        run(*PIP, "wheel", *OFFLINE, "-w", tmp_path, checkout)
        package = next(tmp_path.glob("*.whl"))
    else:
        if not shutil.which("git"):
            pytest.skip("git is not installed")
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "t"],
        ):
            run("git", *step, cwd=checkout)
        package = f"git+{checkout.as_uri()}"
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site := tmp_path / "site", package)
    (home := tmp_path / "home").mkdir()
    for name in ("prompts.py", "domains.py"):
        (home / name).write_text("raise SystemExit('the user’s own module was imported')", encoding="utf-8")
    server = serve("--prefix", "")
    # Without `site`, the editable install of this checkout is out of sight.
    settings = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    flags = ("--input_path", "starter", "--domains", "subtitles", "--model_names", "m")
    run(sys.executable, "-S", "-m", "docrelay", "relay", *flags, "--num_round_trips", 1, cwd=home, env=settings)
    assert [row["evaluation"].get("score") for row in read_rows(home / "logs" / "relay")][1] == 1
    assert server.stats["completions"] == 2
    script = next(site.glob("*/docrelay.exe" if os.name == "nt" else "bin/docrelay"))
    assert "round trips to run" in run(script, "single", *flags, "--list_only", cwd=home, env=settings)
    assert "index.html" in run(script, "view", "logs/relay", cwd=home, env=settings)
    code = "import docrelay; print(docrelay.run('control-perfect', input_path='starter', domains='json').paused)"
    assert run(sys.executable, "-S", "-P", "-c", code, cwd=tmp_path, env=settings) == "[]\n"
    assert len(list(site.glob("docrelay/starter/**/*.*"))) == len(list(checkout.glob("starter/**/*.*")))


def test_the_domain_that_contributing_walks_through_is_picked_up_with_no_other_edit(checkout):
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    files = re.findall(r"^`([\w/.]+)`:\n\n```\w*\n(.*?)^```$", guide, re.MULTILINE | re.DOTALL)
    assert len(files) == 3
    for name, text in files:
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text(text, encoding="utf-8")
    (checkout / "tests" / "domains").mkdir(parents=True)
    for name in ("test_contract.py", "starters.py"):
        shutil.copy(ROOT / "tests" / "domains" / name, checkout / "tests" / "domains")
    there = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout)}}
    outcome = run(sys.executable, "-m", "pytest", "-q", "-k", "hosts", **there).splitlines()[-1]
    assert re.match(r"\d+ passed, \d+ deselected in", outcome)
    assert "1 of 1 pass" in run(sys.executable, "-c", VALIDATE, **there)
    run(sys.executable, "domain_viewer/generate.py", **there)
    assert "[hosts](hosts.md)" in (checkout / "domain_viewer" / "README.md").read_text(encoding="utf-8")


VALIDATE = """
import tiktoken.load
tiktoken.load.read_file = open  # No download.
from docrelay.cli import main
raise SystemExit(main(["validate", "--input_path", "starter", "--sample_id", "hosts_starter"]))
"""


def test_help_imports_nothing_heavy():
    code = f"""
import contextlib, sys
from docrelay.cli import main
for command in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
print(sorted({{"openai", "numpy", "pandas", "pydantic", "lxml", "joblib", "mcp"}} & set(sys.modules)))
"""
    assert run(sys.executable, "-c", code).endswith("[]\n")


def test_a_domains_library_is_imported_only_when_it_is_used():
    code = """
import sys, docrelay
docrelay.compare("json", {"a.json": "[1]"}, {"a.json": "[1]"})
print(sorted({"lxml", "gemmi", "music21", "dns", "yaml", "scipy", "openai"} & set(sys.modules)))
"""
    assert run(sys.executable, "-c", code) == "[]\n"
