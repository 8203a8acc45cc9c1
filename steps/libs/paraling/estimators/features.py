"""A feature as a scikit-learn transformer."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.estimators import cache
from paraling.experiment import catalog
from paraling.nodes.graph import Graph


class Features(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns clips into a matrix (clips, values). A value that cannot be measured is NaN.

    >>> pipeline = make_pipeline(Features("compare"), StandardScaler(), LinearSVC())
    >>> pipeline.fit(paths, labels)

    Args:
        feature: A name in conf/feats, or the path of such a file. It must yield a vector.
        memory: A folder that keeps features between processes. Within one they are always kept.
        n_jobs: Processes that extract features, as in scikit-learn.
    """

    def __init__(
        self,
        feature: str | os.PathLike[str] = "compare",
        *,
        memory: str | os.PathLike[str] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.feature = feature
        self.memory = memory
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[cache.Clip], y: Any = None) -> Self:
        """Check the feature. There is nothing to learn."""
        self._graph()
        return self

    def transform(self, X: Iterable[cache.Clip]) -> Array:
        """The values of each clip, which is a path or a pair (samples, rate)."""
        rows = (np.fromiter(named.values(), np.float32) for named in self._named(X))
        return np.stack(list(rows))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The name of each column."""
        (named,) = self._named([(np.zeros(RATE), RATE)])
        return np.array(list(named), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _graph(self) -> tuple[Graph, str]:
        graph, name = catalog.feature(os.fspath(self.feature))
        if (form := graph[name].node.yields) != "vector":
            raise UserError(f"'{name}' yields {form}, and not one vector for each clip")
        return graph, name

    def _named(self, clips: Iterable[cache.Clip]) -> Iterable[dict[str, float]]:
        graph, name = self._graph()
        table = cache.extract(graph, cache.as_clips(clips), self.memory, self.n_jobs)[name]
        return map(graph[name].node.named, table.values())
