import csv
import logging

import pytest

from models.training import train


@pytest.fixture(scope="session")
def pitch_model(tmp_path_factory):
    """The folder of a model that tells high voices from low ones."""
    return train(tmp_path_factory.mktemp("pitch"))


@pytest.fixture
def command(capsys, caplog):
    """Runs a program's ``main`` in this process, and gives the rows that it prints."""
    caplog.set_level(logging.INFO, "paraling.detect")

    def run(main, *words):
        main([str(word) for word in words], None)
        return list(csv.DictReader(capsys.readouterr().out.splitlines(), delimiter="\t"))

    return run
