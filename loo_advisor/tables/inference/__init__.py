"""Finds the structure that nobody declared: entities, calendars, duplicates and order."""
