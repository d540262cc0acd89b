"""Whatever is fed to a command, the answer is a result or exit 2. The `cli` fixture fails on any other exception."""

import json
import random
import re
import shutil

import pytest

TOKENS = [
    b"",
    b"-1",
    b"0",
    b"1",
    b"1e999",
    b"99999999999999999999",
    b"null",
    b'"',
    b"[]",
    b"{}",
    b"true",
    b"\xff",
    b"\0",
]
NOTEBOOK = {
    "nbformat": 4,
    "metadata": {},
    "cells": [
        {"cell_type": "code", "source": ["import pandas as pd\n", "from sklearn.model_selection import *\n"]},
        {
            "cell_type": "code",
            "source": "v = pd.read_csv('t.csv')\n%time cross_val_score(m, v[['price']], v.units, cv=5)",
        },
    ],
}


def damaged(content, seed):
    """A few words replaced, or lines lost or doubled, so that much of the damage gets past the parser."""
    chance = random.Random(seed)
    for _ in range(chance.randint(1, 3)):
        pattern = chance.choice([rb"\b\d+\b", rb"\b\d+\b", rb'"[^"\n]*"|\w+', rb".*\n"])
        if spans := [match.span() for match in re.finditer(pattern, content)]:
            start, stop = chance.choice(spans)
            content = content[:start] + chance.choice([*TOKENS, content[start:stop] * 2]) + content[stop:]
    return content


@pytest.fixture(scope="module")
def intact(tmp_path_factory, cli, examples):
    folder = tmp_path_factory.mktemp("intact")
    lines = (examples / "sales.csv").read_text().splitlines()
    (folder / "t.csv").write_text("\n".join([lines[0], *lines[1:241:6]]) + "\n")
    (folder / "t.ipynb").write_text(json.dumps(NOTEBOOK, indent=1))
    options = ["--target", "units", "--group", "store", "--time", "week", "--metric", "r2", "--horizon", "1"]
    assert cli("init", folder / "t.csv", *options, "--config", folder / "pyproject.toml").exit_code == 0
    return folder


TABLE_COMMANDS = [
    f"{name} t.csv --target units" for name in ("check", "run", "profile", "split -o f.csv", "init --name n")
]


@pytest.mark.parametrize(
    ("name", "commands", "cases"),
    [
        ("t.csv", [*TABLE_COMMANDS, "check t.ipynb"], 25),
        ("pyproject.toml", ["check", "run --design t", "profile --design t", "split --design t -o f.csv"], 40),
        ("t.profile.json", ["check t.profile.json --metric auc", "check t.profile.json --cv logo", "check"], 150),
        ("t.ipynb", ["check t.ipynb --format sarif", "check . --format github"], 60),
    ],
)
def test_damage(cli, intact, tmp_path, monkeypatch, name, commands, cases):
    monkeypatch.chdir(tmp_path)
    exit_codes = set()
    for seed in range(cases):
        shutil.copytree(intact, tmp_path, dirs_exist_ok=True)
        (tmp_path / name).write_bytes(damaged((intact / name).read_bytes(), seed))
        for command in commands:
            called = cli(*command.split())
            assert (called.exit_code == 2) == ("error: " in called.stderr.lower()), (seed, command)
            assert "crashed" not in called.stderr, (seed, command)
            exit_codes.add(called.exit_code)
    assert exit_codes > {2}
