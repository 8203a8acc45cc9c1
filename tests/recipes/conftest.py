import shutil

import pytest

from recipe import ROOT, SMALL, call, rows_of, run, write_tsv


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """A small demo corpus in the ComParE layout."""
    folder = tmp_path_factory.mktemp("package") / "corpus"
    call(
        [ROOT / "local/make_demo_corpus.py", "--clips", 216, "--seconds", 0.7, "addressee", folder]
    )
    return folder


@pytest.fixture(scope="session")
def rows(package, tmp_path_factory):
    """The same corpus as rows of a label table."""
    directory = tmp_path_factory.mktemp("rows")
    run(directory, "--corpus", package, "--stop-stage", 0)
    return rows_of(directory)


@pytest.fixture(scope="session")
def reference(rows, tmp_path_factory):
    """A finished, undisturbed run of one system from a label table that lies inside its --dir."""
    directory = tmp_path_factory.mktemp("reference")
    table = write_tsv(directory / "labels.tsv", rows)
    run(directory, "--corpus", table, "--config", SMALL, "--systems", "szeged")
    return directory


@pytest.fixture
def copy(reference, tmp_path):
    """A copy of that run to change."""
    return shutil.copytree(reference, tmp_path / "copy")
