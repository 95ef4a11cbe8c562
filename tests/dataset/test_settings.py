"""Metadata that can move a score is in an environment's hash."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

import domains
from docrelay.dataset.environment import Environment
from tests.support import environment, write_jsonl


def digest(**metadata):
    return Environment.from_row(environment(**metadata)).digest


@pytest.fixture
def declare(monkeypatch):
    """Gives subtitles these settings. With none, it stands for another package's domain."""

    def patch(*settings):
        domain = replace(domains.get_domain("subtitles"), settings=settings)
        monkeypatch.setattr(domains, "get_domain", lambda name: domain)
        monkeypatch.setattr(domains, "is_built_in", lambda name: bool(settings))

    return patch


def test_a_built_in_domain_ignores_keys_that_it_does_not_read():
    assert digest(rubric="strict") == digest()


def test_declared_settings_count_and_other_keys_do_not(declare):
    plain = digest()
    declare("rubric")
    assert digest(rubric="strict") != digest(rubric="mild")
    assert digest(note="anything") == plain


def test_another_packages_domain_counts_all_but_descriptive_keys(declare):
    plain = digest()
    declare()
    assert digest(rubric="strict") != digest(rubric="mild")
    assert digest(max_tokens=5) != plain
    assert digest(context_license="MIT", origin="model-written", context_num_tokens=9) == plain


@pytest.mark.parametrize("changed", [{"rubric": "mild"}, {}])
def test_a_folder_from_before_the_rubric_counted_resumes_unless_it_changed(declare, relay, dataset, results, changed):
    def recorded():
        return json.loads((results / "manifest.json").read_text())["environments"]

    write_jsonl(dataset, [environment(rubric="strict")])
    relay("--model_names", "control-lossy")
    before = recorded()
    declare()
    finished = relay("--model_names", "control-lossy", "--num_round_trips", 3)
    assert finished.status == 0, finished.err
    assert recorded() == before
    write_jsonl(dataset, [environment(**changed)])
    assert "one has changed (its metadata: rubric)" in relay("--model_names", "control-lossy").err


def test_loading_imports_no_domain():
    code = "import sys; from docrelay.dataset.loading import *; load_dataset('starter'); print(list(sys.modules))"
    assert "'domains." not in subprocess.check_output([sys.executable, "-c", code], text=True)
