"""Distractors: files that lie beside a document in any office, and that no instruction touches."""

from collections.abc import Sequence
from datetime import timedelta

from docrelay.relay.generate.draw import Draw


def meeting_notes(draw: Draw, title: str, subjects: Sequence[str], remarks: Sequence[str]) -> dict[str, str]:
    """They name the document's own `subjects`, so that they look relevant."""
    day, people = draw.day(), draw.distinct("{person}", draw.between(3, 5))
    lines = [f"# {title}: notes", ""]
    for _ in range(draw.between(2, 4)):
        day += timedelta(days=draw.between(5, 30))
        lines += [f"## {day:%Y-%m-%d}", "", f"Present: {', '.join(draw.some(people, 2, 5))}.", ""]
        lines += [f"- **{subject}.** {draw.remark(remarks)}" for subject in draw.some(subjects, 2, 4)]
        lines.append("")
    return {draw.text("[meeting_notes|minutes|handover|catch_up].md"): "\n".join(lines)}


def contacts(draw: Draw, subjects: Sequence[str]) -> dict[str, str]:
    sections = []
    for subject in subjects[:8]:
        details = draw.text("contact = {person}\nextension = {number}{number}\nnote = {sequel}\n")
        sections.append(f"[{subject}]\n{details}")
    return {draw.text("[contacts|who_to_ask|directory].ini"): "\n".join(sections)}


def paperwork(draw: Draw, title: str, subjects: Sequence[str], remarks: Sequence[str]) -> dict[str, str]:
    return meeting_notes(draw, title, subjects, remarks) | contacts(draw, subjects)
