from domain_viewer.generate import FOLDER, pages
from domains import DOMAIN_NAMES, get_domain


def test_every_domain_has_a_page_and_none_is_stale():
    fresh, there = pages(), {path.name: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.md")}
    assert set(fresh) == {"README.md", *(f"{name}.md" for name in DOMAIN_NAMES)}
    assert [name for name in fresh | there if fresh.get(name) != there.get(name)] == [], "run `make pages`"


def test_every_domain_that_draws_has_its_picture():
    drawn = {name for name in DOMAIN_NAMES if get_domain(name).drawing}
    assert {path.stem for path in FOLDER.glob("pictures/*.svg")} == drawn, "run `make pages`"
