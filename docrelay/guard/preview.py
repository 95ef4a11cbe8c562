"""A repair as a unified diff."""

import io
from difflib import unified_diff

from docrelay.core.errors import Unscorable
from docrelay.core.saved import looks_binary
from docrelay.core.terminal import printable
from docrelay.grading.accidents.any_file import office_form
from docrelay.guard.pairs import Version
from docrelay.guard.review import Review

_MOST_RECORDS = 200


def preview(review: Review) -> str:
    """Bytes that are no UTF-8 are kept as surrogates, so the text encodes back to a patch that git applies."""
    name, now, repaired = review.pair.name, review.pair.after, review.repaired
    if now == repaired:
        return ""
    header = f"diff --git a/{name} b/{name}\n"
    if now is None:
        header += f"new file mode {_git_mode(repaired)}\n"
    elif repaired is None:
        header += f"deleted file mode {_git_mode(now)}\n"
    elif now.executable != repaired.executable:
        header += f"old mode {_git_mode(now)}\nnew mode {_git_mode(repaired)}\n"
    old, new = (version.content if version else b"" for version in (now, repaired))
    if now and repaired and isinstance(old, bytes) and isinstance(new, bytes) and old != new:
        header += _office_changes(review.pair.read_as or name, old, new)
    if not isinstance(old, bytes) or not isinstance(new, bytes) or looks_binary(old) or looks_binary(new):
        return header if old == new else f"{header}Binary files a/{name} and b/{name} differ\n"
    names = (f"a/{name}" if now else "/dev/null", f"b/{name}" if repaired else "/dev/null")
    lines = unified_diff(_lines(old), _lines(new), *names)
    return header + "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _office_changes(name: str, now: bytes, repaired: bytes) -> str:
    """A line for each record that the repair changes. Empty for other files, and for one that cannot be read."""
    form = office_form(name)
    if form is None:
        return ""
    from docrelay.dataset.registry import get_domain
    from docrelay.scoring.damage import describe
    from docrelay.scoring.reference import Reference

    try:
        comparison = Reference(get_domain(form), {name: now}).comparison({name: repaired})
    except Unscorable:
        return ""
    words = {"invented": "restored", "lost": "taken out"}
    entries = [entry | {"kind": words.get(entry["kind"], entry["kind"])} for entry in comparison.damage()]
    lines = [printable(describe(entry)) for entry in entries[:_MOST_RECORDS]]
    if len(entries) > _MOST_RECORDS:
        lines.append(f"and {len(entries) - _MOST_RECORDS:,} more")
    return "".join(f"# {line}\n" for line in lines)


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="surrogateescape") for line in io.BytesIO(content)]


def _git_mode(version: Version | None) -> str:
    return "100755" if version and version.executable else "100644"
