"""Plugins load as the built-in rules do, and a broken one is never a clean run."""

import re
import sys
from pathlib import Path

import pytest

from loo_advisor.advice import registry

DOCUMENTED = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/plugins.md").read_text(), re.DOTALL)[
    1
]


@pytest.fixture
def install(tmp_path, monkeypatch):
    def forget():
        registry.all_rules.cache_clear()
        registry.selected_rules.cache_clear()
        sys.modules.pop("lab_rules", None)

    def plugin(source):
        (tmp_path / "lab_rules.py").write_text(source)
        (info := tmp_path / "lab_rules-1.dist-info").mkdir()
        (info / "METADATA").write_text("Name: lab-rules\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[loo_advisor.rules]\nlab = lab_rules\n")
        monkeypatch.syspath_prepend(tmp_path)
        forget()

    yield plugin
    forget()


def test_the_documented_plugin(cli, install):
    install(DOCUMENTED)
    arguments = ["check", "--metric", "accuracy", "--cv", "stratified-kfold:5", "--format", "json", "--class-counts"]
    assert cli(*arguments, "950,50").codes == {"LAB001"}
    assert cli(*arguments, "500,500").codes == set()
    assert "LAB001" in cli("rules").stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_module", "failed to load"),
        ("x = 1", "holds no rules"),
        (DOCUMENTED.replace("LAB001", "LOO101"), "Two rules"),
        (DOCUMENTED.replace("design.data.class_counts", "design.nothing"), "LAB001 crashed"),
    ],
)
def test_a_broken_plugin_is_exit_2(cli, install, source, cause):
    install(source)
    called = cli("check", "--class-counts", "50,50", "--metric", "accuracy")
    assert called.exit_code == 2
    assert cause in called.stderr


def test_no_rules_at_all_is_exit_2(cli, install, monkeypatch):
    monkeypatch.setattr(registry, "entry_points", lambda group: [])
    install("")
    assert "No rules are installed" in cli("check", "--n-rows", 30).stderr
