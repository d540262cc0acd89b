"""A default `run --model forest` against the same folds in a plain script, as whole processes by the wall clock.

python -m benchmarks.cores [ROWS]

It takes about a minute, and needs an idle machine.
"""

import math
import sys
import tempfile
from pathlib import Path

import joblib
import pandas as pd
from sklearn.datasets import make_friedman1

from benchmarks.processes import LOO_ADVISOR, byte_compile, measure, python

ROWS = 10_000
PLAIN = """
import time
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X, folds = pd.read_csv({table!r}), pd.read_csv({predictions!r}).sort_values("row")["split"]
y, model = X.pop("y"), make_pipeline(StandardScaler(), RandomForestRegressor(random_state=0))
print(((cross_val_predict(model, X, y, cv=PredefinedSplit(folds)) - y) ** 2).mean() ** 0.5)
start = time.perf_counter()
model.fit(X, y).predict(X)
print(time.perf_counter() - start)
"""


def main(rows):
    byte_compile()
    with tempfile.TemporaryDirectory() as folder:
        table, predictions = (str(Path(folder, name)) for name in ("table.csv", "predictions.csv"))
        X, y = make_friedman1(rows, 10, noise=1, random_state=0)
        pd.DataFrame(X).add_prefix("x").assign(y=y).round(6).to_csv(table, index=False)
        options = ["--target", "y", "--model", "forest", "--predictions", predictions]
        ours = measure([LOO_ADVISOR, "run", table, *options])
        plain = measure(python(PLAIN.format(table=table, predictions=predictions)))
        held_out = pd.read_csv(predictions)
    rmse, final_fit = map(float, plain.stdout.split())
    if not math.isclose(((held_out.actual - held_out.predicted) ** 2).mean() ** 0.5, rmse, rel_tol=1e-3):
        sys.exit("The scores differ.")
    print(f"{rows:,} rows, {joblib.cpu_count()} cores; run, with its checks: {ours.seconds:.1f} s")
    for title, seconds in (("folds and final fit", plain.seconds), ("folds alone", plain.seconds - final_fit)):
        print(f"plain script, {title}: {seconds:.1f} s, {seconds / ours.seconds:.2f}× as long")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else ROWS)
