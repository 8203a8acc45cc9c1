"""The tables that every experiment has: those that people read, and results.tsv."""

from paraling.report.estimate import Estimate, with_ends
from paraling.report.findings import Findings
from paraling.report.markup import Table, paired_cells, tsv
from paraling.report.outcome import System
from paraling.report.results import Results


def systems(results: Results, with_papers: bool) -> Table:
    """A line for each system, in the conf's order, which is the papers'."""
    paper = "Paper dev / test" + ("" if results.is_challenge else " (measured on other data)")
    metric, rows = results.metric, []
    for system in results.outcome.systems:
        scored = results.scored[system.name]
        row = {"System": system.name + " †" * system.tuned_on_dev}
        if results.crossfit:
            row["Rank"] = str(results.ranks[system.name])
            row[f"Cross-fitted {metric.name}"] = metric.scale.text(results.crossfit[system.name])
        for split in (split for split in ("dev", "test") if split in scored):
            score = scored[split].score
            second, text = results.second_figure(scored[split])
            row[f"{split.title()} {metric.name}"] = (
                str(score) if split == results.split else score.text
            )
            row[f"{split.title()} {second}"] = text
        if "train_heldout" in scored:
            row["Held-out train"] = scored["train_heldout"].score.text
        if with_papers and system.published:
            figures = (system.published.get(split) for split in ("dev", "test"))
            row[paper] = " / ".join("–" if x is None else f"{x:.1f}" for x in figures)
        rows.append(row)
    header = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: key == paper)
    cells = [[row.get(key, "") for key in header] for row in rows]
    return Table(f"Systems on {results.corpus_name}", header, cells)


def corpus(results: Results) -> Table:
    """The labelled clips, in all and by split. Under cross-validation every clip is in each."""
    samples = {"All": results.corpus}
    if len(results.outcome.partitions) == 1 and not results.is_evaluation:
        splits = zip(("Train", "Dev", "Test"), results.outcome.partitions[0], strict=True)
        samples |= {name: sample for name, ids in splits if (sample := results.sample_of(ids))}
    columns = [
        {"Clips": str(len(sample))}
        | ({"Speakers": str(sample.speaker_count)} if results.has_speakers else {})
        | {"Minutes": f"{sum(u.seconds for u in sample.utterances) / 60:.1f}"}
        | results.describe(sample)
        for sample in samples.values()
    ]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return Table(f"Labelled clips of {results.corpus_name}", ["", *samples], rows)


def paired(results: Results) -> list[Table]:
    """A table for each reference, of the other systems' gains over it."""
    return [
        Table(
            f"Paired tests against {reference} {results.where}",
            ["System", results.metric.gain, "p"],
            [[name, *cells] for name, cells in paired_cells(differences).items()],
        )
        for reference, differences in results.differences.items()
    ]


def results_tsv(findings: Findings) -> str:
    results = findings.results
    rows = [
        _row(results, system, split) | (_final(findings, system) if split == results.split else {})
        for system in results.outcome.systems
        for split in results.scored[system.name]
    ]
    header = list(dict.fromkeys(column for row in rows for column in row))
    return tsv([header, *([row.get(column, "") for column in header] for row in rows)])


def _row(results: Results, system: System, split: str) -> dict[str, object]:
    scored, metric = results.scored[system.name][split], results.metric
    figures = results.figures(scored)
    row: dict[str, object] = {"system": system.name, "split": split, "n": len(scored.sample)}
    row |= {name: figure.cells[0] for name, figure in figures.items()}
    for name in results.with_intervals:
        row |= _cells(name, figures[name])
    crossfit = results.crossfit.get(system.name) if split == "dev" else None
    return row | {
        "speakers": scored.sample.speaker_count if results.has_speakers else "",
        "tuned_on_split": int(system.tuned_on_dev and split == "dev"),
        "rank": results.ranks[system.name],
        "published": system.published.get(split, "") if results.is_challenge else "",
        "synthetic": int(results.outcome.corpus.synthetic),
        f"crossfit_{metric.name.lower()}": "" if crossfit is None else metric.scale.cell(crossfit),
        "pooled_test": int(results.outcome.pooled_test),
        "speaker_norm": int(results.outcome.speaker_norm),
    }


def _final(findings: Findings, system: System) -> dict[str, object]:
    """The columns that only the report's own split fills."""
    results, row = findings.results, dict[str, object]()
    metric = results.metric.name.lower()
    if results.by_speaker:
        row |= _cells(f"speaker_{metric}", results.by_speaker[system.name].score)
    if gain := findings.shortcuts.gains.get(system.name):
        row |= _cells("shortcut_gain", gain) | {"shortcut_p": f"{gain.p:.3g}"}
    if findings.declined:
        row["declined"] = Estimate(findings.declined.share).cells[0]
        row |= _cells(f"decided_{metric}", findings.declined.decided)
    return row


def _cells(name: str, figure: Estimate) -> dict[str, object]:
    return dict(zip(with_ends(name), figure.cells, strict=True))
