"""Reading past a line that is not Python, so that it does not cost the block it stands in."""

import ast
import re
import warnings

STAND_IN = "__broken_line__"
_MOST_BROKEN_LINES = 3
_HEADER = re.compile(r"(?:async +)?(def|class|elif|else|except|finally|try|if|for|while|with)\b")
_DEFINITION = re.compile(r"(?:def|class) [A-Za-z_]\w*")
_HEADERS = {
    "def": f"def {STAND_IN}():",
    "class": f"class {STAND_IN}:",
    "for": f"for _ in {STAND_IN}:",
    **{word: f"{word} {STAND_IN}:" for word in ("if", "elif", "while", "with", "except")},
    **{word: f"{word}:" for word in ("else", "try", "finally")},
}


def without_broken_lines(source: str) -> tuple[str, dict[int, str]]:
    """The source with a stand-in for each broken line, and those lines by number. If that fails, the source."""
    lines, broken = source.split("\n"), dict[int, str]()
    while len(broken) <= _MOST_BROKEN_LINES:
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse("\n".join(lines))
            return "\n".join(lines), broken
        except SyntaxError as error:
            line = error.lineno or 0
        except (ValueError, RecursionError, MemoryError):
            break
        if line in broken or not 0 < line <= len(lines):
            break
        code = broken[line] = lines[line - 1].strip()
        header = _HEADER.match(code)
        stand_in = _HEADERS[header[1]] if header else STAND_IN
        if definition := _DEFINITION.match(code):  # It keeps its name, which is that of all that it holds.
            stand_in = f"{definition[0]}({STAND_IN}):"
        lines[line - 1] = lines[line - 1].partition(code or " ")[0] + stand_in
    return source, {}
