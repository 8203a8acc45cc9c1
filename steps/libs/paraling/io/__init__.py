"""Audio, Kaldi tables and atomic files."""
