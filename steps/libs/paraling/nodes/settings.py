"""Types of settings that several kinds share."""

from typing import Annotated

from pydantic import Field

Hidden = Annotated[tuple[Annotated[int, Field(ge=1, le=16384)], ...], Field(max_length=20)]
"""The units in each hidden layer of a network."""
