"""What belongs to the conversation or the tool and not to the file: fences, chat and markers."""

import re
from collections.abc import Iterator
from posixpath import basename

from docrelay.grading.accidents.edit import Accident, Edit, excerpt, one_line
from docrelay.grading.accidents.languages import MARKDOWN

FENCE = re.compile(r" {0,3}(?:`{3,}|~{3,}(?=[a-z]))[^`]*$")

_TOOL_MARK = re.compile(
    r"</?(?:\w+:)?(?:content|file|file_content|file_text|code|new_str|new_string|parameter|invoke|function_calls"
    r"|tool_call|write_to_file|answer|output|think|thinking)(?: [^<>]*)?>$"
    r"|<\|\w+\|>$|\*\*\* (?:Begin|End) (?:Patch|of File)|EOF$"
)
_EDIT_MARK = re.compile(r"(?:<{7}|>{7}|-{7}|\+{7}) (?:SEARCH|REPLACE|ORIGINAL|UPDATED)|<{7} \S")
_SENTENCE = re.compile(r"[*_\s]*+[^\W\d_a-z][\w'’,.!-]*+(?: [^\s={}]++)++$|[A-Z][a-z]++[.!]$|[^\x00-\x7f]{6}")
# In code, any sentence outside a comment is chat. In prose only its words can tell.
_SPEAKS_OF_THE_EDIT = re.compile(
    r"^(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|got it|done|all done|no problem|alright)[,.!]"
    r"|^(?:here(?:['’]s| is| are)|below is|this is) .{0,60}\b(?:updated|revised|modified|edited|corrected|fixed"
    r"|complete|full|rewritten|requested)\b.{0,40}\b(?:file|version|document|text|code|contents?|readme|markdown"
    r"|changes?|\w+\.\w+)\b"
    r"|^I(?:['’]ve| have)? (?:now |also |only )?(?:updated|made|applied|changed|edited|added|revised|kept|fixed|left"
    r"|rewritten|rewrote|replaced|removed|went ahead)\b"
    r"|\blet me know (?:if|whether|what)\b|\b(?:would you like|do you want|if you['’]d like) me to\b"
    r"|^feel free to ask\b|^(?:should|shall) I\b.*\?$|^(?:no other \w+|nothing else) (?:was|were|has|have)\b"
    r"|\bhope th(?:is|at) helps|\bas (?:you )?requested\b|\byou (?:asked for|requested)\b|\banything else\b.*\?$"
    r"|^(?:everything else|all other \w+|the rest of the \w+) (?:is|are|was|has been|remains?|stays?)\b",
    re.IGNORECASE,
)
_MOST_CHAT_LINES = 40


def wrapping(edit: Edit) -> Iterator[Accident]:
    """A fence or chat before the file's first line or after its last."""
    if not edit.hunks:
        return
    head = _margin(edit, range(len(edit.new)), edit.old)
    tail = _margin(edit, range(len(edit.new) - 1, len(head) - 1, -1), edit.old[::-1])
    opening = [place for place in head if FENCE.match(edit.new[place])][:1]
    closing = [place for place in tail if edit.new[place].strip() in ("```", "````", "`````", "~~~")][:1]
    if edit.ending in MARKDOWN or any(map(FENCE.match, edit.old)):
        opening, closing = _wrapping_fences(edit, opening, closing)
    for margin, fence, is_head in ((head, opening, True), (tail, closing, False)):
        stray = margin[: margin.index(fence[0]) + 1] if fence else _chat(edit, margin)
        if stray:
            yield _taken_out(edit, range(min(stray), max(stray) + 1), bool(fence), is_head)


def _margin(edit: Edit, places: range, old: list[str]) -> list[int]:
    """The new lines at one end of the file, from the outside in."""
    margin: list[int] = []
    edge = next((line.strip() for line in old if line.strip()), "")
    for place in places[:_MOST_CHAT_LINES]:
        line = edit.new[place]
        if line.strip() and place not in edit.written and not FENCE.match(line):
            break
        margin.append(place)
    fences = [place for place in margin if edit.new[place].strip() == edge and FENCE.match(edge)]
    return margin[: margin.index(fences[-1])] if fences else margin


