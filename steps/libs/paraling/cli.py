"""What every program of the project shares: its usage text, and failing without a traceback."""

import argparse
import logging
import sys
from collections.abc import Callable
from typing import NoReturn

from paraling.errors import UserError


def parser(usage: str | None) -> argparse.ArgumentParser:
    """An argument parser that shows a program's docstring, example included, as its help."""
    return argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )


def run(main: Callable[[], int | None]) -> NoReturn:
    """Exit with the status of ``main``, turning refusals and system errors into a message."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("paraling").setLevel(logging.INFO)
    try:
        sys.exit(main())
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
