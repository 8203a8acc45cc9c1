"""Stage 8: figures of merit, intervals, tables and pages."""
