"""Saved maps: the file, and what reads it."""
