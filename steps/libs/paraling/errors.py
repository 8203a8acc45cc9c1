"""The one exception that users are meant to see, and the wording of refusals."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A fault in what the user gave. The message names the cause and the remedy."""


def nearest(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name most like a misspelt one."""
    names = {name.casefold(): name for name in valid}
    if matches := difflib.get_close_matches(word.casefold(), names, n=1, cutoff=0.0):
        return f"The nearest valid one is '{names[matches[0]]}'."
    return "There is no valid one here."
