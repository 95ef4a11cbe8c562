"""Characters that look right and are not: curly quotes, odd spaces, invisible marks and HTML escapes."""

import re
import unicodedata
from collections.abc import Iterator

from docrelay.grading.accidents.edit import Accident, Edit, excerpt, one_line, split_lines
from docrelay.grading.accidents.languages import Contexts
from docrelay.grading.accidents.swaps import Swap, find_swaps, swapped_back

STRAIGHT = str.maketrans("“”„‟‘’‚‛", "\"\"\"\"''''")
CURLY = "[“”„‟‘’‚‛]"
ENTITY = r"&(?:amp;)*(?:lt|gt|amp|quot|apos|#0?3[489]|#0?6[02]|#[xX](?:2[267]|3[cCeE]));"
_ODD_SPACE = "[\xa0\u2000-\u200a\u202f\u205f]"
_INVISIBLE = (
    "[\x00-\x08\x0e-\x1a\x7f\xad\u034f\u061c\u180e\u200b-\u200f\u2028-\u202e\u2060-\u2069\u3164\ufeff"
    "\U000e0000-\U000e007f]"
)
# These have no part in any script or emoji.
_NEVER_SPELLING = re.compile("[\x00-\x7f\u2061-\u2064\ufeff\u202d\u202e]")
_SCRIPT_THAT_NEEDS_THEM = re.compile("[\u0590-\u1cff\ua800-\uabff\ufb1d-\ufdff\ufe70-\ufefc\U0001f3f4]")
_FRENCH_SPACE = re.compile(f"«{_ODD_SPACE}|{_ODD_SPACE}[:;!?»%€](?![\\w=:])|\\d{_ODD_SPACE}\\d\\d\\d\\b")
_TYPOGRAPHIC = "[“”„‘’‚«»—–‑−…]"
_PUNCTUATION = r"""[“”„‘’‚«»"'…\xa0]|\.\.\.| ?(?:[—–‑−]|-{1,3}) ?"""
_PLAIN = str.maketrans({"«": '"', "»": '"', "…": "...", "\xa0": " "} | dict.fromkeys("—–‑−", "-")) | STRAIGHT


def invisible_characters(edit: Edit) -> Iterator[Accident]:
    repairs = []
    for place, line in edit.written.items() if re.search(_INVISIBLE, edit.written_text) else ():
        is_alone = re.sub(_INVISIBLE, "", line).removesuffix("\n") in edit.known
        is_shaped = bool(_SCRIPT_THAT_NEEDS_THEM.search(line))
        for found in re.finditer(_INVISIBLE, line):
            mark, start = found[0], found.start()
            is_habit = not is_alone and edit.had(mark)
            if is_habit or (not _NEVER_SPELLING.match(mark) and (is_shaped or _joins_symbols(line, start))):
                continue
            # Between quotes it is the subject of the code, and taking it out would leave an empty string.
            if not is_alone and line[max(start - 1, 0) : start + 2] in (f'"{mark}"', f"'{mark}'"):
                continue
            repair = None if mark in "\u2028\u2029" and not is_alone else ""
            repairs.append((Swap(place, start, mark), repair, f"an invisible character, {_named(mark)}, was added"))
    yield from swapped_back(edit, "invisible-character", repairs)


def _joins_symbols(line: str, column: int) -> bool:
    neighbours = line[max(column - 1, 0) : column] + line[column + 1 : column + 2]
    return any(letter >= "\u2190" and not re.match(_INVISIBLE, letter) for letter in neighbours)


