"""Audit whether a model explains the same decision differently depending on who the person is."""

from explain_audit.errors import AuditWarning, InputError
from explain_audit.version import __version__

__all__ = ["AuditWarning", "InputError", "__version__"]
