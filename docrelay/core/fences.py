"""Files as fenced blocks. `parse_reply` is the exact inverse of `write_files`, and also reads what models write."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from io import StringIO

from docrelay.core.errors import InputError
from docrelay.core.files import Files
from docrelay.core.limits import MAX_REPLY_CHARS
from docrelay.core.names import is_wildcard, matches

_RUN = re.compile(r"```+")
_NAME_TAG = re.compile(r"</?file_name>")
_FILE_NAME = re.compile(r"[\w./-]{0,200}\.[A-Za-z]\w{0,15}")
_LANGUAGE = re.compile(r"[\w+#-]*")


@dataclass
class Reading:
    files: dict[str, str] = field(default_factory=dict)
    lenient: bool = False  # Whether anything had to be repaired or inferred.
    unclosed: bool = False  # Whether the reply ends inside a block, as one that is cut off does.
    repeated: bool = False  # Whether a file was given twice. The first stands.


def write_files(files: Files) -> str:
    blocks = []
    for name, text in files.items():
        fence = "`" * (max(map(len, _RUN.findall(text)), default=2) + 1)
        blocks.append(f"{fence}{name}\n{text}{fence}")
    return "\n\n".join(blocks)


def parse_reply(text: str, expected_names: Iterable[str] = ()) -> dict[str, str]:
    """The files in a reply, by name. The expected names and wildcards settle what the reply leaves open."""
    return read_reply(text, expected_names).files


def read_reply(text: str, expected_names: Iterable[str]) -> Reading:
    if len(text) > MAX_REPLY_CHARS:
        raise InputError(f"the reply is over the limit of {MAX_REPLY_CHARS:,} characters")
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("<think>"):
        text = text.partition("</think>")[2]
    return _Reader(StringIO(text, newline="\n").readlines(), tuple(expected_names)).read()


class _Reader:
    def __init__(self, lines: list[str], expected: tuple[str, ...]) -> None:
        self.lines, self.expected = lines, expected
        self.place = 0
        self.reading = Reading()
        self.unnamed: list[tuple[str, str]] = []
        self.heading = ""

    def read(self) -> Reading:
        while self.place < len(self.lines):
            line = self.lines[self.place].strip()
            self.place += 1
            if opening := self._opening(line):
                self._block(*opening)
            elif line == "</think>":  # Some servers drop the opening tag. What came before was a draft.
                self.reading, self.unnamed = Reading(), []
            elif line:
                self.heading = line.strip("*#`: ")
        self._name_the_rest()
        return self.reading

    def _is_expected(self, name: str) -> bool:
        return len(name) < 1000 and any(matches(name, pattern) for pattern in self.expected)

    def _is_name(self, name: str) -> bool:
        """Whether a line that could be prose or content is a file name."""
        return name in self.expected or (self._is_expected(name) and bool(_FILE_NAME.fullmatch(name)))

    def _opening(self, line: str) -> tuple[int, str] | None:
        """The length of the fence and what follows it, if this line opens a block."""
        if not (fence := _RUN.search(line)):
            return (3, line) if line.startswith("<file_name>") and self._is_name(_bare(line)) else None
        header = line[fence.end() :].strip()
        if header.startswith("<file_name>"):
            header = header.rstrip("`")
        if header in self.expected or ("`" not in header and not fence.start()):
            return len(fence[0]), header
        return (len(fence[0]), header) if self._is_name(header) or _FILE_NAME.fullmatch(header) else None

    def _block(self, fence: int, header: str) -> None:
        heading, self.heading = self.heading, ""
        text = self._body(fence)
        name = header if header in self.expected else self._name_in(header)
        self.reading.lenient |= name != header
        first, _, rest = text.partition("\n")
        if self._is_expected(name) or not _LANGUAGE.fullmatch(name):
            self._add(name, text)
        elif self._is_name(_bare(first)) or (not name and _FILE_NAME.fullmatch(_bare(first))):
            self._named_inside(_bare(first), rest, fence)
        elif self._is_name(heading):
            self._infer(heading, text)
        else:
            self.unnamed.append((name, text))

    def _name_in(self, header: str) -> str:
        """Reads `<a.txt>`, `./a.txt`, `csv a.csv` and `python title="a.py"`."""
        name = _bare(header)
        last = re.split(r"[\s:=]", name)[-1].strip("\"'").removeprefix("./")
        return last if not self._is_expected(name) and self._is_name(last) else name

    def _named_inside(self, name: str, text: str, fence: int) -> None:
        following = next((self.lines[n] for n in range(self.place, len(self.lines)) if self.lines[n].strip()), "")
        if text or not following:
            self._infer(name, text)
        elif _RUN.match(following):  # The name had a block of its own, and the content has the next.
            self.heading = name
        else:
            self._infer(name, self._body(fence))

    def _add(self, name: str, text: str) -> None:
        self.reading.repeated |= name in self.reading.files
        self.reading.files.setdefault(name, text)

    def _infer(self, name: str, text: str) -> None:
        self._add(name, text)
        self.reading.lenient = True

    def _body(self, fence: int) -> str:
        """Up to the closing fence. Blocks inside it are content, even where the outer fence is too short."""
        start, depth, last_close = self.place, 0, None
        for place in range(start, len(self.lines)):
            if "```" not in self.lines[place]:
                continue
            line = self.lines[place].rstrip(" \t\r\n")
            runs = [run for run in _RUN.finditer(line) if len(run[0]) >= fence]
            if len(runs) % 2 == 0:
                continue
            if runs[-1].end() == len(line):
                last_close = place, line[:-fence]
                if not depth:
                    break
                depth -= 1
            elif not line[: runs[0].start()].strip():
                self.reading.lenient = True
                if not depth and self._is_name(line[runs[0].end() :].strip()):  # The next file, with this one open.
                    self.place = place
                    return "".join(self.lines[start:place])
                depth += 1
        else:
            self.reading.lenient, self.place = True, len(self.lines)
            if not last_close or "".join(self.lines[last_close[0] + 1 :]).strip():
                self.reading.unclosed = True
                return "".join(self.lines[start:])
        assert last_close
        self.place = last_close[0] + 1
        return "".join(self.lines[start : last_close[0]]) + last_close[1]

    def _name_the_rest(self) -> None:
        only = self.expected[0] if len(self.expected) == 1 else "*"
        if len(self.unnamed) == 1 and not is_wildcard(only) and only not in self.reading.files:
            self._infer(only, self.unnamed.pop()[1])
        for name, text in self.unnamed:
            if name:
                self.reading.files.setdefault(name, text)


def _bare(header: str) -> str:
    name = _NAME_TAG.sub("", header).strip()
    return name[1:-1] if name.startswith("<") and name.endswith(">") else name
