"""The words that MySQL rejects as names unless they stand in backquotes, as far as people would choose them."""

from docrelay.scoring import Document
from domains.readers.braces import Tokens

_WORDS = """
    add all alter analyze and as asc before between both by call cascade case change character check column condition
    constraint continue convert create cross cube current_date current_time current_user cursor database databases
    dec decimal declare default delayed delete dense_rank desc describe distinct div double drop dual each else empty
    except exists exit explain false fetch float for force foreign from fulltext function generated get grant group
    grouping groups having if ignore in index inner insert int integer intersect interval into is join key keys kill
    lag lateral lead leading leave left like limit lines load localtime lock long loop match maxvalue mod natural not
    null numeric of on option or order out outer over partition precision primary procedure purge range rank read
    reads real recursive references release rename repeat replace require restrict return revoke right row row_number
    rows schema schemas select sensitive separator set show signal spatial specific sql ssl starting stored system
    table terminated then to trailing trigger true undo union unique unlock unsigned update usage use using values
    varying virtual when where while window with write xor
"""
_RESERVED = frozenset(_WORDS.split())


def check_names(names: Tokens, document: Document) -> None:
    """Backquotes are otherwise only spelling."""
    for name in names:
        if name.text.lower() in _RESERVED:
            document.problem(f"{name.text.lower()} is a reserved word and needs backquotes", name.line)
