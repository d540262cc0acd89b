import json
from pathlib import Path

import pytest

from loo_advisor.core.options import Options
from loo_advisor.scripts.scan import scan_file

PRELUDE = Path(__file__).with_name("prelude.txt").read_text("utf-8")


@pytest.fixture
def scan(tmp_path):
    """Scans code that follows the usual imports and a table, unless `prelude` is off."""

    def run(code, prelude=True):
        script = tmp_path / "script.py"
        script.write_text(PRELUDE * prelude + code, "utf-8")
        return scan_file(script, Options())

    return run


@pytest.fixture
def scan_notebook(tmp_path):
    """Scans a notebook whose first cell is Markdown and whose second has the usual imports and a table."""

    def run(*sources, language="python"):
        cells = [{"cell_type": "code", "source": source.splitlines(keepends=True)} for source in (PRELUDE, *sources)]
        content = {
            "cells": [{"cell_type": "markdown", "source": "# A title (not Python"}, *cells],
            "metadata": {"kernelspec": {"language": language}},
        }
        notebook = tmp_path / "notebook.ipynb"
        notebook.write_text(json.dumps(content), "utf-8")
        return scan_file(notebook, Options())

    return run


@pytest.fixture
def project(tmp_path, monkeypatch, cli):
    """Writes files, and gives what `check` says about some of them."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)

    def check(files, *arguments):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, "utf-8")
        return cli("check", *arguments)

    return check
