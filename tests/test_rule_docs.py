"""Every rule's docstring is complete, and its examples do what it says."""

import re
import shlex
from pathlib import Path

import pytest

from loo_advisor.advice.registry import all_rules

ROOT = Path(__file__).parents[1]


def example(rule, heading):
    match = re.search(rf"## {heading}\n.*?```(\w+)\n(.*?)```", rule.doc, re.DOTALL)
    assert match, f"{rule.code} has no {heading} example"
    return match.groups()


def codes_of(language, text, cli, tmp_path):
    if language == "python":
        (tmp_path / "example.py").write_text(text)
        arguments = ["check", tmp_path / "example.py"]
    else:
        arguments = shlex.split(text)[1:]
    return cli(*arguments, "--format", "json").codes


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.code)
def test_the_bad_example_is_flagged_and_the_good_one_is_not(rule, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert rule.summary.endswith(".")
    assert rule.code in codes_of(*example(rule, "Bad"), cli, tmp_path)
    assert rule.code not in codes_of(*example(rule, "Good"), cli, tmp_path)
