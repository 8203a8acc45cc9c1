import re
import shutil
import subprocess
from dataclasses import replace

import arff
import numpy as np
import pytest
from markdown_it import MarkdownIt
from sklearn.metrics import balanced_accuracy_score

from paraling.io.files import write_text
from paraling.report import analysis, markup, methods, predictions, tables
from paraling.report.findings import Findings, score
from paraling.report.publish import publish
from paraling.targets import Classes
from report.outcomes import (
    changed,
    make_numbers,
    make_outcome,
    read_tsv,
    rows_of,
    said,
    without_test_labels,
)

AWKWARD = (
    "<script>document.title='run'</script>",
    r"_50% & $\frac{a}$ #1 ~x^2",
    'a|b *c* `d` [e](f) "g", h',
    "?",
    "咳 é\ttab",
)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    exp = tmp_path_factory.mktemp("exp")
    outcome = make_outcome(synthetic=True)
    return outcome, exp, publish(outcome, exp)


def test_results_follow_from_the_predictions(published):
    outcome, exp, text = published
    labels = {u.name: u.label for u in outcome.corpus.utterances}
    rows = read_tsv(exp / "results.tsv")
    assert " ".join(rows[0]).startswith("system split n uar acc uar_low uar_high")
    assert [(r["system"], r["split"]) for r in rows] == [
        (system.name, split) for system in outcome.systems for split in ("dev", "test")
    ]
    assert [r["tuned_on_split"] for r in rows] == list("100000")
    for row in rows[1::2]:
        decided = read_tsv(exp / row["system"] / "test" / "predictions.tsv")
        recalls = [
            np.mean([d["label"] == name for d in decided if labels[d["file"]] == name])
            for name in outcome.target.columns
        ]
        assert int(row["n"]) == len(decided) == 96
        assert float(row["uar"]) == pytest.approx(100 * np.mean(recalls), abs=0.01)
        assert float(row["uar_low"]) < float(row["uar"]) < float(row["uar_high"])
        assert re.search(rf"^{row['system']} .* {100 * np.mean(recalls):.1f} \[", text, re.M)


def test_synthetic_data_is_marked_everywhere(published):
    _, exp, text = published
    assert "SYNTHETIC" in text
    for name in ("RESULTS.md", "details.md", "results.tex", "report.html", "errors.html"):
        assert "SYNTHETIC" in (exp / name).read_text()
    for name in ("results.tsv", "shortcuts.tsv", "detection.tsv"):
        assert {row["synthetic"] for row in read_tsv(exp / name)} == {"1"}
    page = (exp / "report.html").read_text()
    assert page.count("SYNTHETIC DATA") == page.count("<svg") == 7
    assert len(re.findall(rb"/Type /Page\b", (exp / "figures.pdf").read_bytes())) == 7


def test_the_report_names_no_file_or_speaker(published):
    _, exp, _ = published
    private = "patient|recording_|secret|<audio"
    assert len(set(re.findall(private, (exp / "errors.html").read_text()))) == 4
    for name in ("report.html", "RESULTS.md", "details.md", "results.tex"):
        assert not re.search(private, (exp / name).read_text())


def test_publishing_again_gives_the_same_bytes(published, tmp_path):
    outcome, exp, _ = published
    publish(outcome, tmp_path)
    for path in exp.rglob("*.*"):
        assert path.read_bytes() == (tmp_path / path.relative_to(exp)).read_bytes(), path.name


def test_renaming_classes_and_speakers_changes_nothing():
    outcome = make_outcome(("a", "b", "c"), folds=True)
    names = {"a": "z", "b": "y", "c": "x"}
    renamed = changed(outcome, lambda u: {"label": names[u.label], "speaker": u.speaker[::-1]})
    by_speaker = tuple(sorted(renamed.corpus.utterances, key=lambda u: u.speaker))

    def flipped(scores):
        return {id: row[::-1] for id, row in scores.items()}

    renamed = replace(
        renamed,
        corpus=replace(renamed.corpus, utterances=by_speaker),
        target=Classes(("x", "y", "z")),
        systems=tuple(
            replace(
                s, scores={k: flipped(v) for k, v in s.scores.items()}, crossfit=flipped(s.crossfit)
            )
            for s in outcome.systems
        ),
    )
    before, after = Findings(outcome), Findings(renamed)
    assert tables.results_tsv(before) == tables.results_tsv(after)
    assert before.results.differences == after.results.differences
    assert before.shortcuts.tsv() == after.shortcuts.tsv()


