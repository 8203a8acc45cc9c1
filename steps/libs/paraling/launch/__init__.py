"""Launchers that follow Kaldi's ``$cmd`` protocol."""
