"""Names for the arrays that pass between modules."""

from typing import Any

import numpy.typing as npt

Array = npt.NDArray[Any]

State = dict[str, Array]
"""All that a fitted node has learnt. The key ``curve``, if present, is its loss per iteration."""
