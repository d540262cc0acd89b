"""How often `run`'s interval covers the final model's true error, and how biased its score is.

python -m benchmarks.coverage [--replicates N] [--only TEXT]
"""
