"""The top-level keys of a conf that are plain values."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from paraling import operating
from paraling.arrays import Array
from paraling.errors import UserError, nearest
from paraling.targets import Target


class OperatingPoint(NamedTuple):
    """The class to detect, and any sensitivity or specificity that decisions should reach."""

    positive: str
    sensitivity: float | None
    specificity: float | None

    def choose(
        self, target: Target, heldout: Mapping[str, Array], labels: Mapping[str, float]
    ) -> tuple[str, float | None]:
        """The positive class, and the threshold on its posterior that held-out clips call for."""
        if not (self.sensitivity or self.specificity):
            return self.positive, None
        posteriors = np.array([heldout[key] for key in heldout])
        truth, column = (
            np.array([labels[key] for key in heldout]),
            target.columns.index(self.positive),
        )
        threshold = operating.operating_point(
            posteriors, truth, column, self.sensitivity, self.specificity
        )
        return self.positive, threshold


class Options(BaseModel):
    """What a conf says of the whole experiment."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(0, ge=0, description="Seeds every model. Splits and folds do not follow it")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="Where torch computes")
    augment_up_to: int | None = Field(
        None, ge=0, description="On a corpus with more clips than this, `augment` is left out"
    )
    speaker_norm: bool = Field(
        False,
        description="Normalise each classifier's vectors by speaker, which reads the unlabelled "
        "clips of test speakers too. conf/speaker_norm.yaml sets it",
    )
    title: str | None = Field(None, max_length=200, description="The title of the report")
    shortcuts: tuple[str, ...] = Field(
        (), description="Columns to check as shortcuts, even if they seem to identify speakers"
    )
    measures: bool = Field(
        True, description="Extract `voice_report`, and show how its measures follow the label"
    )
    positive: str | None = Field(
        None,
        description="Of two classes, the one to detect. By default it is the rarer, unless that "
        "is called healthy, negative or the like",
    )
    sensitivity: float | None = Field(
        None, gt=0, lt=1, description="Decide so as to reach this sensitivity, such as 0.9"
    )
    specificity: float | None = Field(
        None, gt=0, lt=1, description="Decide so as to reach this specificity instead"
    )
    prevalence: float | None = Field(
        None, gt=0, lt=1, description="The positive class's share, for the predictive values"
    )

    @model_validator(mode="after")
    def _one_operating_point(self) -> Self:
        if self.sensitivity and self.specificity:
            raise ValueError("one threshold cannot fix both sensitivity and specificity")
        return self

    def operating_point(self, target: Target, labels: Sequence[str]) -> OperatingPoint | None:
        """What was asked for, if anything, once the keys on detection are known to fit."""
        if self.positive not in (None, *target.columns):
            hint = nearest(str(self.positive), target.columns)
            raise UserError(f"positive: there is no class '{self.positive}'. {hint}")
        for key in "sensitivity", "specificity", "prevalence":
            if getattr(self, key) and target.width != 2:
                raise UserError(f"{key}: that needs two classes. Remove it, or merge with --map.")
        if target.width != 2 or not (self.positive or self.sensitivity or self.specificity):
            return None
        positive = self.positive or operating.positive_class(target.columns, labels)
        return OperatingPoint(positive, self.sensitivity, self.specificity)

    @contextmanager
    def on_device(self) -> Iterator[None]:
        """Have the nodes of this process compute on ``device``, as a job's do."""
        before = os.environ.get("PARALING_DEVICE", "auto")
        os.environ["PARALING_DEVICE"] = before if self.device == "auto" else self.device
        try:
            yield
        finally:
            os.environ["PARALING_DEVICE"] = before
