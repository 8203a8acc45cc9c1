"""Stage 0: from what users bring to validated Kaldi data directories."""
