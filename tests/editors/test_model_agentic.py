import pytest

from docrelay import InputError
from docrelay.sandbox import running
from model_agentic import run_agent
from tests.support import calls

SHOUT = "from pathlib import Path\nPath('workspace/b.txt').write_text(Path('workspace/a.txt').read_text().upper())"


def test_the_loop_runs_on_a_dict_of_files(serve):
    server = serve([calls(("run_python", {"code": SHOUT})), calls(("finish", {}))])
    files = {"a.txt": "hello\n"}
    result = run_agent(files, "Shout it.", ["b.txt"], "m", agent_tools="edit", unsafe_no_sandbox=True)
    assert result.files == {"a.txt": "hello\n", "b.txt": "HELLO\n"}
    assert result.failure is None
    assert result.usage.total_tokens == 300
    assert files == {"a.txt": "hello\n"}
    assert server.requests[0]["model"] == "m"
    assert len(server.requests[0]["tools"]) == 10


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"a.txt": "x"}, {}, "unsafe_no_sandbox"),
        ({"a.txt": 1}, {}, "file names to text"),
        ({"../a.txt": "x"}, {}, "not a path inside"),
        ({"a.txt": "x"}, {"agent_max_turn": 3}, "agent_max_turns"),
        ({"a.txt": "x"}, {"agent_max_turns": 0}, "agent_max_turns"),
    ],
)
def test_bad_input_or_no_sandbox_is_refused_before_any_call(serve, monkeypatch, files, options, message):
    server = serve([])
    monkeypatch.setattr(running, "why_not", lambda kind: "it needs Linux")
    with pytest.raises(InputError, match=message):
        run_agent(files, "Edit.", ["a.txt"], **options)
    assert server.requests == []
