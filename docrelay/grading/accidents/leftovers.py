"""What belongs to the conversation or the tool and not to the file: fences, chat, line numbers, escaped line ends."""

import re
from collections.abc import Iterator
from posixpath import basename

from docrelay.grading.accidents.edit import Accident, Edit, counted, excerpt, one_line, split_lines

FENCE = re.compile(r" {0,3}(?:`{3,}|~{3,}(?=[a-z]))[^`]*$")
_MARKDOWN = ("md", "markdown", "mdx", "rmd", "qmd")
_TOOL_MARK = re.compile(
    r"</?(?:\w+:)?(?:content|file|file_content|file_text|code|new_str|new_string|parameter|invoke|function_calls"
    r"|tool_call|write_to_file|answer|output|think|thinking)(?: [^<>]*)?>$|<\|\w+\|>$|\*\*\* (?:Begin|End) (?:Patch|of File)|EOF$"
)
_EDIT_MARK = re.compile(r"(?:<{7}|>{7}|-{7}|\+{7}) (?:SEARCH|REPLACE|ORIGINAL|UPDATED)|<{7} \S")
_SENTENCE = re.compile(r"[*_#\s]*+[^\W\d_a-z][\w'’,!-]*+(?: [^\s={};]++)++$|[A-Z][a-z]++[.!]$|[^\x00-\x7f]{6}")
_SPEAKS_OF_THE_EDIT = re.compile(
    r"^(?:sure|certainly|of course|absolutely|okay|ok|got it|done|all done|no problem|alright)[,.!]"
    r"|^(?:here(?:['’]s| is| are)|below is|this is) .{0,60}\b(?:updated|revised|modified|edited|corrected|fixed|complete"
    r"|full|rewritten|requested)\b.{0,40}\b(?:file|version|document|text|code|contents?|readme|markdown|changes?|\w+\.\w+)\b"
    r"|^I(?:['’]ve| have)? (?:now |also )?(?:updated|made|applied|changed|edited|added|revised|kept|fixed|left|rewritten)\b"
    r"|\blet me know (?:if|whether|what)\b|\b(?:would you like|do you want|if you['’]d like) me to\b|\bhope th(?:is|at) helps"
    r"|\bas (?:you )?requested\b|\byou (?:asked for|requested)\b|\banything else\b.*\?$",
    re.IGNORECASE,
)
_MOST_CHAT_LINES = 40
_NUMBER = re.compile(r" *+L?(\d{1,7})(?![\d.)])")
_SEPARATORS = ("\t", "→", " | ", "| ", " |", "|", " │ ", "│", ": ", ":", "  ", " ")
_ESCAPE = re.compile(r"""\\[\\"'/nrt]""")
_ESCAPED = {"\\n": "\n", "\\t": "\t", "\\r": ""}


def wrapping(edit: Edit) -> Iterator[Accident]:
    """A fence or chat before the file's first line or after its last."""
    if not edit.hunks:
        return
    head = _margin(edit, range(len(edit.new)), edit.old)
    tail = _margin(edit, range(len(edit.new) - 1, len(head) - 1, -1), edit.old[::-1])
    opening = [place for place in head if FENCE.match(edit.new[place])][:1]
    closing = [place for place in tail if edit.new[place].strip() in ("```", "````", "`````", "~~~")][:1]
    if edit.ending in _MARKDOWN or any(map(FENCE.match, edit.old)):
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
        if (is_own_block and not is_named) or (lead and not is_named and not _SPEAKS_OF_THE_EDIT.search(lead[0])):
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
        return edit.new_text.count(tag) <= 2 and tag not in edit.old_text and edit.language.kind != "markup"
    if edit.context(place) != "bare" or edit.new[place][0].isspace() or not _SENTENCE.match(line):
        return False
    if _SPEAKS_OF_THE_EDIT.search(line):
        return True
    if edit.language.kind == "prose" or edit.ending in ("csv", "tsv", "psv", "html", "htm"):
        return False
    is_statement = re.match(r"[A-Z]{2,}\b|\w+:|\S+ \S+$|#", line)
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
        elif _EDIT_MARK.match(line) and edit.context(place) == "bare" and "<<<<<<<" not in edit.old_text:
            is_example = edit.language.kind == "prose" and "".join(edit.new[:place]).count("```") % 2
            if not is_example:
                yield Accident("chat", f"the marker {excerpt(line)} was left in the file", one_line(place))
                return


