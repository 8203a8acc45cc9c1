"""Tables as plain text, TSV, Markdown and LaTeX, with names and labels kept as text in each."""

import csv
import io
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from paraling.report.bootstrap import holm
from paraling.report.estimate import Difference

SYNTHETIC = "The corpus is SYNTHETIC. These figures say nothing about real recordings."
BY_CLIP = (
    "The corpus names no speakers, so intervals and tests resample clips and may be too narrow."
)
STAR = (
    "* marks a p-value that stays under 0.05 after Holm's correction for the tests in its column."
)

Key = TypeVar("Key")

FORMS = ("text", "markdown", "latex")
_LONG_NAME, _HEADING, _PAGE_WIDTH = 24, 12, 92
"""In characters of a LaTeX table."""
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "†": r"\dag{}",
        "−": "$-$",
        "ρ": r"$\rho$",
        # After the \\ that ends a row, these would be read as its arguments.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


@dataclass(frozen=True)
class Table:
    """Cells of text. The first column holds names, and the others are set flush right.

    Attributes:
        shades: For a heat map, which only the web page shows: 0 to 1 for each cell after the first.
    """

    title: str
    header: list[str]
    rows: list[list[str]]
    shades: list[list[float]] | None = None

    def text(self) -> str:
        rows = [[one_line(cell) for cell in row] for row in [self.header, *self.rows]]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
        lines.insert(1, "-" * len(lines[0]))
        return "\n".join([one_line(self.title), *map(str.rstrip, lines)])

    def markdown(self) -> str:
        rows = [[markdown(cell) for cell in row] for row in [self.header, *self.rows]]
        rows.insert(1, ["---"] + ["---:"] * (len(self.header) - 1))
        lines = [f"| {' | '.join(row)} |" for row in rows]
        return "\n".join([f"## {markdown(self.title)}", "", *lines])

    def latex(self) -> str:
        """A longtable, since sixty systems overflow a page.

        Long names wrap. In a wide table so do headings, and intervals go under their figures.
        """
        names, *others = (max(map(len, c)) for c in zip(self.header, *self.rows, strict=True))
        header, *rows = ([latex(cell) for cell in row] for row in [self.header, *self.rows])
        wide = min(names, _LONG_NAME) + sum(others) + 2 * len(others) > _PAGE_WIDTH
        if wide:
            header[1:] = [_stacked(textwrap.wrap(cell, _HEADING)) for cell in self.header[1:]]
            for row, cells in zip(rows, self.rows, strict=True):
                row[1:] = [_stacked(re.split(r" (?=\[)", cell)) for cell in cells[1:]]
        first = "l"
        if names > _LONG_NAME:
            first = r"p{0.16\linewidth}" if wide else r"p{0.25\linewidth}"
            for row in rows:
                row[0] = r"\raggedright " + re.sub(r"\\_|\+", r"\g<0>\\allowbreak{}", row[0])
        head, *lines = (" & ".join(row) + r" \\" for row in [header, *rows])
        return "\n".join(
            [
                r"{\scriptsize\setlength{\tabcolsep}{3pt}",
                rf"\begin{{longtable}}{{{first}{'r' * (len(header) - 1)}}}",
                rf"\caption{{{latex(self.title)}}} \\",
                *(r"\toprule", head, r"\midrule", r"\endhead", *lines, r"\bottomrule"),
                r"\end{longtable}}",
            ]
        )


@dataclass(frozen=True)
class Notes:
    """Sentences that go under a table."""

    sentences: list[str]

    def text(self) -> str:
        return "\n".join(f"- {one_line(sentence)}" for sentence in self.sentences)

    def markdown(self) -> str:
        return "\n".join(f"- {markdown(sentence)}" for sentence in self.sentences)

    def latex(self) -> str:
        return "\n".join(rf"\noindent{{\footnotesize {latex(s)}\par}}" for s in self.sentences)


def render(blocks: Iterable[Table | Notes], form: str) -> str:
    """Blocks in one of ``FORMS``."""
    return "\n\n".join(getattr(block, form)() for block in blocks)


def tsv(rows: Iterable[Sequence[object]]) -> str:
    """Tab-separated lines. A cell with a tab, quote or line break is quoted, as in CSV."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


@dataclass(frozen=True)
class Block:
    """Some columns of a TSV file, as text. Quoting is slow, so many files can share a block."""

    header: Sequence[str]
    lines: Sequence[str]

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[str]], guard: Callable[[str], str] = str) -> Self:
        """Each distinct cell is passed through ``guard`` and quoted once."""
        distinct = {cell for column in columns.values() for cell in column}
        quoted = {cell: cell and tsv([[guard(cell)]]).removesuffix("\n") for cell in distinct}
        cells = (map(quoted.__getitem__, column) for column in columns.values())
        return cls(list(columns), list(map("\t".join, zip(*cells, strict=True))))


def side_by_side(blocks: Sequence[Block], header: Sequence[str] = ()) -> str:
    """The TSV file of the blocks, under their own headings unless others are given."""
    head = tsv([header or [name for block in blocks for name in block.header]])
    rows = zip(*(block.lines for block in blocks if block.header), strict=True)
    return head + "".join(["\t".join(row) + "\n" for row in rows])


def one_line(text: str) -> str:
    """Text without control characters, which would break a row or steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def markdown(text: str) -> str:
    # An underscore within a word, and a bracket around a number, mean nothing in Markdown.
    special = r"[\\`*<>|&~$#]|(?<=\])[(:]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, r"\\\g<0>", one_line(text))


def latex(text: str) -> str:
    return one_line(text).translate(_LATEX)


def _stacked(lines: Sequence[str]) -> str:
    if len(lines) < 2:
        return latex("".join(lines))
    return r"\begin{tabular}[t]{@{}r@{}}" + r" \\ ".join(map(latex, lines)) + r"\end{tabular}"


def paired_cells(differences: Mapping[Key, Difference]) -> dict[Key, list[str]]:
    """The gain and the p-value of each of a family of tests, starred as ``STAR`` explains."""
    corrected = holm([d.p for d in differences.values()])
    return {
        name: [str(d), ("<0.001" if d.p < 0.001 else f"{d.p:.3f}") + "*" * bool(p < 0.05)]
        for (name, d), p in zip(differences.items(), corrected, strict=True)
    }


def listed(items: Sequence[str]) -> str:
    """Such as 'a, b and c'."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
