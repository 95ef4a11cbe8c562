import subprocess
import sys

import pytest

from docrelay.grading.detect import suggest_domain
from domains import INDEX, fresh_index


def test_the_index_of_file_patterns_is_fresh():
    assert INDEX.read_text(encoding="utf-8") == fresh_index(), "run `make pages`, and commit domains/index.json"


def test_finding_a_domain_imports_none():
    code = """
import sys
from docrelay.grading.detect import suggest_domain
print(suggest_domain(["ci.yml"]), [name for name in sys.modules if name.startswith("domains.")])
"""
    found = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert found.strip() == "json []", "a domain that the index lacks is imported: run `make pages`"


@pytest.mark.parametrize(
    ("name", "domain"),
    [
        ("job_notes.txt", "text"),
        ("menu.txt", "text"),
        ("recipes.txt", "text"),
        ("deploy/Dockerfile.prod", "docker"),
        ("dockerfile_lint.py", "python"),
        ("makefile-tips.md", "text"),
        ("feed/STOPS.TXT", "transit"),
        ("notams.txt", "aviation"),
        ("slides.md", "slides"),
        ("no_such.format", "text"),
    ],
)
def test_a_name_suggests_a_domain(name, domain):
    assert suggest_domain([name]) == domain