def line_numbers(edit: Edit) -> Iterator[Accident]:
    """A run of lines that begin with rising numbers, and are the earlier lines without them."""
    for run, first_number in _numbered_runs(edit):
        rests = [_NUMBER.sub("", edit.new[place], count=1) for place in run]
        readings = [(separator, _without(separator, rests)) for separator in _SEPARATORS]
        scored = [(_known_count(edit, lines), separator, lines) for separator, lines in readings if lines]
        if not scored:
            continue
        known, separator, lines = max(scored, key=lambda entry: entry[0])
        filled = sum(1 for line in lines if line.strip())
        is_listing = separator == "→" or (separator == "\t" and edit.new[run.start].startswith("  "))
        is_in_place = abs(first_number - 1 - run.start) <= abs(len(edit.new) - len(edit.old))
        if edit.ending in ("csv", "tsv", "psv") and not is_listing and first_number != run.start + 1:
            continue  # A new column of row numbers.
        if len(run) < 3 or separator.strip(" ") == "":
            is_numbered = is_in_place and known >= max(filled / 2, 1) and (len(run) > 2 or separator.strip(" "))
        else:
            is_numbered = known >= max(filled / 2, 1) or (is_listing and is_in_place)
        if is_numbered:
            yield Accident("line-numbers", f"line numbers were left on {counted(len(run), 'line')}", run, lines)


def _numbered_runs(edit: Edit) -> Iterator[tuple[range, int]]:
    numbers = {place: _NUMBER.match(line) for place, line in edit.written.items()}
    values = {place: int(found[1]) for place, found in numbers.items() if found}
    for start, value in values.items():
        if values.get(start - 1) != value - 1:
            stop = start + 1
            while values.get(stop) == value + stop - start:
                stop += 1
            yield range(start, stop), value


def _without(separator: str, rests: list[str]) -> list[str]:
    """Empty unless every line has the separator. On a blank line it may have lost its trailing space."""
    lines = []
    for rest in rests:
        if rest.startswith(separator):
            lines.append(rest.removeprefix(separator))
        elif rest.rstrip() == separator.rstrip():
            lines.append(rest[len(rest.rstrip("\n")) :])
        else:
            return []
    return lines


def _known_count(edit: Edit, lines: list[str]) -> int:
    return sum(1 for line in lines if line.strip() and line.removesuffix("\n") in edit.known)


def escaped_newlines(edit: Edit) -> Iterator[Accident]:
    """Earlier lines that now stand on one, with a backslash and an `n` between them."""
    for place, line in edit.written.items():
        if "\\n" not in line:
            continue
        readings = [_split_at_escapes(edit, line)]
        if not re.search(r'(?<!\\)"', line):  # Written as a JSON string, with its quotes and tabs escaped too.
            readings.append(split_lines(_ESCAPE.sub(lambda found: _ESCAPED.get(found[0], found[0][1]), line)))
        lines = max(readings, key=lambda reading: _known_count(edit, reading))
        known, filled = _known_count(edit, lines), sum(1 for part in lines if part.strip())
        is_in_a_string = edit.context(place, line.index("\\n")) == "string" and not _known_count(edit, lines[:1])
        is_in_a_string &= edit.context(place) != "string" or line.lstrip().startswith(("'", '"'))
        is_joined = known >= 2 or (known == 1 and filled <= 2 and any(map(_is_wordy, lines[:1] + lines[-1:])))
        if (
            len(lines) > 1
            and is_joined
            and known >= filled / 4
            and not (is_in_a_string and not _known_count(edit, lines[-1:]))
        ):
            if len(lines) > 2 and lines[-1] == "\n" and place == len(edit.new) - 1 and edit.old[-1] != "\n":
                lines.pop()
            yield Accident(
                "escaped-newlines", f"{len(lines):,} lines were joined by a literal \\n", one_line(place), lines
            )


def _is_wordy(line: str) -> bool:
    return len(re.findall(r"\w+", line)) > 1


def _split_at_escapes(edit: Edit, line: str) -> list[str]:
    """A `\\n` that an earlier line held, or that stands in a string of a new one, is no line end."""
    body = line.removesuffix("\n")
    pieces = body.replace("\\r\\n", "\\n").split("\\n") if "\\r\\n" not in edit.old_text else body.split("\\n")
    most = max(known.count("\\n") for known in edit.known) + 1 if "\\n" in edit.old_text else 1
    lines, start = [], 0
    while start < len(pieces):
        spans = range(min(start + min(most, 50), len(pieces)), start, -1)
        stop = next((stop for stop in spans if "\\n".join(pieces[start:stop]) in edit.known), None)
        stop = stop or _end_of_string(edit, pieces, start)
        lines.append("\\n".join(pieces[start:stop]) + "\n")
        start = stop
    return split_lines("".join(lines).removesuffix("\n") + line[len(body) :])


def _end_of_string(edit: Edit, pieces: list[str], start: int) -> int:
    if edit.language.kind != "prose" and '"""' not in pieces[start]:
        for stop in range(start + 1, min(start + 10, len(pieces)) + 1):
            if stop > start + 1 and pieces[stop - 1].strip() and pieces[stop - 1] in edit.known:
                break
            unquoted = re.sub(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""", "", "\\n".join(pieces[start:stop]))
            if not re.search(r""""|(?<![\w&<])'""", unquoted):
                return stop
    return start + 1
