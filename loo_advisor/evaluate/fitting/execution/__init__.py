"""Running folds: here, in worker processes or on a Dask cluster, with progress and a record to resume from."""

from loo_advisor.evaluate.fitting.execution.runner import Execution, run_folds

__all__ = ["Execution", "run_folds"]
