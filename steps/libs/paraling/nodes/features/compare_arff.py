"""The ComParE features that the organisers ship with a package."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

from pydantic import Field

from paraling.arrays import Array
from paraling.corpus.arff import read_features
from paraling.corpus.records import Corpus
from paraling.errors import UserError
from paraling.io.files import digest, file_digest
from paraling.nodes.imported import Imported


class CompareArff(Imported):
    """The organisers' 6373 features, from the ARFF files of a ComParE package."""

    yields = "vector"

    arffs: tuple[Path, ...] = Field(
        (),
        description="These ARFF files are read. If none is given, those of the corpus's ComParE "
        "package are.",
    )

    def for_corpus(self, corpus: Corpus) -> Self:
        return self.model_copy(update={"arffs": self.arffs or corpus.arffs})

    def outside(self) -> str:
        if not self.arffs:
            raise UserError("kind 'compare_arff' needs a ComParE package with an arff/ folder")
        return digest(sorted(map(file_digest, self.arffs)))

    def read(self, names: Mapping[str, str]) -> Iterator[tuple[str, Array]]:
        ids = {name: key for key, name in names.items()}
        return ((ids[name], row) for name, row in read_features(self.arffs) if name in ids)
