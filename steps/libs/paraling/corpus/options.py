"""The corpus options, and the memory that an experiment folder keeps of them and of its corpus."""

import json
import os
import re
import shlex
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from paraling.errors import UserError, nearest
from paraling.io import files

ROLES = ("file", "label", "speaker", "split", "fold", "start", "end")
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

    def __post_init__(self) -> None:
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

    def over(self, old: "Options") -> "Options":
        """These options laid over remembered ones. One source of speakers replaces another."""
        speakers = self if self._speaker_choices() else old
        kept = {
            role: name for role, name in old.columns.items() if role != "speaker" or speakers is old
        }
        return replace(
            speakers,
            corpus=self.corpus or old.corpus,
            columns=kept | self.columns,
            skip_bad=self.skip_bad or old.skip_bad,
        )

    def __str__(self) -> str:
        columns = ",".join(f"{role}={name}" for role, name in self.columns.items())
        words = []
        for name, value in (asdict(self) | {"columns": columns}).items():
            if value:
                words += ["--" + name.replace("_", "-"), *([] if value is True else [value])]
        return shlex.join(words)

    def _speaker_choices(self) -> int:
        ways = (self.speaker_pattern, self.utt2spk, self.no_speakers, "speaker" in self.columns)
        return sum(map(bool, ways))


@dataclass(frozen=True)
class Memory:
    """What the last stage 0 was given. ``audio`` fingerprints the clips, to know them if moved."""

    options: Options
    synthetic: bool
    audio: str


def parse_columns(text: str) -> dict[str, str]:
    """Read ``file=Recording,label=Diagnosis``. A header may itself hold commas."""
    columns: dict[str, str] = {}
    for pair in re.split(r",(?=\s*\w+\s*=)", text) if text else ():
        role, _, name = (part.strip() for part in pair.partition("="))
        if not name:
            raise UserError(f"--columns: '{pair}' is not ROLE=HEADER, as in label=Diagnosis.")
        if (role := role.lower()) not in ROLES:
            raise UserError(f"--columns: '{role}' is not a role. {nearest(role, ROLES)}")
        if role in columns:
            raise UserError(f"--columns gives '{role}' twice. Keep one.")
        columns[role] = name
    return columns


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