def _wrapping_fences(edit: Edit, opening: list[int], closing: list[int]) -> tuple[list[int], list[int]]:
    """Where fences are content, one counts only if the new lines beside it do not hold its partner."""
    if opening:
        following = range(opening[0] + 1, len(edit.new))
        partner = next((place for place in following if FENCE.match(edit.new[place])), len(edit.new))
        inside = [place for place in range(opening[0] + 1, partner) if edit.new[place].strip()]
        lead = [line for line in edit.new[: opening[0]] if line.strip()]
        is_named = edit.new[opening[0]].strip("`~ \n") in (edit.ending, "markdown", basename(edit.name))
        is_closed = partner < len(edit.new) and edit.new[partner].strip() == edit.new[opening[0]][:3]
        is_own_block = is_closed and [partner] != closing and all(place in edit.written for place in inside)
        is_introduced = lead and not closing and not _SPEAKS_OF_THE_EDIT.search(lead[0])
        if not is_named and (is_own_block or is_introduced):
            opening = []
    added = sum(map(bool, map(FENCE.match, edit.new))) - sum(map(bool, map(FENCE.match, edit.old)))
    if added < len(opening) + len(closing) or (added - len(opening) - len(closing)) % 2:
        return (opening, []) if added > 0 and added % 2 else ([], [])
    if closing and not opening and sum(map(bool, map(FENCE.match, edit.new))) % 2 == 0:
        return [], []
    return opening, closing


def _chat(edit: Edit, margin: list[int]) -> list[int]:
    """The lines of the margin, from the outside in, that address the reader."""
    stray: list[int] = []
    for place in margin:
        line = edit.new[place].strip()
        if not line:
            continue
        if not _is_chat(edit, place):
            is_item = re.match(r"(?:[-*]|\d\.) \S+ \S", line) and not edit.language.holds_text
            if is_item:  # A list of the changes, if chat turns out to stand beyond it.
                continue
            break
        stray = margin[: margin.index(place) + 1]
    return stray


def _is_chat(edit: Edit, place: int) -> bool:
    line = edit.new[place].strip()
    if _TOOL_MARK.match(line):
        tag = re.sub(r"^</?| .*|>$", "", line)
        is_known = re.search(rf"<{re.escape(tag)}\b", edit.old_text) or (tag == "EOF" and edit.new_text.count(tag) > 1)
        is_element = f"<{tag}" in "".join(edit.new[1:]) and edit.language.kind in ("markup", "prose")
        return not is_known and not is_element
    if edit.context(place) != "bare" or edit.new[place][0].isspace() or not _SENTENCE.match(line):
        return False
    if _SPEAKS_OF_THE_EDIT.search(line):
        return True
    if edit.language.kind == "prose" or edit.ending in ("csv", "tsv", "psv", "html", "htm"):
        following = next((later for later in edit.new[place + 1 :] if later.strip()), "")
        is_title_next = following[:2] == edit.old[0][:2] and (
            following.startswith(("# ", "---", "<", "\\")) or "," in following
        )
        return line.endswith(":") and is_title_next  # It announces the document.
    is_key = edit.ending in ("yaml", "yml") and len(line.split()) <= 2
    is_statement = is_key or re.match(r"[A-Z]{2,}\b|\w+:", line)
    return line.endswith((".", ":", "!", "?", "。", "：")) and not is_statement


def _taken_out(edit: Edit, lines: range, is_fenced: bool, is_head: bool) -> Accident:
    words = [edit.new[place] for place in lines if edit.new[place].strip() and not FENCE.match(edit.new[place])]
    start, stop = lines.start, lines.stop
    if not is_fenced:  # The blank lines that set the chat off go with it.
        edge = edit.old if is_head else edit.old[::-1]
        kept = next((count for count, line in enumerate(edge) if line.strip()), 0)
        while is_head and stop + kept < len(edit.new) and not edit.new[stop + kept].strip():
            stop += 1
        while not is_head and start - kept > 0 and not edit.new[start - kept - 1].strip():
            start -= 1
    repair = []
    if not is_head and start > 0 and not edit.old_text.endswith("\n") and edit.new[start - 1].strip():
        start -= 1
        repair = [edit.new[start].removesuffix("\n")]
    if is_fenced:
        around = f", with {excerpt(words[0])}" if words else ""
        return Accident("fence", f"a code fence was left in the file{around}", range(start, stop), repair)
    return Accident("chat", f"{excerpt(words[0])} was left in the file", range(start, stop), repair)


def inner_marks(edit: Edit) -> Iterator[Accident]:
    """A fence amid code, and the markers of a merge or of a search-and-replace block."""
    has_fences = edit.language.kind in ("code", "data") and "```" not in edit.old_text
    for place, line in edit.written.items():
        if has_fences and line.startswith("```") and FENCE.match(line) and edit.context(place) == "bare":
            yield Accident("fence", "a code fence was left in the file", one_line(place), [])
        elif _EDIT_MARK.match(line) and edit.context(place) == "bare" and not edit.had("<{7}"):
            is_example = edit.language.kind == "prose" and place in edit.fenced
            if not is_example:
                yield Accident("chat", f"the marker {excerpt(line)} was left in the file", one_line(place))
                return
