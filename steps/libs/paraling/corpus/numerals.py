"""Numbers and times, as people, spreadsheets and pandas write them."""

import re
import unicodedata
from collections.abc import Iterable

from paraling.corpus.listing import tidy

_DECIMAL = r"(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:e[-+]?\d\d?)?"
_NUMBER = re.compile(rf"[-+]?{_DECIMAL}", re.I)
_TIME = re.compile(
    rf"(?:(?P<days>\d{{1,4}}) days?,? ?)?(?:(?:(?P<hours>\d{{1,4}}):)?(?P<minutes>\d{{1,4}}):)?"
    rf"(?:(?P<seconds>{_DECIMAL}) ?s?)?(?<!:)",
    re.I,
)
_SECONDS_IN = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+−]?[\d:]*,\d+ ?s?")


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether a column holds a comma that can only mark decimals, as in 2,5 but not 1,250."""
    texts = (cell.strip() for cell in cells if "," in cell)
    return any(_DECIMAL_COMMA.fullmatch(t) and not _THOUSANDS.fullmatch(t) for t in texts)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(cell).replace(",", ".")))


def is_time(cell: str) -> bool:
    return bool((text := _plain(cell)) and _TIME.fullmatch(re.sub(r",(?=\d)", ".", text)))


def number(cell: str, decimal_comma: bool) -> float:
    """The number in a cell. A ValueError says in a sentence why there is none."""
    if not _NUMBER.fullmatch(text := _pointed(cell, decimal_comma)):
        raise ValueError(f"'{tidy(cell)}' is not a number.")
    return float(text)


def seconds(cell: str, decimal_comma: bool) -> float | None:
    """A time such as 75.5, 1:15.5 or ``0 days 00:01:15.5``, or None if the cell is empty."""
    if (text := _pointed(cell, decimal_comma)) in ("", "NaT"):
        return None
    if not (match := _TIME.fullmatch(text)):
        raise ValueError(f"'{tidy(cell)}' is not a time. Give seconds, as in 75.5, or 1:15.5.")
    return sum(size * float(match[unit] or 0) for unit, size in _SECONDS_IN.items())


def _plain(cell: str) -> str:
    """Text in which full-width digits and the minus sign are those of ASCII."""
    return unicodedata.normalize("NFKC", tidy(cell)).replace("−", "-")


def _pointed(cell: str, decimal_comma: bool) -> str:
    text = _plain(cell)
    if not decimal_comma and _THOUSANDS.fullmatch(text):
        raise ValueError(f"the comma in '{text}' may mark decimals or thousands. Use a point.")
    if decimal_comma and _THOUSANDS.fullmatch(text.replace(".", ",")) and "." in text:
        raise ValueError(
            f"the point in '{text}' may mark thousands, since other rows have decimal commas. "
            "Write them all alike."
        )
    return re.sub(r",(?=\d)", ".", text) if decimal_comma else text
