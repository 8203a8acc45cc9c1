"""Kinds that turn audio into audio, before any feature sees it."""
