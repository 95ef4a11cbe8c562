"""Large Office files, each compared with a copy that has one fault."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import docx
import openpyxl

from perf import Figure
from perf.comparing import compare_alone

_ROWS = 25_000  # Of eight cells.
_PAGES = 300
_WORDS = ("bridge", "path", "the", "of", "river", "survey", "timber", "and", "repair", "gate", "north", "was", "sound")


def measure() -> Iterator[Figure]:
    jobs = (
        ("A workbook of 200,000 cells, one row deleted", "xlsx", write_workbook, 10),
        ("A document of 300 pages, one paragraph deleted", "docx", write_document, 5),
    )
    with tempfile.TemporaryDirectory() as folder:
        for title, extension, write, most_entries in jobs:
            seed, candidate = Path(folder, f"seed.{extension}"), Path(folder, f"candidate.{extension}")
            write(seed, damaged=False)
            write(candidate, damaged=True)
            seconds, megabytes, entries = compare_alone(extension, seed, candidate)
            yield f"{title}: CPU time", seconds, 10, "s"
            yield f"{title}: peak memory", megabytes, 500, "MB"
            yield f"{title}: damage entries", entries, most_entries, ""


def write_workbook(path: Path, damaged: bool) -> None:
    """The formulas below the deleted row move up with their cells, as they do in Excel."""
    dice = random.Random(0)
    records = [
        [f"WO-{n:05}", *dice.choices(_WORDS, k=2), _sentence(dice, 4), n % 12, dice.randint(1, 40), dice.random() * 90]
        for n in range(_ROWS)
    ]
    if damaged:
        del records[100]
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Orders")
    for row, record in enumerate(records, 1):
        sheet.append([*record, f"=F{row}*G{row}"])
    workbook.save(path)


def write_document(path: Path, damaged: bool) -> None:
    """A page is a heading and 480 words in 96 runs. Every tenth has a table too."""
    dice = random.Random(0)
    document = docx.Document()
    for page in range(_PAGES):
        document.add_heading(f"{page + 1}. {_sentence(dice, 4)}").paragraph_format.page_break_before = True
        for count in range(8):
            texts = [_sentence(dice, 5) for _ in range(12)]
            if damaged and (page, count) == (20, 3):
                continue
            paragraph = document.add_paragraph()
            for index, text in enumerate(texts):
                paragraph.add_run(f"{text} ").bold = index % 5 == 0
        if page % 10 == 0:
            for row in document.add_table(5, 4).rows:
                for cell in row.cells:
                    cell.text = _sentence(dice, 2)
    document.save(str(path))


def _sentence(dice: random.Random, words: int) -> str:
    return " ".join(dice.choices(_WORDS, k=words))