def _named(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()


def no_break_spaces(edit: Edit) -> Iterator[Accident]:
    if not re.search(_ODD_SPACE, edit.written_text):
        return
    repairs = []
    for swap in find_swaps(edit, _ODD_SPACE, lambda _: " "):
        line = edit.new[swap.place]
        is_syntax = _is_syntax(edit, swap) or not line[: swap.column].strip()
        around = line[max(swap.column - 1, 0) : swap.column + 5]
        is_quoted = around[:3] in (f'"{swap.text}"', f"'{swap.text}'") and not swap.was
        is_typeset = swap.text not in "\xa0\u202f" and not swap.was and not is_syntax
        is_meant = is_quoted or is_typeset or (not is_syntax and _FRENCH_SPACE.search(around))
        is_habit = edit.had(swap.text) and not (swap.was == " " and swap.is_embedded)
        if not is_meant and not is_habit:
            repairs.append((swap, swap.was or " ", f"{_named(swap.text)} stands for a space"))
    yield from swapped_back(edit, "no-break-space", repairs)


def lost_no_break_spaces(edit: Edit) -> Iterator[Accident]:
    """In prose they are there to hold words together."""
    if edit.language.kind != "prose" or not edit.has_fewer(_ODD_SPACE):
        return
    originals = {re.sub(_ODD_SPACE, " ", line): line for line in split_lines(edit.removed_text)}
    for place, line in edit.written.items():
        if line in originals:
            yield Accident("no-break-space", "a no-break space became a plain one", one_line(place), [originals[line]])


def _is_syntax(edit: Edit, swap: Swap) -> bool:
    return not edit.language.holds_text and edit.context(swap.place, swap.column) == "bare"


def curly_quotes(edit: Edit) -> Iterator[Accident]:
    """One that is plainly wrong casts doubt on the others that replaced straight ones."""
    if not re.search(CURLY, edit.written_text):
        return
    swaps = list(find_swaps(edit, CURLY, lambda quote: quote.translate(STRAIGHT)))
    if edit.language.kind == "prose":
        swaps = [swap for swap in swaps if swap.place in edit.fenced or _is_in_backticks(edit, swap)]
    wrong_lines = {swap.place for swap in swaps if _is_plainly_wrong(edit, swap)}
    repairs = [
        (swap, swap.text.translate(STRAIGHT), f"a curly quote, {swap.text}, stands for a straight one in code")
        for swap in swaps
        if swap.place in wrong_lines or (wrong_lines and swap.was in ('"', "'"))
        if swap.was or not _is_apostrophe(edit, swap)
    ]
    yield from swapped_back(edit, "curly-quotes", repairs)


def _is_plainly_wrong(edit: Edit, swap: Swap) -> bool:
    line = edit.new[swap.place]
    if _is_apostrophe(edit, swap):
        return False
    if swap.was in ('"', "'") and swap.is_alone:
        return True
    if edit.context(swap.place, swap.column) != "bare":
        return False
    lead = line[max(swap.column - 200, 0) : swap.column]
    if edit.language.kind == "markup":
        return bool(re.search(r"<[^<>]*=$", lead))
    if edit.ending in ("yaml", "yml") and not swap.was:
        return bool(re.fullmatch(r"[\s-]*+[\w.-]*+: +\[?", lead)) and line.rstrip("]\n").endswith(("”", "’"))
    if swap.was:
        return swap.was in "\"'" and (edit.language.kind != "prose" or swap.is_embedded)
    is_script_without_jsx = edit.ending in ("js", "mjs", "cjs") and not edit.had("</|/>")
    if edit.language.holds_text and not is_script_without_jsx:
        is_an_item = not lead.strip() and line.rstrip().endswith(("”,", "’,")) and edit.language.kind == "code"
        return is_an_item or (edit.language.kind != "prose" and bool(re.search(r"(?:= ?|\w\(|\bfrom )$", lead)))
    return not edit.had(CURLY) and not re.search(r"/\S*$", lead)  # It may be in a regular expression.


def _is_apostrophe(edit: Edit, swap: Swap) -> bool:
    return bool(re.fullmatch(r"\w’\w", edit.new[swap.place][max(swap.column - 1, 0) : swap.column + 2]))


def _is_in_backticks(edit: Edit, swap: Swap) -> bool:
    return edit.new[swap.place].count("`", 0, swap.column) % 2 == 1


def straightened_punctuation(edit: Edit) -> Iterator[Accident]:
    """Only where the words around it were left alone. In code, a straightened quote is a correction."""
    if not edit.has_fewer(_TYPOGRAPHIC) or _had_curly_syntax(edit):
        return
    changed = [
        swap
        for swap in find_swaps(edit, _PUNCTUATION, _plain)
        if swap.was and swap.text.isascii() and re.search(_TYPOGRAPHIC, swap.was)
    ]
    corrected = {swap.place for swap in changed if _opens_a_value(edit, swap)}
    swaps = [swap for swap in changed if swap.place not in corrected and not _is_quoted_code(edit, swap)]
    if any(swap.is_alone or (swap.is_embedded and _is_lightly_edited(edit, swap)) for swap in swaps):
        repairs = [(swap, swap.was, _straightened(swap)) for swap in swaps]
        yield from swapped_back(edit, "straightened-punctuation", repairs)


def _straightened(swap: Swap) -> str:
    return f"{(swap.was or '').strip()} was straightened to {swap.text.strip()}"


def _plain(mark: str) -> str:
    plain = mark.translate(_PLAIN)
    return "-" if "-" in plain else plain


def _is_quoted_code(edit: Edit, swap: Swap) -> bool:
    is_option = re.match(r" --?[a-z]", edit.new[swap.place][swap.column : swap.column + 4])
    return edit.language.kind == "prose" and bool(is_option or _is_in_backticks(edit, swap))


def _opens_a_value(edit: Edit, swap: Swap) -> bool:
    lead = edit.new[swap.place][max(swap.column - 80, 0) : swap.column]
    is_code = edit.language.kind != "prose" or swap.place in edit.fenced
    return is_code and swap.text in "\"'" and bool(re.search(r"= ?$|\w\($|^[\s\w-]*+: $", lead))


def _had_curly_syntax(edit: Edit) -> bool:
    if edit.language.holds_text:
        return False
    contexts = Contexts(edit.language, edit.old_text)
    return any(contexts.at(found.start()) == "bare" for found in re.finditer(_TYPOGRAPHIC, edit.old_text))


def _is_lightly_edited(edit: Edit, swap: Swap) -> bool:
    words = re.findall(r"\w+", edit.new[swap.place])
    return sum(word in edit.removed_text for word in words[:100]) >= 0.7 * len(words[:100])


def html_escapes(edit: Edit) -> Iterator[Accident]:
    if not re.search(ENTITY, edit.written_text):
        return
    swaps = list(find_swaps(edit, ENTITY, unescaped))
    if not any(_is_needless(edit, swap) for swap in swaps):
        return
    repairs = []
    for swap in swaps:
        is_all_escaped = not re.search("[<>]", edit.new[swap.place]) and not edit.had(swap.text)
        if swap.was or is_all_escaped or _is_syntax(edit, swap):
            original = swap.was or unescaped(swap.text)
            repairs.append((swap, original, f"{excerpt(original)} was escaped as {swap.text}"))
    yield from swapped_back(edit, "html-escapes", repairs)


def unescaped(entity: str) -> str:
    import html

    return html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", entity))


def _is_needless(edit: Edit, swap: Swap) -> bool:
    """Markup, JSX and documentation comments need some escapes, and people add those on purpose."""
    line, character = edit.new[swap.place], unescaped(swap.text)
    if _is_syntax(edit, swap):
        return bool(swap.was) or not edit.had(ENTITY)
    if not swap.was or len(swap.was) >= len(swap.text) or not (swap.is_alone or swap.is_embedded):
        return False
    if len(swap.was) > 1:
        return swap.text.startswith("&amp;")
    if edit.language.kind == "markup" or edit.ending in ("jsx", "tsx"):
        is_operator = re.search(r"=&gt;|&amp;&amp;|=&quot;", line)
        return bool(is_operator) or (character in "<>" and not re.search("[<>]", line))
    if edit.context(swap.place, swap.column) == "comment" and edit.ending in ("java", "cs"):
        return not line.lstrip().startswith(("*", "/**", "///"))
    return swap.is_alone or (edit.context(swap.place, swap.column) == "bare" and edit.language.kind != "prose")
