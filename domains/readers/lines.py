"""Commands that run on over several lines, as in shell scripts, makefiles and Dockerfiles."""

import re
from collections.abc import Iterable, Iterator

_QUOTED_OR_GAP = re.compile(r"""(\\\S|"(?:[^"\\]|\\.)*+"?|'[^']*+'?)|\s+""")


def logical_lines(lines: Iterable[tuple[int, str]], mark: str = "\\", glue: str = "") -> Iterator[tuple[int, str]]:
    """Join each numbered line that ends in an unescaped `mark` to the next.

    Blanks round the break become one space, and `glue` stands where there were none. Nothing is read ahead, so a
    caller may take lines from the same iterator between two results.
    """
    rest = iter(lines)
    for line, content in rest:
        parts = []
        while (len(content) - len(content.rstrip(mark))) % 2:
            head, following = content[:-1], next(rest, (line, ""))[1]
            content = following.lstrip()
            if head:
                parts += [head.rstrip(), " " if head[-1].isspace() or content != following else glue]
        yield line, "".join([*parts, content])


def squeeze_unquoted(command: str) -> str:
    """Trimmed, with each run of whitespace outside quotes as one space."""
    return _QUOTED_OR_GAP.sub(lambda found: found[1] or " ", command.strip())
