"""Reads a table and reduces it to a profile."""
