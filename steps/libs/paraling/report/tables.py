"""The tables of an experiment: those that people read, and those that programs do."""

from dataclasses import astuple

from paraling.report.bootstrap import Bootstrap, Estimate
from paraling.report.markup import Table, paired_cells, percent, tsv, with_interval
from paraling.report.results import Results


def systems(results: Results, with_papers: bool) -> Table:
    """A line for each system, in the conf's order, which is the papers'."""
    paper = "Paper dev / test" + ("" if results.is_challenge else " (measured on other data)")
    rows = []
    for system in results.outcome.systems:
        scored = results.scored[system.name]
        row = {
            "System": system.name + " †" * system.tuned_on_dev,
            "Rank": str(results.ranks[system.name]),
        }
        for split in dict.fromkeys(["dev", results.split]):
            uar = scored[split].uar
            shown = with_interval(uar) if split == results.split else percent(uar.value)
            row[f"{split.title()} UAR"] = shown
            row[f"{split.title()} acc"] = percent(scored[split].hits.mean())
        if "train_heldout" in scored:
            row["Held-out train"] = percent(scored["train_heldout"].uar.value)
        if with_papers and system.published:
            figures = (system.published.get(split) for split in ("dev", "test"))
            row[paper] = " / ".join("–" if x is None else f"{x:.1f}" for x in figures)
        rows.append(row)
    header = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: key == paper)
    cells = [[row.get(key, "") for key in header] for row in rows]
    return Table(f"Systems on {results.corpus_name}", header, cells)


def shortcuts(results: Results) -> Table:
    rows = [[name, with_interval(uar)] for name, uar in results.shortcuts.items()]
    return Table(
        f"Shortcuts on {results.corpus_name}, where chance is {percent(results.chance)}",
        ["From this alone", f"{results.split.title()} UAR"],
        rows,
    )


def paired(results: Results) -> list[Table]:
    """A table for each reference, of every other system's gain over it."""
    return [
        Table(
            f"Paired tests against {reference} on {results.corpus_name}, {results.split}",
            ["System", "Gain in UAR", "p"],
            [[name, *cells] for name, cells in paired_cells(differences).items()],
        )
        for reference, differences in results.differences.items()
        if differences
    ]


def recalls(results: Results) -> Table:
    """A line for each class, and a column for each reference."""
    clips, rows = results.clips, []
    for label in clips.present:
        kept = clips.labels == label
        bootstrap = Bootstrap(clips.labels[kept], clips.speakers[kept], clips.seed)
        figures = (bootstrap.recall(results.final[name].hits[kept]) for name in results.references)
        rows.append([results.outcome.classes[label], str(kept.sum()), *map(with_interval, figures)])
    title = f"Recall by class on {results.corpus_name}, {results.split}"
    return Table(title, ["Class", "Clips", *results.references], rows)


def detection(results: Results) -> list[Table]:
    """For two classes, a table by clip and one by speaker."""
    where = f"on {results.corpus_name}, {results.split}"
    return [
        Table(
            f"Detection of '{results.positive}' by {unit} {where}",
            ["System", "Sensitivity", "Specificity", "AUC"],
            [
                [name, *map(with_interval, (d.sensitivity, d.specificity, d.auc))]
                for name, d in detections.items()
            ],
        )
        for unit, detections in results.detections.items()
    ]


def results_tsv(results: Results) -> str:
    header = (
        "system split n uar acc uar_low uar_high speakers tuned_on_split rank published synthetic"
    )
    rows = []
    for system in results.outcome.systems:
        for split, scored in results.scored[system.name].items():
            uar, low, high = _cells(scored.uar)
            known = results.outcome.corpus.speakers_known
            rows.append(
                [
                    *(system.name, split, len(scored.clips)),
                    *(uar, f"{100 * scored.hits.mean():.2f}", low, high),
                    scored.clips.speakers.max() + 1 if known else "",
                    int(system.tuned_on_dev and split == "dev"),
                    results.ranks[system.name],
                    system.published.get(split, "") if results.is_challenge else "",
                    int(results.outcome.corpus.synthetic),
                ]
            )
    return tsv([header.split(), *rows])


def detection_tsv(results: Results) -> str:
    figures = [
        f + end for f in ("sensitivity", "specificity", "auc") for end in ("", "_low", "_high")
    ]
    rows = [
        [
            *(name, results.split, unit, d.n, results.positive),
            *(*_cells(d.sensitivity), *_cells(d.specificity), *_cells(d.auc)),
            int(results.outcome.corpus.synthetic),
        ]
        for unit, detections in results.detections.items()
        for name, d in detections.items()
    ]
    return tsv([["system", "split", "unit", "n", "positive", *figures, "synthetic"], *rows])


def shortcuts_tsv(results: Results) -> str:
    synthetic = int(results.outcome.corpus.synthetic)
    rows = [
        [name, results.split, *_cells(uar), synthetic] for name, uar in results.shortcuts.items()
    ]
    return tsv([["shortcut", "split", "uar", "uar_low", "uar_high", "synthetic"], *rows])


def _cells(estimate: Estimate) -> list[str]:
    return [f"{100 * x:.2f}" for x in astuple(estimate)]
