"""Kaldi-style recipes that tell how a recording sounds."""
