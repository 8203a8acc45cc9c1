"""Users' text in tables that a spreadsheet may open."""

import re

_FORMULA = re.compile(r"\s*[=+@-].", re.DOTALL)
_NUMBER = re.compile(r"\s*[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?\s*")


def inert(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would run it like ``=A1`` or ``-ve``."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
