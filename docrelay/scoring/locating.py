"""The file of each record, where the parser has not named it. No file is better than a wrong one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from docrelay.core.files import AnyFiles
from docrelay.scoring.pairing import equal_places
from docrelay.scoring.records import Document, Record


def assign_only_file(document: Document, name: str) -> None:
    for records in document.lists.values():
        for record in records:
            if record.file is None:
                record.file = name


def infer_files(
    document: Document,
    texts: AnyFiles,
    parse: Callable[[AnyFiles, Document], None],
    given_names: Mapping[str, str],
) -> None:
    """For a parser that does not use `Document.each_file`: parse each file alone, and see which records it gives.

    A list gets its files only if it holds just those records, on the same lines. So a parser that joins the files, or
    reads one in the light of another, is never misunderstood.
    """
    if not document.lists or any(record.file for records in document.lists.values() for record in records):
        return
    separate: dict[str, list[Record]] = defaultdict(list)
    for name, text in texts.items():
        alone = Document(document.metadata)
        try:
            parse({name: text}, alone)
        except Exception:  # The parser needs its files together, and may say so in any way.
            return
        assign_only_file(alone, given_names[name])
        for kind, records in alone.lists.items():
            separate[kind] += records
    for kind, records in document.lists.items():
        pairs = equal_places(_signatures(records), _signatures(separate[kind]))
        if len(pairs) == len(records) == len(separate[kind]):
            for ours, theirs in pairs:
                records[ours].file = separate[kind][theirs].file


def _signatures(records: Sequence[Record]) -> Iterator[tuple[int, Hashable]]:
    return enumerate((record.identity, record.line, record.place) for record in records)
