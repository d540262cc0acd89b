"""The wall time and peak memory of whole processes."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
LOO_ADVISOR = Path(sys.executable).with_name("loo-advisor")
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process. On Linux it is at least what the caller itself holds."""
    stdout: str


def byte_compile() -> None:
    """As pip does on installing, and did for the peers. An editable install may otherwise compile at every start."""
    for package in ("loo_advisor", "rules"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]


def measure(command: Command, exit_codes: Collection[int] = (0,)) -> Usage:
    """Runs the command once. Any other exit code is an error, so that a crash is never timed as a fast run."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in exit_codes:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Usage(seconds, usage.ru_maxrss * _BYTES_PER_RSS_UNIT / 1e6, output.read())


def fastest(commands: Sequence[Command], rounds: int, exit_codes: Collection[int] = (0,)) -> list[Usage]:
    """Each command's fastest run. They take turns, so that a change in the machine's load falls on all alike."""
    runs = [[measure(command, exit_codes) for command in commands] for _ in range(rounds)]
    return [min(usages, key=lambda usage: usage.seconds) for usages in zip(*runs, strict=True)]
