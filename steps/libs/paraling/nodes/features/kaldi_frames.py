"""Matrices from an ark of the user's own."""

from paraling.nodes.imported import KaldiTable


class KaldiFrames(KaldiTable):
    """Matrices from a Kaldi scp file, by utterance id."""

    yields = "frames"
