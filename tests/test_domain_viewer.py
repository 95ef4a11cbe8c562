from domain_viewer.generate import FOLDER, pages
from domains import DOMAIN_NAMES


def test_every_domain_has_a_page_and_none_is_stale():
    fresh, there = pages(), {path.name: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.md")}
    assert set(fresh) == {"README.md", *(f"{name}.md" for name in DOMAIN_NAMES)}
    assert [name for name in fresh | there if fresh.get(name) != there.get(name)] == [], "run `make pages`"
