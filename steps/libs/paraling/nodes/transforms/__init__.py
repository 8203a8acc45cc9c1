"""Kinds that turn one representation of a clip into another."""
