"""Draws folds, fits models and scores their held-out predictions."""
