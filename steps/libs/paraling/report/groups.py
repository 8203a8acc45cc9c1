"""Results within each level of a column, and with the column balanced across the classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from paraling.arrays import Array
from paraling.io.cells import inert
from paraling.report.columns import Column
from paraling.report.estimate import Estimate, with_ends
from paraling.report.markup import Table, tsv
from paraling.report.results import Results, Section
from paraling.report.sample import Sample

BALANCED = "(balanced)"
FEWEST_SHOWN = 5
"""What fewer speakers than this make up stays off the page, where it could single them out."""
ABSENT = Estimate(np.nan)


@dataclass(frozen=True)
class Group:
    """Some of the scored clips, and each system's figure on them.

    Attributes:
        parts: Those of its clips whose own figure has a name, such as 'sensitivity'.
    """

    sample: Sample
    scores: dict[str, Estimate]
    parts: dict[str, "Group"]

    def shows(self, system: str) -> bool:
        """Whether the system's figure rests on enough speakers for the page."""
        return self.sample.speaker_count >= FEWEST_SHOWN and not self.scores[system].vague

    def text(self, system: str) -> str:
        return str(self.scores[system]) if self.shows(system) else "–"


class Groups:
    """The groups of every suitable column.

    Attributes:
        by_column: By column and then by level. ``BALANCED`` comes last. It has no clips if no
            level has all the classes.
    """

    def __init__(self, results: Results, columns: Sequence[Column]) -> None:
        self._results = results
        # Where speakers are unknown, a column of many values may be what names them.
        self._unnamed = {c.name for c in columns if c.crowded and not results.has_speakers}
        self.by_column: dict[str, dict[str, Group]] = {}
        for column in columns:
            numbers = {level: number for number, level in enumerate(column.levels)}
            levels = np.array([numbers[column.level_of[id]] for id in results.sample.ids])
            self.by_column[column.name] = {
                column.levels[level]: self._level(np.flatnonzero(levels == level))
                for level in np.unique(levels)
            } | {BALANCED: self._balanced(levels)}

    def balanced_table(self) -> Table:
        """A row for each system, and a column for each of the corpus's."""
        results = self._results
        rows = [
            [name, str(scored.score), *(g[BALANCED].text(name) for g in self.by_column.values())]
            for name, scored in results.final.items()
        ]
        header = ["System", "As it is", *self.by_column]
        return Table(f"{results.metric.name} with a column balanced {results.where}", header, rows)

    def section(self) -> Section:
        results = self._results
        about = (
            f"{results.top} within each level of the corpus's other columns. In the row "
            f"{BALANCED}, clips are weighted to give {results.balanced_across} the same mix of "
            "levels, so the column no longer helps: that is what remains without it. "
            f"Figures that rest on fewer than {FEWEST_SHOWN} {results.unit}, or whose intervals "
            "say nothing, are left out."
        )
        tables = [table for table in map(self._level_table, self.by_column) if table.rows]
        if len(results.final) > 1:
            tables += [self.balanced_table()]
        return Section("groups", "Groups", about, tables)

    def tsv(self) -> str:
        results = self._results
        parts = list(results.level_parts(results.sample))
        figures = [h for name in [results.metric.name.lower(), *parts] for h in with_ends(name)]
        header = ["system", "column", "level", "n", "speakers", *figures, "split", "synthetic"]
        return tsv([header, *(row for name in results.final for row in self._rows(name, parts))])

    def _rows(self, system: str, parts: list[str]) -> Iterator[list[object]]:
        results = self._results
        for column, groups in self.by_column.items():
            for level, group in groups.items():
                members = [group, *map(group.parts.get, parts)]
                yield [
                    *(system, inert(column), inert(level), len(group.sample)),
                    group.sample.speaker_count if results.has_speakers else "",
                    *(cell for m in members for cell in (m.scores[system] if m else ABSENT).cells),
                    *(results.split, int(results.outcome.corpus.synthetic)),
                ]

    def _level_table(self, column: str) -> Table:
        results, top = self._results, self._results.top
        parts = list(results.level_parts(results.sample))
        rows = []
        for level, group in self.by_column[column].items():
            unnamed = column in self._unnamed and level != BALANCED
            if unnamed or group.sample.speaker_count < FEWEST_SHOWN:
                continue
            counts = [len(group.sample), *[group.sample.speaker_count] * results.has_speakers]
            figures = [group.parts[p].text(top) if p in group.parts else "–" for p in parts]
            # A mean over two parts would give away one that is left out.
            whole = level == BALANCED or "–" not in figures
            rows.append([level, *map(str, counts), group.text(top) if whole else "–", *figures])
        header = ["Level", "Clips", *["Speakers"] * results.has_speakers, results.metric.name]
        return Table(f"{top} by {column} {results.where}", [*header, *map(str.title, parts)], rows)

    def _level(self, rows: Array) -> Group:
        parts = self._results.level_parts(self._results.sample.part(rows))
        named = {name: self._group(rows[part], {}) for name, part in parts.items() if len(part)}
        return self._group(rows, named)

    def _group(self, rows: Array, parts: dict[str, Group]) -> Group:
        sample = self._results.sample.part(rows)
        # The sample does not keep these draws, since there may be hundreds of groups.
        resampling = sample.metric.resampling(sample.labels, sample.groups, sample.seed)
        final = self._results.final
        return Group(sample, {n: resampling.mean(s.marks[rows]) for n, s in final.items()}, parts)

    def _balanced(self, levels: Array) -> Group:
        sample, final = self._results.sample, self._results.final
        found = sample.metric.balanced(sample.labels, levels, sample.groups, sample.seed)
        if found is None:
            return Group(sample.part(np.arange(0)), dict.fromkeys(final, ABSENT), {})
        rows, resampling = found
        scores = {name: resampling.mean(scored.marks[rows]) for name, scored in final.items()}
        return Group(sample.part(rows), scores, {})
