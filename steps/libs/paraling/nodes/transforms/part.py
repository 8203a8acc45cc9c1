"""One of several equal parts of a vector."""

from typing import Self

from pydantic import Field, model_validator

from paraling.arrays import Array
from paraling.errors import UserError
from paraling.nodes.base import Feature


class Part(Feature):
    """One of several equal parts of a vector, such as the middle third of an encoder's layers.

    With a classifier on each part, a fusion learns which depth of an encoder suits the task.
    """

    step = "compute_statistics"
    takes = ("vector",)
    yields = "vector"

    number: int = Field(1, ge=1, description="This part is kept, counting from 1.")
    of: int = Field(3, ge=1, description="The vector is cut into this many parts.")

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.number > self.of:
            raise ValueError(f"there is no part {self.number} of {self.of}")
        return self

    def extract(self, vector: Array) -> Array:
        if len(vector) < self.of:
            raise UserError(f"a vector of {len(vector)} values cannot be cut into {self.of} parts")
        start, end = (len(vector) * k // self.of for k in (self.number - 1, self.number))
        return vector[start:end]
