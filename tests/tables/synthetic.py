"""Random tables whose design is known. Each has the target y, and says in `attrs` what should be found."""

import numpy as np
import pandas as pd

from loo_advisor.core.options import Options
from loo_advisor.tables.profiling import build_dataset
from loo_advisor.tables.reading import table_from_frame

WORDS = [a + b for a in ("al", "be", "co", "du", "ex", "fi", "go", "hu") for b in ("ma", "ne", "pi", "ro", "su", "ty")]


def dataset_of(frame, task_hint=None, **given):
    options = Options.parse({"target": "y", **given})
    return build_dataset(table_from_frame(frame, options), options, task_hint)


def profile_of(frame, task_hint=None, **given):
    return dataset_of(frame, task_hint, **given).profile


def noise(rng, rows, columns=3):
    return pd.DataFrame({f"x{place}": rng.normal(size=rows) for place in range(columns)}).assign(
        y=rng.normal(size=rows)
    )


def known(frame, group=None, time=None):
    frame = frame.reset_index(drop=True)
    frame.attrs = {"group": group, "time": time}
    return frame


def measurement(rng, latent):
    """One column of a survey or a register, related to the others through `latent`."""
    rows = len(latent)
    signal = rng.uniform(0, 2) * latent + rng.normal(size=rows)
    unit = signal.argsort().argsort() / rows
    kinds = (
        lambda: signal.round(rng.integers(0, 3)),
        lambda: (45 + 8 * signal).round().astype(int),
        lambda: rng.poisson(np.exp(0.4 * signal + rng.uniform(-1, 3))),
        lambda: 1 + (unit * rng.choice([3, 4, 5, 7, 10])).astype(int),
        lambda: rng.integers(1, rng.choice([5, 13, 32, 100]), rows),
        lambda: (np.exp(0.4 * signal + 5).round(-1) * 100).astype(int),
        lambda: np.array(WORDS)[(np.clip(signal / 6 + 0.5, 0, 0.99) * rng.integers(2, 13)).astype(int)],
        lambda: rng.choice(WORDS[: rng.integers(2, 40)], rows),
        lambda: (signal > 0).astype(int),
        lambda: np.where(signal > 0, np.exp(0.5 * signal + 3).round(), 0),
        lambda: (1975 + 7 * signal).round().astype(int),
        lambda: np.where(rng.random(rows) < 0.5, 40, (40 + 6 * signal).round()),
    )
    return kinds[rng.integers(len(kinds))]()


def measurements(rng, latent, columns, prefix="x"):
    return pd.DataFrame({f"{prefix}{place}": measurement(rng, latent) for place in range(columns)})


def survey(rng):
    rows = int(rng.choice([15, 30, 60, 150, 500, 2000]))
    latent = rng.normal(size=rows)
    y = latent + rng.normal(size=rows)
    frame = measurements(rng, latent, rng.integers(2, 12))
    return known(frame.assign(y=(y > 0).astype(int) if rng.random() < 0.5 else y.round(rng.integers(0, 3))))


def sorted_survey(rng):
    frame = survey(rng)
    return known(frame.sort_values(list(rng.choice(frame.columns, 2, replace=False))))


