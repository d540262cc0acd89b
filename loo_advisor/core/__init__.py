"""Frozen records, and what is known about each metric and scheme."""
