"""A figure with its interval, and how it is written."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    """How to write a figure: multiplied by ``factor``, with so many decimals."""

    factor: float
    decimals: int

    def text(self, number: float, signed: bool = False) -> str:
        """For people to read."""
        if not math.isfinite(number):
            return "–"
        return f"{self.factor * number:{'+' * signed}z.{self.decimals}f}".replace("-", "−")

    def cell(self, number: float) -> str:
        """For programs to read: one more decimal, and empty where there is no figure."""
        return f"{self.factor * number:z.{self.decimals + 1}f}" if math.isfinite(number) else ""


PERCENT = Scale(100, 1)
COEFFICIENT = Scale(1, 2)


def scale_for(spread: float) -> Scale:
    """A scale that shows three digits of numbers which differ by about ``spread``."""
    return Scale(1, max(0, 2 - math.floor(math.log10(spread))) if spread > 0 else 2)


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. Proportions are fractions.

    Attributes:
        vague: Whether the interval is too wide to be worth a reader's time.
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    scale: Scale = PERCENT
    vague: bool = False

    def __str__(self) -> str:
        """Such as '71.2 [65.0, 76.9]'."""
        if not self.has_interval:
            return self.text
        return f"{self.text} [{self._write(self.low)}, {self._write(self.high)}]"

    @property
    def has_interval(self) -> bool:
        return math.isfinite(self.low + self.high) and not self.vague

    @property
    def text(self) -> str:
        """The figure alone."""
        return self._write(self.value)

    @property
    def cells(self) -> list[str]:
        """The figure and the ends of its interval, for a TSV file."""
        return [self.scale.cell(number) for number in (self.value, self.low, self.high)]

    def _write(self, number: float) -> str:
        return self.scale.text(number)


@dataclass(frozen=True, kw_only=True)
class Difference(Estimate):
    """A gain or an effect, with the two-sided p-value of there being none."""

    p: float

    @property
    def unsigned(self) -> Estimate:
        """The same figure, written without a plus sign."""
        return Estimate(self.value, self.low, self.high, self.scale, self.vague)

    def _write(self, number: float) -> str:
        return self.scale.text(number, signed=True)


def with_ends(name: str) -> list[str]:
    """The headers over an estimate's ``cells``."""
    return [name, f"{name}_low", f"{name}_high"]
