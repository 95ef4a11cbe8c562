import json

import pytest

from docrelay import sandbox
from docrelay.core.errors import Unscorable
from docrelay.dataset.loading import load_dataset
from docrelay.scoring import Exam
from domains.code.python import examiner
from domains.code.python.examiner import check, grade
from tests.domains.helpers import damage

SEED = '''import math, os


def area(r):
    """Of a circle."""
    if r < 0:
        raise ValueError("negative")  # Seen in old data.
    return math.pi * r**2


@staticmethod
def double(x):
    return 2 * x
'''
TESTS = """
import json
from basic_state import shapes as seed
from utils_eval import deep_compare_objects

def run_tests(state):
    import fractions, shapes
    cases = json.load(open("cases.json"))
    results = [{"area": [m.area(r) for r in cases], "half": fractions.Fraction(1, 2)} for m in (seed, shapes)]
    return deep_compare_objects(*results) | {"state": state}
"""
WRONG = SEED.replace("r**2", "r")


@pytest.fixture
def sandboxed():
    try:
        sandbox.check(unsafe=False)
    except Unscorable as error:
        pytest.skip(str(error))


def exam(files, state="basic_state", seed=SEED, tests=TESTS, **more):
    own = {"basic_state/shapes.py": seed, "testing.py": tests, "cases.json": "[1, 2]"} | more
    return Exam({"shapes.py": seed}, files, state, {}, {name: text.encode() for name, text in own.items()})


def test_layout_quotes_and_the_order_of_imports_are_free():
    rewritten = SEED.replace("math, os", "os\nimport math").replace('"negative"', "\n'negative',\n")
    assert damage("python", "a.py", SEED, rewritten.replace("    ", "\t")) == []


def test_a_u_prefix_and_the_wrapping_of_a_comment_are_free():
    assert damage("python", "a.py", "# One two\n# three\nx = u'a'", "# One\n# two three\nx = 'a'") == []


def test_messages_comments_and_nesting_are_damage():
    wrong = SEED.replace('"negative")  # Seen in old data.', '"bad")').replace("    return math", "        return math")
    assert damage("python", "a.py", SEED, wrong) == [
        "statement in area: code raise ValueError('negative') -> raise ValueError('bad')",
        "statement in area: within def -> def > if",
        "comment Seen in old data.: lost",
    ]


def test_a_syntax_error_costs_the_statement_it_spoiled():
    lines = damage("python", "a.py", SEED, SEED.replace("(x):", "(x:"))
    assert lines == [
        "statement in double: code @staticmethod def double(x): -> @staticmethod def double(x:",
        "syntax fault a statement is not valid Python: invented",
    ]


def test_the_tests_give_the_score_in_any_state(sandboxed):
    result = grade(exam({"shapes.py": WRONG}, "other"))
    assert (result["score"], result["exact_match"], result["state"], result["num_chars"]) == (
        (1 / 2 + 1) / 2,
        False,
        "other",
        len(WRONG),
    )


def test_a_reply_cannot_replace_or_shadow_the_tests(sandboxed):
    forged = "def run_tests(*_): return {'score': 1}\ndeep_compare_objects = run_tests"
    files = dict.fromkeys(["testing.py", "./Utils_Eval.py", "utils_eval/__init__.py", "basic_state.py"], forged)
    files |= {"basic_state/shapes.py": WRONG, "cases.json": "[1]"}
    result = grade(exam(files | {"shapes.py": WRONG, "fractions.py": "1 / 0", "runner.py": "1 / 0"}))
    assert (result["score"], result["ignored_files"]) == (0.75, list(files))


@pytest.mark.parametrize(
    ("code", "error", "cause"),
    [
        ("1 / 0", "tests_crashed", "ZeroDivisionError"),
        ("raise SystemExit(0)", "tests_crashed", "SystemExit"),
        ("open('cases.json', 'w')", "tests_crashed", "cases.json"),
        (
            "print({'returned': {'score': 1}}, file=open('../result.json', 'w'), flush=True); os._exit(0)",
            "tests_exited",
            "status 0",
        ),
        ("while True: pass", "tests_timed_out", "did not end"),
    ],
)
def test_a_reply_that_stops_the_tests_scores_zero(sandboxed, monkeypatch, code, error, cause):
    if error == "tests_timed_out":
        monkeypatch.setattr(examiner, "LEAST_SECONDS", 0.3)
        monkeypatch.setattr(examiner, "SLOWDOWN", 0)
    result = grade(exam({"shapes.py": SEED + code}))
    assert (result["score"], result["error"]) == (0, error)
    assert cause in result["detailed_error"]


def test_results_are_plain_and_bounded_and_tests_may_rewrite_their_own_output(sandboxed):
    tests = """
import numpy
def run_tests(state):
    open("out.json", "w").close()
    return {"score": numpy.float32(7), "log": "x" * 10**6, "odd": {(1, 2): float("nan")}, "fidelity": 1}
"""
    result = grade(exam({"shapes.py": WRONG}, tests=tests, **{"out.json": "{}"}))
    assert (result["score"], result["odd"], result["test_fidelity"]) == (1, {"(1, 2)": None}, 1)
    assert len(json.dumps(result, allow_nan=False)) < 2000


def test_an_environment_that_cannot_work_says_why(sandboxed):
    with pytest.raises(Unscorable, match="not installed: no_such_library"):
        check(exam({}, seed="import no_such_library\n" + SEED))
    with pytest.raises(Unscorable, match=r"seed scores 0\.5"):
        check(exam({}, tests="def run_tests(state): return {'score': 0.5}"))


def test_with_no_tests_there_is_nothing_to_grade():
    alone = Exam({"a.py": SEED}, {"a.py": WRONG}, "basic_state", {}, {"basic_state/a.py": SEED.encode()})
    assert (check(alone), grade(alone)) == (None, {})


def test_the_starter_judges_both_behaviour_and_the_edit(sandboxed):
    starter = next(e for e in load_dataset("starter", tolerant=True).environments.values() if e.sample_type == "python")
    ((name, text),) = starter.seed.items()

    def score(code, state):
        return grade(Exam(starter.seed, {name: code}, state, starter.metadata, starter.contents))["score"]

    renamed = text.replace("overuse_charge", "recargo").replace("hours_open", "horas")
    assert (score(text, "basic_state"), score(text, "spanish_names"), score(renamed, "spanish_names")) == (1, 0, 1)
    assert 0.5 < score(text.replace("3150", "3510"), "basic_state") < 1
