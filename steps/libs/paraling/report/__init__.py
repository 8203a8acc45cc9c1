"""Stage 8: figures of merit, intervals, tables and pages."""

FILES = (
    *("results.tsv", "shortcuts.tsv", "detection.tsv", "groups.tsv", "measures.tsv"),
    *("RESULTS.md", "details.md", "results.tex", "report.html", "errors.html", "figures.pdf"),
    *("decisions.json", "*/test/predictions.*", "*/test/clips.tsv", "*/test/speakers.tsv"),
)
"""Glob patterns of all that ``publish.publish`` may write."""
