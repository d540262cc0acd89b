"""The rule engine, the recommendation and its cost."""
