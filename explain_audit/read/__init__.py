"""Any input to one table of rows."""

from explain_audit.read.table import Survey, Table, read_table, survey

__all__ = ["Survey", "Table", "read_table", "survey"]
