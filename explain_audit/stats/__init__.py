"""Inference: arrays in, numbers out. Nothing here knows of text or files."""
