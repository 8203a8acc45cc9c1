"""Lists of faults or files for the terminal: the first few of each kind, and the rest in a file."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from paraling.corpus.listing import Listing, printable
from paraling.errors import UserError
from paraling.io import files

FAULTS, LEFT_OUT, PASSED_OVER, COPIES = FILES = (
    "faults.txt",
    "left_out.txt",
    "passed_over.txt",
    "copies.tsv",
)

_SHOWN_WHOLE = 20
_SHOWN_OF_A_KIND = 5
_KINDS_SHOWN = 8
_LONGEST_LINE = 1000

log = logging.getLogger(__name__)


def clear(folder: Path) -> None:
    """Delete an earlier run's lists, which may no longer hold."""
    for name in FILES:
        files.remove(folder / name)


def _remedy(line: str) -> str:
    """The last sentence of a fault, which faults of one kind share."""
    return line.rpartition(". ")[2] if ". " in line else ""


def brief(
    title: str,
    lines: Sequence[str],
    whole: Path | None = None,
    kind: Callable[[str], str] = _remedy,
) -> str:
    """A title over a short list. If that leaves anything out, the file ``whole`` gets it all."""
    kinds = defaultdict(list)
    for line in lines:
        kinds[kind(line)].append(line)
    first = (
        line for alike in list(kinds.values())[:_KINDS_SHOWN] for line in alike[:_SHOWN_OF_A_KIND]
    )
    shown = [
        line if len(line) <= _LONGEST_LINE else f"{line[: _LONGEST_LINE - 200]} … {line[-200:]}"
        for line in (lines if len(lines) <= _SHOWN_WHOLE else first)
    ]
    if sorted(shown) != sorted(lines):
        rest = f"… and {len(lines) - len(shown)} more." if len(shown) < len(lines) else "…"
        if whole:
            files.write_text(whole, printable("".join(f"{line}\n" for line in lines)))
            rest += f" The whole list is in {whole}"
        shown.append(rest)
    return "\n  ".join([title, *shown])


def refuse_if_faulty(listing: Listing, folder: Path | None = None) -> None:
    """Raise one error for all the faults. ``folder`` gets the whole list, if that is long."""
    if not (lines := [*listing.faults, *listing.unusable]):
        return
    title = f"the corpus has {len(lines)} {'fault' if len(lines) == 1 else 'faults'}:"
    message = brief(title, lines, folder and folder / FAULTS)
    if listing.cause:
        message += f"\n  {listing.cause}"
    elif listing.unusable and listing.rows:
        message += "\n  To leave out the clips that cannot be used, add --skip-bad."
    raise UserError(message)


def leave_out_unusable(listing: Listing, folder: Path | None = None) -> None:
    """Turn the faults of single clips into omissions, as ``--skip-bad`` asks."""
    title = "Left out, because of --skip-bad:"
    log.warning("%s", brief(title, listing.unusable, folder and folder / LEFT_OUT))
    listing.notes.append(f"Clips left out as unusable: {len(listing.unusable)}.")
    listing.skipped, listing.unusable = len(listing.unusable), []


def report_passed_over(names: Sequence[str], folder: Path | None = None) -> None:
    """Count and name what a search of folders met, and did not take as part of the corpus."""
    if names:
        title = f"Passed over, as no part of the corpus: {len(names)}"
        # Each suffix is a kind of its own, so that many notes do not hide one unknown format.
        log.warning("%s", brief(title, names, folder and folder / PASSED_OVER, _suffix))


def _suffix(name: str) -> str:
    return Path(name).suffix.lower()
