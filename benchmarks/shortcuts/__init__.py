"""Times `loo_advisor.cross_val_predict` beside the best alternative for each recipe."""
