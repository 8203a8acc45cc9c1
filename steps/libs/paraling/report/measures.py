"""Which named voice measures differ between the classes, or follow the number."""

import numpy as np

from paraling.report.estimate import with_ends
from paraling.report.jackknife import FEWEST_SPEAKERS
from paraling.report.markup import STAR, Table, paired_cells, tsv
from paraling.report.results import Effect, Results, Section


class Measures:
    """The effects on train and dev, each with its measure's name, the largest first."""

    def __init__(self, results: Results) -> None:
        self._results = results
        seen = {id for train, dev, _ in results.outcome.partitions for id in (*train, *dev)}
        sample = results.sample_of(seen)
        self.effects: list[tuple[str, Effect]] = []
        for name, by_id in results.outcome.measures.items():
            values = np.array([by_id.get(id, np.nan) for id in sample.ids], dtype=float)
            rows = np.flatnonzero(np.isfinite(values))
            if len(np.unique(sample.groups[rows])) >= FEWEST_SPEAKERS:
                found = results.effects(values[rows], sample.part(rows))
                self.effects += [
                    (name, effect) for effect in found if np.isfinite(effect.size.value)
                ]
        self.effects.sort(key=lambda named: -abs(named[1].size.value))

    def section(self) -> Section:
        """Each measure once: for many classes, with the class that stands out most."""
        results, first = self._results, self.effects[0][1]
        tests = paired_cells(dict(enumerate(effect.size for _, effect in self.effects)))
        rows: dict[str, list[str]] = {}
        for (name, effect), test in zip(self.effects, tests.values(), strict=True):
            typical = [f"{value:z.4g}".replace("-", "−") for value in effect.typical.values()]
            label = [effect.label] * bool(effect.label)
            rows.setdefault(name, [name, str(effect.clips), *label, *typical, *test])
        header = ["Measure", "Clips", *["Class"] * bool(first.label)]
        header += [name.replace("_", " ").capitalize() for name in first.typical]
        clips = "train and dev"
        used = "Test clips are not used."
        if len(results.outcome.partitions) > 1:
            clips = "all folds"
            used = (
                "Every clip is train or dev in some fold, so none is set aside: a system built "
                "from what this table shows needs new speakers to be tested on."
            )
        about = (
            f"{results.effect_about} {used} Large corpora are measured on a sample. Nothing is "
            "adjusted for age, sex or any other column, and no system need rely on these "
            f"measures. {STAR}"
        )
        title = f"Voice measures on {results.corpus_name}, {clips}"
        table = Table(title, [*header, results.effect_name, "p"], list(rows.values()))
        return Section("measures", "Voice measures", about, [table])

    def tsv(self) -> str:
        header = ["measure", "class", "n", *self.effects[0][1].typical, *with_ends("effect"), "p"]
        synthetic = int(self._results.outcome.corpus.synthetic)
        rows = [
            [
                *(name, e.label, e.clips, *(f"{value:.6g}" for value in e.typical.values())),
                *(*e.size.cells, f"{e.size.p:.3g}", synthetic),
            ]
            for name, e in self.effects
        ]
        return tsv([[*header, "synthetic"], *rows])
