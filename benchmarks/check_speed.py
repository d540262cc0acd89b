"""Times the whole `check` process against a process that only calls pandas.read_csv on the same file.

    python -m benchmarks.check_speed [--large]

The tables hide an entity with four rows each, in random order, which `check` must find.
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.processes import LOO_ADVISOR, byte_compile, fastest, measure, python

SHAPES = ((1_000, 20, 7), (100_000, 20, 3), (1_000_000, 20, 7), (200, 5_000, 3), (200, 50_000, 1))
"""Rows, columns and timed rounds."""
LARGE = (10_000_000, 20, 1)
ROWS_PER_ENTITY = 4


def write_table(path: str, rows: int, columns: int) -> None:
    """Mostly measurements, with counts, categories and an entity that has neither a telling name nor runs."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    random = np.random.default_rng(0)
    entity = random.permutation(rows) // ROWS_PER_ENTITY
    level = random.normal(size=entity.max() + 1)[entity]
    table = {"c0": entity + 1, "y": (level + random.normal(0, 0.5, rows)).round(3), "c2": level.round(4)}
    for place in range(len(table), columns):
        if place % 10 == 3:
            table[f"c{place}"] = pa.array(["north", "south", "east", "west"]).take(random.integers(4, size=rows))
        elif place % 5 == 4:
            table[f"c{place}"] = random.poisson(40, rows)
        else:
            table[f"c{place}"] = random.normal(size=rows).round(5)
    csv.write_csv(pa.table(table), path, csv.WriteOptions(quoting_style="none"))


def time_shape(path: Path, rows: int, columns: int, rounds: int) -> str:
    # Written by another process, because a child's peak memory starts from its parent's.
    measure(python(f"from benchmarks.check_speed import write_table; write_table({str(path)!r}, {rows}, {columns})"))
    commands = [
        python(f"import pandas; pandas.read_csv({str(path)!r})"),
        [LOO_ADVISOR, "check", path, "--target", "y", "--format", "json"],
    ]
    read, check = fastest(commands, rounds, exit_codes=(0, 1))
    groups = json.loads(check.stdout)["reports"][0]["dataset"]["groups"]
    found = [(group["column"], group["count"]) for group in groups] == [("c0", rows // ROWS_PER_ENTITY)]
    return (
        f"| {rows:,} × {columns:,} | {read.seconds:.2f} s | {check.seconds:.2f} s "
        f"| {check.seconds / read.seconds:.1f}× "
        f"| {read.megabytes:,.0f} MB | {check.megabytes:,.0f} MB | {check.megabytes / read.megabytes:.1f}× "
        f"| {'yes' if found else 'NO'} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--large", action="store_true", help="add 10,000,000 rows, which takes 6 GB of memory")
    shapes = (*SHAPES, LARGE) if parser.parse_args().large else SHAPES
    byte_compile()
    print("| table | read_csv | check | ratio | read_csv memory | check memory | ratio | entity found |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for shape in shapes:
            print(time_shape(Path(folder) / "table.csv", *shape), flush=True)


if __name__ == "__main__":
    main()
