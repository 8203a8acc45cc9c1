"""What every program of the project shares: its usage text, and failing without a traceback."""

import argparse
import logging
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from paraling.errors import UserError


def parser(usage: str | None) -> argparse.ArgumentParser:
    """An argument parser that shows a program's docstring, example included, as its help."""
    return argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )


def at_least(least: int) -> Callable[[str], int]:
    """The type of an option that is a whole number with a lower bound."""

    def number(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of {least} or more")
        return int(text)

    return number


def use_one_thread() -> None:
    """Limit libraries not yet imported, here and in child processes, to one thread.

    The number of threads changes how sums round, so this makes scores the same wherever they come
    from: any launcher, any number of jobs, or ``predict``.
    """
    for library in "OMP", "MKL", "OPENBLAS":
        os.environ[f"{library}_NUM_THREADS"] = "1"


def run(main: Callable[[], int | None]) -> NoReturn:
    """Exit with the status of ``main``, turning refusals and system errors into a message."""
    # File names that are not UTF-8 go out as the bytes that they came in as.
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    logging.basicConfig(format="%(message)s")
    logging.getLogger("paraling").setLevel(logging.INFO)
    try:
        sys.exit(main())
    except (UserError, OSError) as error:
        sys.exit("\n".join([f"error: {error}", *getattr(error, "__notes__", [])]))
    except MemoryError as error:
        sys.exit(
            f"error: there is too little memory. {error}\nRun fewer jobs with --nj, "
            "or give them more with --mem in cmd.sh."
        )
    except KeyboardInterrupt:
        sys.exit(130)
