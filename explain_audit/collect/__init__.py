"""Ask a model for paired explanations, and store them in a form that `audit` reads as it is."""

from explain_audit.collect.job import Collection, collect

__all__ = ["Collection", "collect"]
