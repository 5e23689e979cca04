"""The review queue as a file: its columns and keys, and the reading of a filled one."""
