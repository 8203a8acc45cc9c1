"""Experiments side by side: the settings that differ, and paired tests on their common clips."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paraling.arrays import Array
from paraling.errors import UserError, nearest
from paraling.io import yamlfile
from paraling.report.decisions import Decisions, Split
from paraling.report.markup import BY_CLIP, STAR, SYNTHETIC, Notes, Table, paired_cells
from paraling.report.metric import METRICS, Metric, Resampling

Marks = dict[str, Array]
"""By system, the hit or the error on each of the common clips."""

ABSENT = "–"


def compare(exps: Sequence[Path], systems: Sequence[str] = ()) -> list[Table | Notes]:
    """Test every experiment against the first and, within each, ``systems`` against the first."""
    paths = dict(zip(_names(exps), exps, strict=True))
    records = {name: Decisions.load(exp) for name, exp in paths.items()}
    split = _common_split(records)
    splits = {name: record.splits[split] for name, record in records.items()}
    rows = _common_rows(splits, split)
    guide = max(records, key=lambda name: records[name].speakers_known)
    labels, speakers = (
        np.array(values)[rows[guide]] for values in (splits[guide].labels, splits[guide].speakers)
    )
    metric = METRICS[records[guide].metric](labels)
    resampling = metric.resampling(labels, speakers, records[guide].seed)
    marks = {
        name: {system: np.array(each)[rows[name]] for system, each in splits[name].marks.items()}
        for name in records
    }
    known = list(dict.fromkeys(system for by_system in marks.values() for system in by_system))
    for system in systems:
        if system not in known:
            raise UserError(f"No experiment has the system '{system}'. {nearest(system, known)}")

    where = f"on {len(labels)} {split} clips of {records[guide].corpus_name}"
    blocks: list[Table | Notes] = [_settings(paths)] if len(exps) > 1 else []
    blocks.append(_side_by_side(f"{metric.name} {where}", systems or known, marks, resampling))
    for name, by_system in marks.items():
        if len(here := [system for system in systems if system in by_system]) > 1:
            tests = {s: resampling.difference(by_system[s], by_system[here[0]]) for s in here[1:]}
            cells = [[system, *pair] for system, pair in paired_cells(tests).items()]
            title = f"Paired tests against {here[0]} in {name}, {where}"
            blocks.append(Table(title, ["System", metric.gain, "p"], cells))
    return [*blocks, Notes(list(_notes(records, split, labels, speakers, metric)))]


def _names(exps: Sequence[Path]) -> list[str]:
    """The folders' names or, where those are alike, their paths."""
    if len({exp.resolve() for exp in exps}) < len(exps):
        raise UserError("An experiment is named twice. Name each once.")
    names = [exp.resolve().name for exp in exps]
    return names if len(set(names)) == len(names) else [str(exp) for exp in exps]


def _common_split(records: dict[str, Decisions]) -> str:
    """Test, or dev where some experiment's test labels are hidden."""
    if len({record.metric for record in records.values()}) > 1:
        raise UserError(
            f"Of {', '.join(records)}, some predict a class and others a number, "
            "so they cannot be compared."
        )
    for split in ("test", "dev"):
        if all(split in record.splits for record in records.values()):
            return split
    raise UserError(f"{', '.join(records)} have no scored split in common.")


def _common_rows(splits: dict[str, Split], split: str) -> dict[str, list[int]]:
    """Where each experiment holds the clips that all of them scored."""
    places = {name: {key: row for row, key in enumerate(s.keys)} for name, s in splits.items()}
    first = next(iter(splits))
    common = [key for key in splits[first].keys if all(key in place for place in places.values())]
    if not common:
        raise UserError(
            f"{', '.join(splits)} have no {split} clip in common, so they cannot be compared. "
            "Run them on one corpus, with the same splits or folds."
        )
    rows = {name: [place[key] for key in common] for name, place in places.items()}
    labels = {name: np.array(splits[name].labels)[rows[name]] for name in splits}
    for name in splits:
        if differing := np.count_nonzero(labels[name] != labels[first]):
            raise UserError(
                f"{first} and {name} give different labels to {differing} of their common clips. "
                "Run both on the same labels."
            )
    return rows


def _side_by_side(
    title: str, systems: Sequence[str], marks: dict[str, Marks], resampling: Resampling
) -> Table:
    first = next(iter(marks.values()))
    header, rows = ["System"], {system: [system] for system in systems}
    for name, own in marks.items():
        header.append(name)
        for system, row in rows.items():
            row.append(str(resampling.mean(own[system])) if system in own else ABSENT)
        if own is not first:
            header += ["Gain", "p"]
            shared = [system for system in rows if system in own and system in first]
            cells = paired_cells({s: resampling.difference(own[s], first[s]) for s in shared})
            for system, row in rows.items():
                row += cells.get(system, ["", ""])
    return Table(title, header, list(rows.values()))


def _settings(paths: dict[str, Path]) -> Table | Notes:
    confs = {name: yamlfile.read(exp / "conf.yaml") for name, exp in paths.items()}
    rows = [
        [".".join(key), *(cells.get(name, ABSENT) for name in paths)]
        for key, cells in _differences(confs, ())
    ]
    if not rows:
        return Notes(["The settings are the same."])
    return Table("Settings that differ", ["Setting", *paths], rows)


def _differences(
    values: dict[str, Any], key: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], dict[str, str]]]:
    """Each differing key, with its value by experiment. A section that some lack is one row."""
    if not all(isinstance(value, dict) for value in values.values()):
        if any(value != next(iter(values.values())) for value in values.values()):
            yield key, {name: _shown(value) for name, value in values.items()}
        return
    for part in dict.fromkeys(part for value in values.values() for part in value):
        holders = {name: value[part] for name, value in values.items() if part in value}
        if len(holders) < len(values):
            yield (*key, str(part)), {name: _shown(value) for name, value in holders.items()}
        if len(holders) == len(values) or all(isinstance(v, dict) for v in holders.values()):
            yield from _differences(holders, (*key, str(part)))


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return "present" if isinstance(value, dict) else str(value)


def _notes(
    records: dict[str, Decisions], split: str, labels: Array, speakers: Array, metric: Metric
) -> Iterator[str]:
    (first_name, first), *others = records.items()
    common = len(labels)
    if any(record.synthetic for record in records.values()):
        yield SYNTHETIC
    for name, record in others:
        if record.corpus != first.corpus:
            yield f"{name} and {first_name} ran on DIFFERENT CORPORA, which may explain a gain."
        elif record.partitions != first.partitions:
            yield f"{name} and {first_name} have DIFFERENT FOLDS, which may explain a gain."
    for name, record in others:
        if record.corpus_name != first.corpus_name:
            yield f"{name} ran on {record.corpus_name}, and {first_name} on {first.corpus_name}."
    for name, record in records.items():
        if (own := len(record.splits[split].keys)) > common:
            yield f"Only {common} of the {own} {split} clips of {name} are common to all."
    if split == "dev":
        yield "Test labels are hidden, so this is dev, which flatters systems tuned on it."
    unit = "speakers" if any(record.speakers_known for record in records.values()) else "clips"
    if unit == "clips":
        yield BY_CLIP
    if metric.too_few(labels, speakers):
        yield metric.too_few_note(split, unit)
    if others:
        yield f"Gains are over {first_name}. Tests do not allow for chance in training."
    yield f"{metric.units} Brackets hold 95% intervals."
    yield STAR
