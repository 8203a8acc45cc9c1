"""The manual's commands, run as printed in a copy of the clone."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from recipe import ROOT, call, read_tsv, results, write_tsv

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def follow(page, clone):
    """Save each block that starts with a file's name, and run the others."""
    text = (ROOT / "docs" / page).read_text()
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if named := re.match(r"# (\S+\.(?:py|yaml))\n", block):
            (clone / named[1]).write_text(block)
        elif language == "python":
            call([sys.executable, "-c", block], cwd=clone)
        else:
            call(["bash", "-e", "-c", f". ./path.sh\n{block}"], cwd=clone)


def test_the_manuals_commands_work(rows, tmp_path):
    for part in "steps", "utils", "local", "conf", "docs", "egs":
        skipped = shutil.ignore_patterns("data", "exp", "demo_corpus")
        shutil.copytree(ROOT / part, tmp_path / part, symlinks=True, ignore=skipped)
    for name in "path.sh", "cmd.sh":
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "my/audio").mkdir(parents=True)
    table = []
    for k, row in enumerate(rows[::2]):
        shutil.copy(row["file"], tmp_path / f"my/audio/ben_{k}.wav")
        table.append(
            {"file": f"audio/ben_{k}.wav", "label": row["label"], "speaker": row["speaker"]}
        )
    write_tsv(tmp_path / "my/labels.tsv", table)

    for page in "guide.md", "recipes.md", "extending.md":
        follow(page, tmp_path)
    assert len(read_tsv(tmp_path / "predictions.tsv")) == len(table)
    assert ("mine", "test") in results(tmp_path / "my/exp/mine")
    assert "### `centroid`" in (tmp_path / "docs/kinds.md").read_text()


def test_the_conf_reference_is_current():
    assert call([ROOT / "docs/make_reference.py"]).stdout == (ROOT / "docs/kinds.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
        assert Path(page.parent, target).exists(), target
