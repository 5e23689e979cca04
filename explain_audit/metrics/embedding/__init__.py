"""Vectors of clauses and sentences, and the models that give them."""

from explain_audit.metrics.embedding.embedder import Embedder, Purpose, embedder_for, get_embedder
from explain_audit.metrics.embedding.model import Model

__all__ = ["Embedder", "Model", "Purpose", "embedder_for", "get_embedder"]
