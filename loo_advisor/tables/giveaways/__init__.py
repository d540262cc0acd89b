"""Columns that make any score meaningless: the target in disguise, and codes for missing values."""
