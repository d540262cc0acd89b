"""A linter and advisor for cross-validation design."""
