"""The cells of a TSV, CSV or spreadsheet, as text."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paraling.errors import UserError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".tsv", ".csv", *WORKBOOKS)
MAX_BYTES = 1 << 27

_RUN = re.compile(r"[¡-ÿ]{3}|(?<!\w)[¡-ÿ]{2}(?!\w)")
# Signs count where they stand as letters, as in 'ma³y' for Polish 'mały'.
_ACCENTED = re.compile(r"[ß-öø-ÿœšž¹¾]|[£¥¯ªº](?=[a-z]{2})|³(?=[a-zà-ÿ])|(?<=[a-z])¿")
_WESTERN_LETTERS = [
    alphabet + "äéöüçß"
    for alphabet in (
        "áâëíîóôúýšž",  # These are the same in Windows-1250.
        "àâèêëîïôùûÿœ",  # French and Dutch
        "áíñóú",  # Spanish
        "àáâãêíóôõú",  # Portuguese
        "àèìíòóùúï",  # Italian and Catalan
        "åæø",  # Danish, Norwegian and Swedish
    )
]


@dataclass(frozen=True)
class Sheet:
    """Rows that are not blank, each with the number that an editor shows for it.

    Attributes:
        delimiter: Empty for a sheet of a workbook.
        fault: Why the rows stop before the end of the file, if they do.
    """

    title: str
    rows: list[tuple[int, list[str]]]
    delimiter: str = ""
    fault: str = ""


def read(path: Path) -> Iterator[Sheet]:
    """Each way to read a file: a workbook's sheets, or text under each delimiter in turn.

    The caller knows what header it wants, and so which of them is the table.
    """
    if path.suffix.lower() in WORKBOOKS:
        yield from _workbook(path)
        return
    text = read_text(path)
    for delimiter in "\t,;":
        sheet = _delimited(path, text, delimiter, csv.QUOTE_MINIMAL)
        if sheet.fault and delimiter == "\t":  # Spreadsheets quote TSV cells, and scripts do not.
            sheet = _delimited(path, text, delimiter, csv.QUOTE_NONE)
        yield sheet


def read_text(path: Path) -> str:
    """A file in one of the encodings in which spreadsheets save text."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(
        _bytes(path), cp_isolation=encodings, threshold=100, preemptive_behaviour=False
    )
    # The library's own ranking would take some short UTF-8 files for Windows-1252.
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    text = "" if match is None else str(match)
    if "\0" in text:
        raise UserError(f"{path} holds zero bytes, as no text does. Save it as CSV UTF-8 or xlsx.")
    if match is None or (match.encoding == "cp1252" and not _is_western(text)):
        raise UserError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252, and its bytes do not tell which "
            "other encoding it has. Save it as UTF-8, or a table as xlsx."
        )
    return text


def _is_western(text: str) -> bool:
    """Whether text makes sense as Windows-1252, which can decode almost any bytes into something.

    Cyrillic, Greek and East Asian text gives runs of accents and signs. Central European text gives
    letters that no one Western language has together, as 'horeèka' and 'zdravý' have.
    """
    letters = set(_ACCENTED.findall(text.lower()))
    return not _RUN.search(text) and any(letters <= set(a) for a in _WESTERN_LETTERS)


def _bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over the limit for a table, {MAX_BYTES >> 20} MiB. Shorten it.")
    return path.read_bytes()


def _delimited(path: Path, text: str, delimiter: str, quoting: int) -> Sheet:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=quoting,  # type: ignore[arg-type]
        skipinitialspace=delimiter != "\t",
        strict=True,  # Otherwise a stray quote swallows all later rows.
    )
    rows, number, fault = [], 1, ""
    try:
        for cells in reader:
            if "".join(cells).strip():
                rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        fault = f"{path}, row {number} cannot be read ({error}). Check its quotation marks."
    return Sheet(str(path), rows, delimiter, fault)


def _workbook(path: Path) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_bytes(path)))
        grids: dict[str, Any] = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise UserError(
            f"{path} is not a workbook that can be read ({error}). Copy its table into a new xlsx."
        ) from None
    for name, grid in grids.items():
        rows = [(number, [_text(cell) for cell in row]) for number, row in enumerate(grid, 1)]
        title = f"{path}, sheet '{name}'" if len(grids) > 1 else str(path)
        yield Sheet(title, [row for row in rows if "".join(row[1]).strip()])


def _text(cell: object) -> str:
    from python_calamine import CellError

    if isinstance(cell, CellError):
        return cell.value
    # A workbook stores the 7 that it shows as 7.0.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
