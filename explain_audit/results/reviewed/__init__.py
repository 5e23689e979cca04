"""Ties reviews to a result: by the content of its pairs and findings, and never by position."""
