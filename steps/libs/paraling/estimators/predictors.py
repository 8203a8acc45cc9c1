"""A recipe's systems as scikit-learn's classifier and regressor."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from paraling import operating, targets
from paraling.arrays import Array
from paraling.estimators.cache import Clip
from paraling.estimators.system import System


class Classifier(ClassifierMixin, System):  # type: ignore[misc]
    """A system that tells classes apart, from clips that are paths or pairs (samples, rate).

    >>> model = Classifier("best_classic").fit(paths, labels, groups=speakers)
    >>> model.predict(new_paths)

    It always decides. The model that ``save`` writes declines clips unlike its training clips.
    ``System`` describes the arguments.
    """

    def fit(self, X: Iterable[Clip], y: Any, groups: Any = None) -> Self:
        """Learn from clips and their labels. ``groups`` names the speaker of each."""
        check_classification_targets(y := column_or_1d(y))
        labels = list(map(str, y))
        self._fit(X, labels, groups, targets.named("class", labels))
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X: Iterable[Clip], groups: Any = None) -> Array:
        """Posteriors (clips, classes), in the order of ``classes_``."""
        outputs = self._outputs(X, groups)[:, self.target_.encode(list(map(str, self.classes_)))]
        return outputs / outputs.sum(axis=1, keepdims=True)

    def predict(self, X: Iterable[Clip], groups: Any = None) -> Array:
        """The likeliest class of each clip, or the decision at the conf's operating point."""
        posteriors = self.predict_proba(X, groups)
        positive, threshold = self.operating_ or ("", None)
        if threshold is None:
            return self.classes_[posteriors.argmax(axis=1)]
        column = list(map(str, self.classes_)).index(positive)
        return self.classes_[operating.decide(posteriors, column, threshold)]


class Regressor(RegressorMixin, System):  # type: ignore[misc]
    """A system that predicts a number, from clips that are paths or pairs (samples, rate).

    >>> model = Regressor("best_classic").fit(paths, ages, groups=speakers)
    >>> model.predict(new_paths), model.predict_interval(new_paths)

    ``System`` describes the arguments.
    """

    def fit(self, X: Iterable[Clip], y: Any, groups: Any = None) -> Self:
        """Learn from clips and their numbers. ``groups`` names the speaker of each."""
        numbers = column_or_1d(check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"))
        self._fit(X, list(map(repr, numbers.tolist())), groups, targets.Number())
        return self

    def predict(self, X: Iterable[Clip], groups: Any = None) -> Array:
        """The value of each clip."""
        return self._outputs(X, groups)[:, 0]

    def predict_interval(self, X: Iterable[Clip], groups: Any = None) -> Array:
        """The ends (clips, 2) of each value's 90% interval, from errors on held-out speakers."""
        return self._outputs(X, groups)[:, 1:]
