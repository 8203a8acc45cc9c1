"""The count and time of each class in a recording: in all, hour by hour, and as a timeline."""

import math
import warnings
from collections.abc import Iterator
from pathlib import Path

from paraling.corpus.listing import printable
from paraling.detect.events import Detection, Event
from paraling.model import DECLINED, Model

HOUR = 3600
TOTAL_HEADERS = "file", "label", "events", "seconds", "events_per_hour", "seconds_per_hour"
HOURLY_HEADERS = "file", "hour", "start", "end", "label", "events", "seconds"

ByLabel = dict[str, list[Event]]


def by_label(found: Detection, model: Model) -> ByLabel:
    """The events of every class, and last the declined sounds. Numbers count as one class."""
    classes = {c: [e for e in found.events if e.answer.label == c] for c in model.classes}
    return (classes or {"sound": found.events}) | {DECLINED: found.declined}


def totals(name: str, seconds: float, events: ByLabel) -> Iterator[list[str]]:
    """A row of ``TOTAL_HEADERS`` for each label."""
    for label, own in events.items():
        time = sum(event.seconds for event in own)
        figures = time, len(own) * HOUR / seconds, time * HOUR / seconds
        yield [name, label, str(len(own)), *(f"{figure:.2f}" for figure in figures)]


def hourly(name: str, seconds: float, events: ByLabel) -> Iterator[list[str]]:
    """A row of ``HOURLY_HEADERS`` for each hour and label.

    An event counts in the hour in which it starts, and its time in the hours in which it passes.
    """
    for hour in range(math.ceil(seconds / HOUR)):
        start, end = hour * HOUR, min((hour + 1) * HOUR, seconds)
        for label, own in events.items():
            count = sum(start <= event.start < end for event in own)
            time = sum(max(min(event.end, end) - max(event.start, start), 0) for event in own)
            yield [
                name,
                str(hour + 1),
                f"{start:.2f}",
                f"{end:.2f}",
                label,
                str(count),
                f"{time:.2f}",
            ]


def draw_timeline(name: str, seconds: float, events: ByLabel, path: Path) -> None:
    """Draw a lane for each label, with its count and time, in the format of the path's suffix."""
    import matplotlib.style
    from matplotlib.figure import Figure

    unit, size = ("hours", HOUR) if seconds > 2 * HOUR else ("minutes", 60)
    unit, size = (unit, size) if seconds > 300 else ("seconds", 1)
    style = {"text.parse_math": False, "svg.fonttype": "none", "font.size": 9}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # The viewer sets an SVG's text in its own fonts, which cover more scripts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(11, 1 + 0.3 * len(events)), layout="constrained")
        axes = figure.subplots()
        for lane, (label, own) in enumerate(events.items()):
            spans = [(event.start / size, event.seconds / size) for event in own]
            colour = "#8b95a3" if label == DECLINED else "#1f63b0"
            # The outline keeps an event of a second visible in a whole night.
            axes.broken_barh(spans, (lane - 0.35, 0.7), color=colour, linewidth=0.6, snap=False)
        lanes = range(len(events))
        axes.set(xlim=(0, seconds / size), ylim=(len(events) - 0.5, -0.5), xlabel=f"Time in {unit}")
        axes.set_yticks(lanes, ["(declined)" if label == DECLINED else label for label in events])
        axes.secondary_yaxis("right").set_yticks(lanes, [describe(own) for own in events.values()])
        axes.set_title(printable(name), loc="left")
        figure.savefig(path)


def describe(events: list[Event]) -> str:
    """Their count and total time, as in '12 in 0:03:20'."""
    minutes, seconds = divmod(round(sum(event.seconds for event in events)), 60)
    return f"{len(events)} in {minutes // 60}:{minutes % 60:02}:{seconds:02}"