def test_ranks_follow_crossfitted_scores_and_not_test():
    outcome = make_outcome()
    baseline, strong, guess = outcome.systems
    swapped = (
        baseline,
        replace(strong, crossfit=guess.crossfit),
        replace(guess, crossfit=strong.crossfit),
    )
    results = score(replace(outcome, systems=swapped))
    assert list(results.ranks) == ["guess", "baseline_svm", "strong"]
    assert list(results.differences) == ["guess", "baseline_svm"]


def test_hidden_test_labels(tmp_path):
    text = publish(without_test_labels(make_outcome(skills={"only": 1.0})), tmp_path)
    assert [row["split"] for row in read_tsv(tmp_path / "results.tsv")] == ["dev"]
    assert len(read_tsv(tmp_path / "only/test/predictions.tsv")) == 96
    assert "hidden" in text
    assert "Test UAR" not in text


def test_a_class_missing_from_test(tmp_path):
    outcome = changed(make_outcome(), lambda u: {"label": "cold"} if u.split == "test" else {})
    (tmp_path / "detection.tsv").write_text("from an earlier run")
    assert "test split has no clip of 'healthy'" in publish(outcome, tmp_path)
    tested = [row for row in read_tsv(tmp_path / "results.tsv") if row["split"] == "test"]
    assert [row["uar"] for row in tested] == [row["acc"] for row in tested]
    assert not (tmp_path / "detection.tsv").exists()


def test_weak_intervals_are_owned_up_to():
    assert not re.search("too few|too narrow", said(make_outcome()))
    assert "test split has too few speakers" in said(make_outcome(speakers=27))
    assert "too narrow" in said(make_outcome(speakers=90, clips=1, speakers_known=False))


@pytest.mark.parametrize(
    ("challenge", "folds", "same"),
    [("cold", False, True), ("cold", True, False), ("snoring", False, False), (None, False, False)],
)
def test_published_figures_belong_to_the_challenges_own_split(challenge, folds, same):
    findings = Findings(make_outcome(challenge=challenge, folds=folds))
    assert ("\t70.2\t" in tables.results_tsv(findings)) == same
    table = tables.systems(findings.results, with_papers=True)
    assert ("measured on other data" in table.header[-1]) != same
    assert table.rows[0][-1] == "– / 70.2"


def test_predictions_keep_names_and_labels_as_text(tmp_path):
    outcome = changed(
        make_outcome(AWKWARD),
        lambda u: {"name": f"{u.id} {u.label}'s {{x}}.wav", "source": replace(u.source, start=2.0)},
    )
    results = score(outcome)
    for name, text in [*predictions.tables(results), *predictions.submissions(results)]:
        write_text(tmp_path / name, text)
    scores = outcome.systems[1].scores["test"]
    clips = sorted((u for u in outcome.corpus.utterances if u.id in scores), key=lambda u: u.name)
    expected = [[u.name, AWKWARD[scores[u.id].argmax()]] for u in clips]

    rows = read_tsv(tmp_path / "strong/test/predictions.tsv")
    assert list(rows[0]) == ["file", "label", *AWKWARD, "start", "end"]
    assert [[row["file"], row["label"]] for row in rows] == expected
    assert float(rows[0]["end"]) == pytest.approx(2 + clips[0].seconds, abs=1e-3)
    submission = arff.loads((tmp_path / "strong/test/predictions.arff").read_text())
    assert submission["attributes"][:2] == [
        ("instance_name", "STRING"),
        ("prediction", list(AWKWARD)),
    ]
    assert [row[:2] for row in submission["data"]] == expected
    numbers = [row[2:] for row in submission["data"]]
    np.testing.assert_allclose(numbers, [scores[u.id] for u in clips], atol=1e-6)


def test_markdown_keeps_labels_as_text():
    labels = [*AWKWARD, "_a_ b_c __d__", "![i](j) &amp; ~~k~~ \\"]
    source = markup.Table("t", ["a", "b"], [[label, "[1, 2]"] for label in labels]).markdown()
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(source)
    cells = [[(c.type, c.content) for c in t.children] for t in tokens if t.type == "inline"]
    assert cells[3::2] == [[("text", label.replace("\t", " "))] for label in labels]


