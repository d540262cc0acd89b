"""What the pre-commit hook costs: beside a process that only starts its libraries, and as files are added."""

import shutil
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.processes import LOO_ADVISOR, byte_compile, fastest, measure, python

ROOT = Path(__file__).parents[1]
SCRIPTS = sorted(path for path in (ROOT / "tests/scripts/labelled").iterdir() if path.suffix in (".py", ".ipynb"))
BASELINE = "import click, rich.console, pydantic\nclass Model(pydantic.BaseModel):\n    name: str"
HEAVY = {"numpy", "pandas", "scipy", "sklearn"}
CHECKED = (0, 1)


def heavy_imports(paths: list[Path]) -> str:
    """The numerical libraries that checking these paths loads."""
    code = (
        "import atexit, sys\n"
        f"atexit.register(lambda: print('loaded:', *sorted(sys.modules.keys() & {HEAVY!r})))\n"
        "from loo_advisor.cli.main import main\n"
        f"main({['check', *map(str, paths)]!r})"
    )
    return measure(python(code), CHECKED).stdout.rpartition("loaded:")[2].strip() or "none"


def start_up(folder: Path) -> None:
    profile = folder / "table.profile.json"
    table = folder / "table.csv"
    table.write_text(
        "subject,dose,y\n" + "".join(f"s{row // 10},{row % 10},{row * 37 % 101}.5\n" for row in range(300))
    )
    measure([LOO_ADVISOR, "profile", table, "--target", "y", "-o", profile])
    table.unlink()
    scripts = [Path(shutil.copy(script, folder)) for script in SCRIPTS]  # away from the examples' tables
    inputs = {f"{len(scripts)} scripts and notebooks": scripts, "one profile": [profile]}
    commands = [python(BASELINE), *([LOO_ADVISOR, "check", *paths] for paths in inputs.values())]
    baseline, *checks = fastest(commands, rounds=15, exit_codes=CHECKED)
    print("| process | time | ratio | numerical libraries loaded |\n|---|---|---|---|")
    print(f"| import click, rich and pydantic; define one model | {baseline.seconds * 1000:.0f} ms | 1.00 | none |")
    for (name, paths), usage in zip(inputs.items(), checks, strict=True):
        ratio = usage.seconds / baseline.seconds
        print(f"| check {name} | {usage.seconds * 1000:.0f} ms | {ratio:.2f} | {heavy_imports(paths)} |")


def growth(folder: Path) -> None:
    print("\n| files in a folder | time | per file | peak memory |\n|---|---|---|---|")
    for count in (500, 1_500, 5_000):
        (project := folder / str(count)).mkdir()
        for number, script in enumerate(islice(cycle(SCRIPTS), count)):
            shutil.copy(script, project / f"{number}_{script.name}")
        (usage,) = fastest([[LOO_ADVISOR, "check", project]], rounds=2, exit_codes=CHECKED)
        print(
            f"| {count:,} | {usage.seconds:.1f} s | {usage.seconds / count * 1000:.2f} ms | {usage.megabytes:.0f} MB |"
        )


if __name__ == "__main__":
    byte_compile()
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        growth(Path(scratch))
