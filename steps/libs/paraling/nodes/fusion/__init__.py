"""Kinds that combine the posteriors of other systems."""
