"""A file written as a tool showed it: with line numbers, or with its line ends escaped."""

import re
from collections.abc import Iterator

from docrelay.grading.accidents.edit import Accident, Edit, counted, one_line, split_lines
from docrelay.grading.accidents.languages import MARKDOWN

_NUMBER = re.compile(r" *+L?(\d{1,7})(?![\d.)])")
_SEPARATORS = ("\t", "→", " | ", "| ", " |", "|", " │ ", "│", ": ", ":", "  ", " ")
_MOST_ESCAPES_IN_A_LINE = 24
_ESCAPE = re.compile(r"""\\[\\"'/nrt]""")
_ESCAPED = {"\\n": "\n", "\\t": "\t", "\\r": ""}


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
            is_numbered = known >= max(filled / 2, 1) or (is_in_place and (is_listing or known >= 2))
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
    """Lines that now stand on one, with a backslash and an `n` between them."""
    has_more = edit.new_text.count("\\n") > edit.old_text.count("\\n")
    for place, line in edit.written.items():
        if "\\n" not in line:
            continue
        readings = [_split_at_escapes(edit, line)]
        if not re.search(r'(?<!\\)"', line):  # Written as a JSON string, with its quotes and tabs escaped too.
            readings.append(split_lines(_ESCAPE.sub(lambda found: _ESCAPED.get(found[0], found[0][1]), line)))
        lines = max(readings, key=lambda reading: _known_count(edit, reading))
        if len(lines) > 1 and (
            _joins_earlier_lines(edit, place, lines) or (has_more and _joins_new_lines(edit, place, lines))
        ):
            if lines[-1] == "\n" and place == len(edit.new) - 1 and edit.old[-1] != "\n":
                lines.pop()
            message = f"a literal \\n stands for the line ends of {counted(len(lines), 'line')}"
            yield Accident("escaped-newlines", message, one_line(place), lines)


def _joins_earlier_lines(edit: Edit, place: int, lines: list[str]) -> bool:
    is_in_a_string = edit.context(place, edit.new[place].index("\\n")) == "string"
    opens_here = place == 0 or edit.context(place - 1, len(edit.new[place - 1]) - 1) != "string"
    if is_in_a_string and opens_here and not _known_count(edit, [lines[0], lines[-1]]):
        return False  # A string of several lines that was rewritten on one.
    known, filled = _known_count(edit, lines), [line for line in lines if line.strip()]
    if known == 1:
        return len(filled) <= 2 and any(map(_is_wordy, filled)) and not is_in_a_string
    return known >= max(len(filled) / 4, 2)


def _joins_new_lines(edit: Edit, place: int, lines: list[str]) -> bool:
    """With nothing earlier to go by, the pieces must look like lines, and the escapes like no string or pattern."""
    line = edit.new[place]
    column = line.index("\\n")
    if len(lines) < 3 or sum(map(_is_wordy, lines)) < 2 or edit.context(place, column) == "string":
        return False
    if edit.language.kind == "prose":
        is_quoted = line.count("`", 0, column) % 2 or line.count('"', 0, column) % 2 or line.startswith(("    ", "\t"))
        is_plain = edit.ending in (*MARKDOWN, "txt", "rst") and not edit.had(r"\\n")
        return is_plain and not is_quoted and place not in edit.fenced and not re.search(r"\\[a-mo-z]", line)
    indented = sum(later.startswith(("  ", "\t")) for later in lines[1:])
    is_pattern = re.search(r"""[=(,] ?/[^/*]|['"`]""", lines[0][-200:]) and edit.language.holds_text
    return edit.language.kind == "code" and not is_pattern and (indented >= 2 or "\n" in lines[1:-1])


def _is_wordy(line: str) -> bool:
    return len(re.findall(r"\w+", line)) > 1


def _split_at_escapes(edit: Edit, line: str) -> list[str]:
    """A `\\n` that an earlier line held, or that stands in a string of a new one, is no line end."""
    body = line.removesuffix("\n")
    pieces = body.split("\\n")
    if len(pieces) > 2 and all(piece.endswith("\\r") for piece in pieces[:-1]):
        pieces = body.split("\\r\\n")

    lines, start = [], 0
    while start < len(pieces):
        spans = range(min(start + _MOST_ESCAPES_IN_A_LINE, len(pieces)), start, -1)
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
