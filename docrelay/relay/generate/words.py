"""What fills the slots of a template. Places and firms are put together from parts, so that most are nobody's."""


def listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(word.split()) for word in text.split(","))


FIRST_NAMES = listed(
    """Abena, Aiko, Amara, Anders, Beatriz, Bogdan, Callum, Chidi, Dagny, Darius, Eleni, Emeka, Farida, Fergus, Gita,
    Goran, Hamid, Hester, Idris, Imogen, Jonas, Juno, Kenji, Kirsty, Leila, Lorcan, Marek, Mirela, Nadia, Nikhil, Odile,
    Oskar, Paloma, Pieter, Rafiq, Rhona, Sanna, Stellan, Tamsin, Tomasz, Ulla, Vikram, Wanjiru, Xavier, Yusuf, Zofia"""
)
LAST_NAMES = listed(
    """Abara, Achterberg, Baptiste, Björk, Castellanos, Chaudhry, da Costa, Drummond, Eriksen, Farquhar, Fontaine,
    Gallagher, Haddad, Holloway, Ibáñez, Iwasaki, Jankowski, Kowalczyk, Kruger, Lindqvist, Lloyd-Reyes, MacAskill,
    Mbeki, Müller, Nakamura, Novák, O'Rourke, Okonkwo, Pellerin, Quigley, Rahimi, Sandoval, Szabo, Thackeray, Tran,
    Underhill, van Dijk, Venkatesan, Whitlock, Yilmaz, Zielinski"""
)
TOWN_STARTS = listed(
    """Alder, Ask, Bram, Brindle, Cald, Carn, Dun, Eller, Fen, Gars, Hallow, Hex, Ivel, Kelder, Kirk, Lang, Lud, Marl,
    Mickle, Nether, Oster, Pen, Quarn, Raven, Rush, Sedge, Skel, Tarn, Thorn, Ulver, Wend, Wither, Yar"""
)
TOWN_ENDS = listed("beck, bury, combe, cote, dale, field, ford, garth, holme, hurst, mere, mouth, stead, thorpe, wick")
TRADES = listed(
    """Joinery, Supplies, Printworks, Haulage, Ceramics, Foods, Marine, Textiles, Hardware, Nurseries, Optics, Bakery,
    Electrical, Brewing, Packaging, Forge"""
)

# A slot's value is itself a template.
SLOTS = {
    "first": FIRST_NAMES,
    "last": LAST_NAMES,
    "town_start": TOWN_STARTS,
    "town_end": TOWN_ENDS,
    "trade": TRADES,
    "person": ("{first} {last}",),
    "town": ("{town_start}{town_end}",),
    "firm": ("{town} {trade}", "{last} {trade}", "{town} {trade} Ltd", "{last} & {last}"),
    "weekday": listed("Monday, Tuesday, Wednesday, Thursday, Friday"),
    "month": listed("January, February, March, April, May, June, July, August, September, October, November, December"),
    "few": listed("two, three, four, five, six, seven, nine, eleven"),
    "number": tuple(map(str, range(12, 98))),
    "when": (
        "[on|before|by] {weekday}",
        "[early in|late in|by the end of] {month}",
        "within {few} [days|weeks]",
        "after the [audit|holidays|next review]",
    ),
    "sequel": (
        "{first} will [follow this up|confirm|look at it again|ring them] {when}.",
        "[Agreed|Checked|Discussed] with {person}[| by phone|, nothing in writing yet].",
        "[Ask|Tell|Copy in] {first} [before changing anything|if it happens again|when it is settled].",
        '{first} [says|thinks|insists] it is "[not urgent|a one-off|as agreed|good enough for now]".',
        "Same [thing|story|arrangement] as in {month} (see [note|ticket|file] {number}).",
        "[Not|Still not|Only partly] [confirmed|signed off|written up], so [take care|do not rely on it|check first].",
        "The {town} office [has the details|was told|disagrees], [apparently|for once|according to {first}].",
    ),
}