def test_latex_keeps_labels_as_text():
    assert markup.latex(AWKWARD[1]) == (
        r"\_50\% \& \$\textbackslash{}frac\{a\}\$ \#1 \textasciitilde{}x\textasciicircum{}2"
    )
    assert markup.latex("[a]\n\n*<") == r"{[}a{]}  {*}\textless{}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(
    "outcome",
    [make_outcome(AWKWARD[:3]), replace(make_outcome(), prevalence=0.05), make_numbers()],
    ids=["awkward", "detection", "numbers"],
)
def test_the_latex_compiles_and_fits_the_page(outcome, tmp_path):
    outcome = changed(outcome, lambda u: {"columns": {"site_#": f"{int(u.speaker[-1]) % 2}%"}})
    outcome = replace(
        outcome, measures={"f0_hz": {u.id: u.level for u in outcome.corpus.utterances}}
    )
    long = replace(outcome.systems[0], name="late_cos_mfcc+cqcc+rps+tonnetz+contrast_gmm_mfcc+cqcc")
    publish(replace(outcome, systems=(long, *outcome.systems[1:])), tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}"
        r"\begin{document}\input{results}\end{document}"
    )
    words = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0
    assert b"in alignment" not in done.stdout


def test_the_figure_that_ranks_is_shown(published):
    outcome, exp, text = published
    labels = {u.id: u.label for u in outcome.corpus.utterances}
    rows = read_tsv(exp / "results.tsv")
    assert {row["crossfit_uar"] for row in rows[1::2]} == {""}
    for row, system in zip(rows[::2], outcome.systems, strict=True):
        decided = [outcome.target.columns[scores.argmax()] for scores in system.crossfit.values()]
        uar = 100 * balanced_accuracy_score([labels[id] for id in system.crossfit], decided)
        assert float(row["crossfit_uar"]) == pytest.approx(uar, abs=0.01)
        assert re.search(rf"^{system.name}[ †]+{row['rank']} +{uar:.1f} ", text, re.M)


def test_the_note_on_ranks_claims_only_what_holds():
    outcome = make_outcome()
    assert "nothing was tuned on the scored speakers" in said(outcome)
    loose = (*outcome.systems[:2], replace(outcome.systems[2], exact_crossfit=False))
    text = said(replace(outcome, systems=loose))
    assert "nothing was tuned" not in text
    assert "guess, which may be flattered" in text


def test_folds_are_advised_only_where_the_recipe_made_the_test_split():
    assert "With --folds" in said(make_outcome(speakers=12))
    assert "--folds" not in said(make_outcome(speakers=12, own_test=True))


def test_a_pooled_test_split_and_speaker_norm_stand_beside_the_figures(tmp_path):
    note = "The recipe made dev."
    assert note in said(make_outcome(split_note=note))
    outcome = make_outcome(skills={"only": 1.0}, folds=True, own_test=True, split_note=note)
    text = publish(replace(outcome, pooled_test=True, speaker_norm=True), tmp_path)
    assert text.startswith("Systems on clinic (test split pooled) (normalised by speaker)")
    assert re.search(r"only has test UAR .*\n- --folds POOLED", text)
    assert note not in text
    assert "POOLED" in (tmp_path / "report.html").read_text().partition("<nav>")[0]
    row = read_tsv(tmp_path / "results.tsv")[1]
    assert row["pooled_test"] == row["speaker_norm"] == "1"


