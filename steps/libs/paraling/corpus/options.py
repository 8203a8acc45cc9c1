"""The corpus options, and the memory that an experiment folder keeps of them and of its corpus."""

import argparse
import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from paraling.errors import UserError, nearest
from paraling.io import files

ROLES = ("file", "label", "speaker", "split", "fold", "start", "end", "duration", "channel")
TARGETS = ("class", "number")
MEMORY = "corpus.json"


@dataclass(frozen=True)
class Options:
    """How to read a corpus. Paths are absolute, and what was not given is empty."""

    corpus: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    speaker_pattern: str = ""
    utt2spk: str = ""
    no_speakers: bool = False
    skip_bad: bool = False
    target: str = ""
    map: dict[str, str] = field(default_factory=dict)
    tier: str = ""

    def __post_init__(self) -> None:
        if self.target not in ("", *TARGETS):
            raise UserError(f"--target takes class or number, not '{self.target}'.")
        if self._speaker_choices() > 1:
            raise UserError(
                "--speaker-pattern, --utt2spk, --no-speakers and --columns speaker=... each say "
                "who speaks. Give only one."
            )
        try:
            groups = re.compile(self.speaker_pattern or "()").groups
        except re.error as error:
            raise UserError(f"--speaker-pattern is not a regular expression: {error}.") from None
        if not groups:
            raise UserError(
                "--speaker-pattern needs parentheses round the speaker, as in '^([^_]+)_'."
            )

    @property
    def kind(self) -> Literal["class", "number"]:
        """The kind of target, given or not."""
        return "number" if self.target == "number" else "class"

    def over(self, old: "Options") -> "Options":
        """These options laid over remembered ones. One source of speakers replaces another.

        What was said about the labels no longer holds once they come from another column or tier.
        """
        columns, tier = old.columns | self.columns, self.tier or old.tier
        if (columns.get("label"), tier) != (old.columns.get("label"), old.tier):
            old = replace(old, target="", map={})
        speakers = self if self._speaker_choices() else old
        kept = {
            role: name for role, name in old.columns.items() if role != "speaker" or speakers is old
        }
        return replace(
            speakers,
            corpus=self.corpus or old.corpus,
            columns=kept | self.columns,
            skip_bad=self.skip_bad or old.skip_bad,
            target=self.target or old.target,
            map=self.map or old.map,
            tier=tier,
        )

    def __str__(self) -> str:
        words = []
        for name, value in asdict(self).items():
            if isinstance(value, dict):
                value = ",".join(f"{left}={right}" for left, right in value.items())
            if value:
                words += ["--" + name.replace("_", "-"), *([] if value is True else [value])]
        return shlex.join(words)

    def _speaker_choices(self) -> int:
        ways = (self.speaker_pattern, self.utt2spk, self.no_speakers, self.columns.get("speaker"))
        return sum(map(bool, ways))


@dataclass(frozen=True)
class Memory:
    """What the last stage 0 was given. ``audio`` fingerprints the clips, to know them if moved."""

    options: Options
    synthetic: bool
    audio: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Give a program the corpus options. It names the corpus itself in its own way."""
    add = parser.add_argument_group("corpus options").add_argument
    add("--columns", default="", metavar="ROLE=HEADER,...", help="the table's own headers")
    add("--speaker-pattern", default="", metavar="REGEX", help="its group finds the speaker")
    add("--utt2spk", default="", metavar="FILE", help="a file and its speaker on each line")
    add("--no-speakers", action="store_true", help="each clip has its own speaker")
    add("--skip-bad", action="store_true", help="leave out unusable clips, and list them")
    add("--target", default="", metavar="class|number", help="what the labels are")
    add("--map", default="", metavar="OLD=NEW,...", help="rename labels; an empty NEW drops clips")
    add("--tier", default="", metavar="NAME", help="the tier of annotations that holds the labels")


def from_arguments(args: argparse.Namespace) -> Options:
    """The options of ``add_arguments``, with the argument ``corpus`` if the program has one."""
    return Options(
        corpus=absolute(str(getattr(args, "corpus", ""))),
        columns=parse_columns(args.columns),
        speaker_pattern=args.speaker_pattern,
        utt2spk=absolute(args.utt2spk),
        no_speakers=args.no_speakers,
        skip_bad=args.skip_bad,
        target=args.target,
        map=parse_map(args.map),
        tier=args.tier,
    )


def parse_map(text: str) -> dict[str, str]:
    """Read ``mild=ill,severe=ill,unsure=``. An old label may itself hold commas."""
    renamed: dict[str, str] = {}
    for old, new in re.findall(r"([^=]*)=([^,]*),?", text):
        if not old.strip() or old.strip() in renamed:
            raise UserError(
                f"--map gives the old label '{old.strip()}' twice or empty. Name it once."
            )
        renamed[old.strip()] = new.strip()
    if not re.fullmatch(r"([^=]*=[^,=]*(,|$))*\s*", text):
        raise UserError(f"--map: '{text}' is not OLD=NEW,..., as in mild=ill,severe=ill,unsure=.")
    return renamed


def parse_columns(text: str) -> dict[str, str]:
    """Read ``file=Recording,label=Diagnosis``. A header may hold commas, or be empty."""
    columns: dict[str, str] = {}
    for pair in re.split(r",(?=\s*\w+\s*=)", text) if text else ():
        role, equals, name = (part.strip() for part in pair.partition("="))
        if not equals or (not name and role.lower() in ("file", "label")):
            raise UserError(f"--columns: '{pair}' is not ROLE=HEADER, as in label=Diagnosis.")
        if (role := role.lower()) not in ROLES:
            raise UserError(f"--columns: '{role}' is not a role. {nearest(role, ROLES)}")
        if role in columns:
            raise UserError(f"--columns gives '{role}' twice. Keep one.")
        columns[role] = name
    return columns


def refuse_other_roles(columns: Mapping[str, str], roles: Sequence[str], form: str) -> None:
    if others := [role for role in columns if role not in roles]:
        raise UserError(f"--columns takes only {', '.join(roles)} for {form}, not '{others[0]}'.")


def refuse_tier(options: Options, corpus: Path) -> None:
    if options.tier:
        raise UserError(f"--tier needs a folder of recordings with annotation files, not {corpus}.")


def absolute(path: str) -> str:
    """A path that means the same from anywhere. A linked table stays where its link is."""
    if not path:
        return ""
    place = Path(os.path.expanduser(path))  # noqa: PTH111 - Path's raises on an unknown user
    return str(place.resolve() if place.is_dir() else place.parent.resolve() / place.name)


def remember(data: Path, memory: Memory) -> None:
    """Write the memory. Paths inside the experiment folder are kept relative, to move with it."""
    saved = asdict(memory)
    for key in ("corpus", "utt2spk"):
        if (path := Path(saved["options"][key])).is_relative_to(data.parent):
            saved["options"][key] = str(path.relative_to(data.parent))
    files.write_text(data / MEMORY, json.dumps(saved, indent=2) + "\n")


def recall(data: Path) -> Memory | None:
    if not (data / MEMORY).exists():
        return None
    try:
        saved = json.loads((data / MEMORY).read_bytes())
        options = saved.pop("options")
        for key in ("corpus", "utt2spk"):
            options[key] = options[key] and str(data.parent / options[key])
        return Memory(Options(**options), **saved)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise UserError(f"{data / MEMORY} is damaged. Use a new --dir, with --corpus.") from None
