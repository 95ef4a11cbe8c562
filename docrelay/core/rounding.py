"""The one rule by which a figure is rounded for people. The site's `rounded` follows it too."""

from decimal import ROUND_HALF_UP, Decimal, localcontext

# Sums of binary fractions are off in their last digits, and differently in each order of adding.
DIGITS = 9


def rounded(value: float, places: int = 1) -> str:
    """The noise of sums is taken off, and then a half goes up, as in a spreadsheet: 63.35 and 71.25 give 63.4, 71.3."""
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{Decimal(f'{value:.{DIGITS}f}'):z,.{places}f}"
