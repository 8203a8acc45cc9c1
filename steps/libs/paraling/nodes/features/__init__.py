"""Kinds that compute frames or a vector from a clip, and learn nothing."""