def test_clips_are_called_clips_without_speakers(tmp_path):
    outcome = make_outcome(speakers=300, clips=1, by_clip=True)
    text = publish(outcome, tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert not re.search(r"\d speakers|over speakers|by speaker|scored speakers", text + page)
    assert "bootstrap over clips" in text
    assert {row["speakers"] for row in read_tsv(tmp_path / "results.tsv")} == {""}
    assert not (tmp_path / "strong/test/speakers.tsv").exists()


def test_clips_of_one_group_are_resampled_together():
    by_speaker = make_outcome()
    by_clip = changed(make_outcome(by_clip=True), lambda u: {"speaker": u.id})
    assert score(by_clip).final["guess"].score == score(by_speaker).final["guess"].score
    assert "Clips that share a recording are resampled together" in said(by_clip)


def test_two_systems_are_compared_once():
    differences = score(make_outcome()).differences
    pairs = [frozenset([a, b]) for a, gains in differences.items() for b in gains]
    assert len(pairs) == len(set(pairs)) == 3


def test_intervals_that_say_nothing_are_left_out():
    findings = Findings(make_outcome(speakers=6, clips=40))
    table = tables.systems(findings.results, with_papers=False)
    assert "[" not in table.text() + findings.shortcuts.table().text()
    tested = rows_of(tables.results_tsv(findings))[1]
    assert float(tested["uar_high"]) - float(tested["uar_low"]) > 67


def test_the_submission_has_the_packages_order_of_classes():
    outcome = make_outcome(("E", "V", "T", "O"), class_order=("V", "O", "T", "E"))
    results = score(outcome)
    submission = arff.loads(dict(predictions.submissions(results))["strong/test/predictions.arff"])
    assert submission["attributes"][1] == ("prediction", list("VOTE"))
    assert [name for name, _ in submission["attributes"][2:]] == [f"score_{c}" for c in "VOTE"]
    table = rows_of(dict(predictions.tables(results))["strong/test/predictions.tsv"])
    expected = [[row["file"], row["label"], *(float(row[c]) for c in "VOTE")] for row in table]
    assert submission["data"] == expected


def test_speakers_are_decided_among_any_number_of_classes():
    outcome = changed(
        make_outcome(("a", "b", "c"), folds=True),
        lambda u: {"label": "abc"[int(u.speaker[-2:]) // 12], "columns": {"truth": u.speaker}},
    )
    findings = Findings(outcome)
    files = dict(analysis.tables(findings.results))
    clips, speakers = (rows_of(files[f"guess/test/{name}.tsv"]) for name in ("clips", "speakers"))
    assert " ".join(clips[0]) == "file speaker truth decision a b c fold truth_"
    assert (len(clips), len(speakers)) == (288, 36)
    for speaker in speakers:
        own = [clip for clip in clips if clip["speaker"] == speaker["speaker"]]
        means = {name: np.mean([float(clip[name]) for clip in own]) for name in "abc"}
        assert speaker["decision"] == max(means, key=means.get)
        assert float(speaker["a"]) == pytest.approx(means["a"], abs=1e-5)
        assert all(speaker[key] == own[0][key] for key in ("truth", "fold", "truth_"))
    uar = balanced_accuracy_score(*([s[key] for s in speakers] for key in ("truth", "decision")))
    found = rows_of(tables.results_tsv(findings))[-1]["speaker_uar"]
    assert float(found) == pytest.approx(100 * uar, abs=0.01)


def test_a_spreadsheet_runs_nothing_in_the_tables_for_analysis():
    outcome = changed(
        make_outcome(("+ve", "-ve")), lambda u: {"columns": {"=note": "=1+1", "db": "-3"}}
    )
    for _, text in analysis.tables(score(outcome)):
        row = rows_of(text)[0]
        assert (row["'=note"], row["db"]) == ("'=1+1", "-3")
        assert row["truth"] in row.keys() & {"'+ve", "'-ve"}


def test_plots_that_say_nothing_are_dropped():
    def plotted(**options):
        return {
            section.id for section in score(make_outcome(**options)).sections() if section.plots
        }

    assert plotted() == {"classes", "detection", "speakers", "reliability"}
    assert plotted(speakers=90, clips=1) == {"classes", "detection"}


def test_the_methods_and_the_corpus_are_described():
    findings = Findings(make_outcome(folds=True))
    text = methods.paragraph(findings)
    assert re.search(
        r"strong has these parts: compare \(the 6373 ComParE .*strong \(a linear", text
    )
    assert "altered copies of its clips: slow." in text
    assert "3-fold cross-validation over speakers, on 288 clips of 36 speakers" in text
    table = tables.corpus(score(make_outcome()))
    assert table.header[1:] == ["All", "Train", "Dev", "Test"]
    assert table.rows[1] == ["Speakers", "36", "12", "12", "12"]
    assert table.rows[3] == ["Clips of 'cold'", "144", "48", "48", "48"]
