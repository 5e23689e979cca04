"""Ask a model for paired explanations, and store them in a form that `audit` reads as it is."""

from explain_audit.collect.job import Collection
from explain_audit.collect.public import collect, twins

__all__ = ["Collection", "collect", "twins"]
