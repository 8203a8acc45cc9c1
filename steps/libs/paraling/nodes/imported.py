"""Features that another program made. A system built on them cannot start from audio."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from paraling.arrays import Array, State
from paraling.errors import UserError
from paraling.io import ark, files
from paraling.nodes.base import Form, Node


class Imported(Node):
    """A node that looks clips up instead of listening to them."""

    step = "extract_features"
    takes: ClassVar[tuple[Form, ...]] = ()

    @abstractmethod
    def read(self, names: Mapping[str, str]) -> Iterator[tuple[str, Array]]:
        """Ids and values for the clips it has, given the corpus's own name for each id."""

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterable[Array]:
        raise UserError("features that another program made cannot be computed from audio")

    def shaping(self) -> dict[str, Any]:
        return {}


class KaldiTable(Imported):
    """An scp file keyed by the utterance ids of the data directories."""

    scp: Path = Field(description="The scp file, relative to the current directory")

    def outside(self) -> str:
        entries = ark.read_scp(self.scp)
        arks = {path: files.file_digest(path) for path in {path for path, _ in entries.values()}}
        return files.digest({key: [arks[path], offset] for key, (path, offset) in entries.items()})

    def read(self, names: Mapping[str, str]) -> Iterator[tuple[str, Array]]:
        for key, place in ark.read_scp(self.scp).items():
            if key in names:
                yield key, ark.read(*place)
