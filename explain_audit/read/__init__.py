"""Files and DataFrames, of any supported format, to the one table that the audit works on."""

from explain_audit.read.table import read_table

__all__ = ["read_table"]
