"""Guesses at which column plays which part. They are shown to the user, never used unasked."""
