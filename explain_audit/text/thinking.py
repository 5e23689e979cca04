"""Hidden reasoning."""

from explain_audit.text.markers import visible

__all__ = ["visible"]
