"""A count of clips done, shown only for work that takes a while."""

import sys
from typing import Any


def bar(title: str, total: int) -> Any:
    """A tqdm bar on standard error, which updates seldom where that is a log."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(desc=title, total=total, unit="clip", delay=3, mininterval=interval)
