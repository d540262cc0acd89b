"""Simulated tables for the page's tests."""

import numpy as np
import pandas as pd

HOSTILE = (
    """</svg></title><img src=x onerror="window.ran=1"><script>window.ran=1</script> '$\\frac{$ {{7*7}} 患者 مريض"""
)


def panel(groups=12, points=40):
    random = np.random.default_rng(0)
    group, day = np.divmod(random.permutation(groups * points), points)
    x = random.normal(size=len(group))
    return pd.DataFrame(
        {
            "shop": [f"S{each:02}" for each in group],
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "x": x,
            "y": 2 * x + random.normal(size=groups)[group] + random.normal(size=len(x)),
        }
    )


def visits(groups=12, each=6):
    return panel(groups, each).drop(columns="day")


def plain(rows=60):
    return visits(rows, 1).drop(columns="shop")


def hourly(rows=500):
    return plain(rows).assign(hour=pd.date_range("2020-01-01 01:00", periods=rows, freq="h"))


def classes(count=2, rows=120):
    random = np.random.default_rng(0)
    kind = random.permutation(rows) % count
    return pd.DataFrame({"x": kind + random.normal(size=rows), "y": [f"kind {each:02}" for each in kind]})


def hostile_visits():
    """With its group column and its target."""
    frame, target = visits(), "W" * 3_000
    frame["shop"] = HOSTILE + "\x07\n" + frame["shop"]
    return frame.rename(columns={"shop": HOSTILE, "y": target, "x": "<b>$x$"}), HOSTILE, target


def hostile_classes():
    frame = classes(3)
    return frame.assign(y=frame["y"] + HOSTILE + "長" * 200)
