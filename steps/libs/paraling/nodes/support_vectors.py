"""What the linear SVM and SVR share."""

from typing import Annotated

from pydantic import Field

from paraling.learn.vectors import gigabytes
from paraling.nodes.classifier import Candidate, Classifier


class SupportVectorMachine(Classifier):
    """The grid of C, and the memory of a Gram matrix."""

    takes = ("vector",)
    repeats = True

    costs: tuple[Annotated[float, Field(gt=0, le=1e6)], ...] = Field(
        (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0),
        min_length=1,
        description="These values of the complexity C are tried. A larger one fits the training "
        "clips more closely.",
    )

    def memory(self, clips: int, seconds: float) -> float:
        """LibSVM takes the Gram matrix in float64."""
        return gigabytes(clips) + 8 * clips**2 / 2**30

    def candidates(self) -> list[Candidate]:
        return [{"C": cost} for cost in sorted(set(self.costs))]
