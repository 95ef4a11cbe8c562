import shutil

import pytest

from docrelay import Task
from docrelay.core import templates
from docrelay.editors.prompts import AgentPrompts, ChatPrompts
from tests.support import environment, write_jsonl

TEMPLATE = "A new way to ask. [[EDITING_OPERATION]]\n[[INPUT_CONTEXT]]"


@pytest.fixture
def release(tmp_path, monkeypatch):
    """`release(name, text)` adds or changes a bundled template, as a later release would."""
    folder = shutil.copytree(templates.BUNDLED, tmp_path / "bundled")
    monkeypatch.setattr(templates, "BUNDLED", folder)

    def write(name, text=TEMPLATE):
        (folder / f"{name}.txt").write_text(text)
        templates.load_template.cache_clear()

    yield write
    templates.load_template.cache_clear()


@pytest.fixture
def server(serve):
    return serve(lambda _: "```doc.srt\nx\n```")


def test_new_templates_leave_the_released_digests(release):
    release("domain_docx")
    release("agent_office")
    assert ChatPrompts().digest == "b3f0bb36b7446add"
    assert AgentPrompts("agent").digest == "c98c4d80c11b1c59"


def test_a_folder_resumes_after_a_template_for_another_domain_is_added(release, server, relay):
    relay()
    release("domain_docx")
    assert relay("--num_round_trips", 3).status == 0


@pytest.mark.parametrize("name", ["domain_documents", "domain_subtitles"])
def test_a_folder_refuses_other_words_for_the_domain_that_it_ran(release, server, relay, name):
    relay()
    release(name)
    finished = relay("--num_round_trips", 3)
    assert finished.status == 2
    assert "prompt" in finished.err


def test_a_new_template_binds_the_environments_that_used_it_and_no_others(release, server, relay, dataset):
    notes = environment("notes", text="Some words.\n") | {"sample_type": "text"}
    write_jsonl(dataset, [environment("one"), notes])
    release("domain_subtitles")
    assert relay("--domains", "text").status == 0
    assert relay("--domains", "subtitles").status == 0
    assert server.requests[-1]["messages"][0]["content"].startswith("A new way to ask.")
    assert relay("--num_round_trips", 3).status == 0
    release("domain_subtitles", f"Please. {TEMPLATE}")
    assert relay("--domains", "text").status == 0
    finished = relay()
    assert finished.status == 2
    assert "the prompt template for one has changed" in finished.err


def test_only_fiction_is_told_a_length():
    story = AgentPrompts("agent").for_task(Task({}, "Edit.", (), "fiction", 900, 1200))
    other = AgentPrompts("agent").for_task(Task({}, "Edit.", (), "latex", 900, 1200))
    assert story == other + "Stay within 100 words of a length of 1200 words.\n"
