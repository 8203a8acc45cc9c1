import logging
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora."""
    if not os.environ.get("PARALING_CORPORA"):
        pytest.skip("PARALING_CORPORA does not name the real corpora")
    return Path(os.environ["PARALING_CORPORA"]).resolve()


@pytest.fixture(scope="session")
def kaldi():
    """The folder of Kaldi's programs."""
    if not os.environ.get("PARALING_KALDI"):
        pytest.skip("PARALING_KALDI does not name the folder of Kaldi's programs")
    return Path(os.environ["PARALING_KALDI"]).resolve()


@pytest.fixture(autouse=True)
def _unset_log_levels():
    """A program's main, run in this process, quietens the features for every later test."""
    yield
    for package in "nodes", "dsp":
        logging.getLogger(f"paraling.{package}").setLevel(logging.NOTSET)
