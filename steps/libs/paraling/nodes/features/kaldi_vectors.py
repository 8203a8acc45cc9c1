"""Vectors from an ark of the user's own."""

from paraling.nodes.imported import KaldiTable


class KaldiVectors(KaldiTable):
    """Vectors from a Kaldi scp file, by utterance id."""

    yields = "vector"