def survey_with_derived_columns(rng):
    frame = survey(rng)
    age = rng.integers(18, 70, len(frame))
    school = rng.binomial(12, 0.5, len(frame)) + 6
    derived = {"a": age, "b": (age - 40) ** 2, "c": np.log(age), "d": age // 10, "e": school, "f": age - school - 6}
    return known(frame.assign(**derived))


def experiment(rng):
    """A few treatments in runs, with the same number of independent replicates in each."""
    treatments, replicates = rng.integers(2, 9), rng.integers(4, 25)
    arm = np.repeat(np.arange(treatments), replicates)
    labels = np.array(WORDS)[arm] if rng.random() < 0.7 else np.array([0, 5, 10, 20, 40, 80, 160, 320])[arm]
    return known(
        pd.DataFrame({"x0": labels, "y": (2 * rng.normal(size=treatments)[arm] + rng.normal(size=len(arm))).round(1)})
    )


def factorial(rng):
    first, second, replicates = rng.integers(2, 6), rng.integers(2, 6), rng.integers(1, 5)
    a, b, _ = np.indices((first, second, replicates)).reshape(3, -1)
    y = rng.normal(size=first)[a] + 0.5 * b + rng.normal(size=len(a))
    return known(pd.DataFrame({"x0": np.array(WORDS)[a], "x1": 10 * (b + 1), "y": y.round(1)}))


def entity_ids(rng, count):
    kinds = (
        lambda: np.arange(1, count + 1),
        lambda: np.arange(101, count + 101),
        lambda: np.sort(rng.choice(900_000, count, replace=False) + 100_000),
        lambda: np.sort(rng.choice(3 * count, count, replace=False) + 1),
        lambda: np.array([f"P{number:03}" for number in range(count)]),
    )
    return kinds[rng.integers(len(kinds))]()


def clusters(rng, sizes=None):
    """Rows within entities, which have a level of their own and perhaps some attributes."""
    count = int(rng.choice([12, 20, 40, 150]))
    sizes = rng.poisson(rng.choice([3, 8, 20]), count) + 1 if sizes is None else np.full(count, sizes)
    owner = np.repeat(np.arange(count), sizes)
    level = rng.normal(size=count)
    latent = level[owner] + 0.7 * rng.normal(size=len(owner))
    frame = measurements(rng, latent, rng.integers(1, 5))
    for place in range(rng.integers(0, 4)):
        frame[f"a{place}"] = measurement(rng, level)[owner]
    frame.insert(rng.integers(len(frame.columns) + 1), "g", entity_ids(rng, count)[owner])
    return known(frame.assign(y=latent + 0.3 * rng.normal(size=len(owner))), group="g")


def repeated_measures(rng):
    frame = clusters(rng, sizes=rng.integers(2, 9))
    frame["v"] = frame.groupby("g").cumcount() * rng.choice([1, 2, 7]) + rng.integers(2)
    frame["y"] += 0.1 * frame["v"]
    return known(frame[rng.random(len(frame)) >= rng.choice([0, 0.15])], group="g")


def times(rng, points):
    kinds = (
        lambda: 1960 + np.arange(points) % 140 if points <= 140 else 1950 + np.arange(points) / 12,
        lambda: 1980 + np.arange(points) / 4,
        lambda: pd.date_range("2015-01-01", periods=points, freq=rng.choice(["D", "B", "W", "MS", "h"])),
        lambda: pd.date_range("2015-01-01", periods=points, freq="MS").strftime("%Y%m").astype(int),
        lambda: pd.date_range("2015-01-01", periods=points).strftime("%Y%m%d").astype(int),
        lambda: pd.period_range("1990", periods=points, freq="Q").astype(str),
    )
    return np.asarray(kinds[rng.integers(len(kinds))]())


def series(rng):
    points = int(rng.choice([12, 40, 120, 400]))
    latent = rng.normal(size=points).cumsum() / np.sqrt(points) * 3
    frame = measurements(rng, latent, rng.integers(0, 5)).assign(w=times(rng, points), y=latent)
    return known(frame[rng.random(points) >= rng.choice([0, 0.1])], time="w")


def panel(rng):
    points = int(rng.choice([4, 8, 25]))
    frame = clusters(rng, sizes=points)
    frame["w"] = times(rng, points)[frame.groupby("g").cumcount()]
    frame = frame[rng.random(len(frame)) >= rng.choice([0, 0.1])]
    return known(frame.sort_values("w", kind="stable") if rng.random() < 0.3 else frame, group="g", time="w")


def shuffled(frame, rng):
    return known(frame.iloc[rng.permutation(len(frame))], **frame.attrs)
