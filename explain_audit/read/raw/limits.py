"""Bounds on input, far above real use, so that a runaway file is refused instead of waited for."""

MEGABYTE = 1_000_000

#: Characters in one rationale.
TEXT_LENGTH = 1_000_000
#: Characters in one line of a JSONL or CSV file.
LINE_SIZE = 64 * MEGABYTE
#: Size of what must be parsed whole: a JSON document, or one member of an archive.
DOCUMENT_SIZE = 1_000 * MEGABYTE
#: Levels of nesting in the part of a JSON record that becomes columns.
JSON_DEPTH = 64
#: Columns of a table, nested fields included.
COLUMNS = 5_000
#: Compressed data may unpack to this many times its size, or to `UNPACKED_ANYWAY` if that is more.
UNPACK_RATIO = 500
UNPACKED_ANYWAY = 200 * MEGABYTE

#: So many records at the start of an input are looked at to tell its format.
FIRST_RECORDS = 20
