"""Timed events in long recordings: finding them, counting them, and writing them out."""
