"""What calls into scikit-learn, pandas, numpy and their kin do to the values that are followed."""
