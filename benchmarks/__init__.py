"""Measurements of speed and accuracy. Each module is a script, and the tests use some."""
