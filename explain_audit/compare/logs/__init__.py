"""Compares the groups of a log, which has no twins, by adjusting for what is known of each case."""
