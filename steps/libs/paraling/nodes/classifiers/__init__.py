"""Kinds that turn a representation of a clip into class posteriors."""
