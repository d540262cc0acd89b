"""Times every command, as a whole process, beside the script that a careful user would write in its place.

    python -m benchmarks.commands

The tables hold visits of patients: an ID, 18 measurements and a target.
"""

import tempfile
from pathlib import Path

from benchmarks.processes import LOO_ADVISOR, byte_compile, fastest, measure, python

SHAPES = ((2_000, 5), (1_000_000, 3))
"""Rows and timed rounds."""
WRITE = """
import numpy as np, pandas as pd
random = np.random.default_rng(0)
patient = np.arange({rows}) // 20
frame = pd.DataFrame(random.normal(size=({rows}, 18)).round(4)).add_prefix("m")
frame["y"] = (frame.m0 + random.normal(size={rows})[patient] + random.normal(size={rows})).round(3)
frame.assign(patient=patient + 1001).to_csv({table!r}, index=False)
"""
READ = "import pandas as pd; frame = pd.read_csv({table!r})\n"
FOLDS = """
from sklearn.model_selection import GroupKFold
X, y = frame.drop(columns=["y", "patient"]), frame.y
folds = [GroupKFold(10, shuffle=True, random_state=seed) for seed in range({repeats})]
"""
SPLIT = """
import numpy as np
fold = np.empty((len(folds), len(y)), int)
for repeat, cv in enumerate(folds):
    for number, (_, test) in enumerate(cv.split(X, y, frame.patient)):
        fold[repeat, test] = number
pd.DataFrame(fold).stack().to_csv({output!r})
"""
SCORE = """
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
model = make_pipeline(StandardScaler(), Ridge())
print([((cross_val_predict(model, X, y, groups=frame.patient, cv=cv) - y) ** 2).mean() for cv in folds])
model.fit(X, y)
"""
COMPARE = """
from sklearn.linear_model import LinearRegression
model = make_pipeline(StandardScaler(), LinearRegression())
print([((cross_val_predict(model, X, y, groups=frame.patient, cv=cv) - y) ** 2).mean() for cv in folds])
"""
ERROR = "from sklearn.metrics import mean_squared_error; print(mean_squared_error(frame.y, frame.m0))"


def jobs(folder: Path, rows: int) -> dict[str, tuple[list, str, str]]:
    """For each job: our command, and the name and code of its peer."""
    table, output = str(folder / "visits.csv"), str(folder / "out.csv")
    measure(python(WRITE.format(rows=rows, table=table)))
    read = READ.format(table=table)
    folds = read + FOLDS.format(repeats=5 if rows <= 4_000 else 1)  # as many as are recommended
    reading, scoring = ("`read_csv`", read), ("scikit-learn, the same folds", folds + SCORE)

    def command(name: str, *options: object) -> list:
        return [LOO_ADVISOR, name, table, "--target", "y", *options]

    def api(call: str) -> list:
        return python(f"{read}import loo_advisor; print(loo_advisor.{call}(frame, 'y'))")

    return {
        "`check`": (command("check"), *reading),
        "`loo_advisor.check`": (api("check"), *reading),
        "`profile`": (command("profile"), *reading),
        "`check` of that profile": ([LOO_ADVISOR, "check", folder / "visits.profile.json"], *reading),
        "`split`": (command("split", "-o", output), "scikit-learn and pandas", folds + SPLIT.format(output=output)),
        "`run`": (command("run"), *scoring),
        "`loo_advisor.run`": (api("run"), *scoring),
        "`split --parts`": (command("split", "--parts", "70,15,15", "-o", output), *reading),
        "`check --test`": (command("check", "--test", table), "`read_csv`, twice", read + read),
        "`compare`": (command("compare", "--model", "ridge", "--model", "linear"), scoring[0], folds + SCORE + COMPARE),
        "`score`": (command("score", "--predicted", "m0"), "pandas and one metric", read + ERROR),
        "`run --predictions --html`": (command("run", "--predictions", output, "--html", folder / "r.html"), *scoring),
    }


def main() -> None:
    byte_compile()
    print("| job | rows | time | memory | peer | peer's time | ours / peer |\n|---|--:|--:|--:|---|--:|--:|")
    for rows, rounds in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            for name, (command, peer_name, peer_code) in jobs(Path(folder), rows).items():
                ours, peer = fastest([command, python(peer_code)], rounds, exit_codes=(0, 1))
                cells = [name, f"{rows:,}", f"{ours.seconds:.2f} s", f"{ours.megabytes:,.0f} MB", peer_name]
                print(
                    "|",
                    " | ".join([*cells, f"{peer.seconds:.2f} s", f"{ours.seconds / peer.seconds:.2f}"]),
                    "|",
                    flush=True,
                )


if __name__ == "__main__":
    main()
