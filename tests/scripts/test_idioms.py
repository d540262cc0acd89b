"""Faulty and correct idioms. Each case follows `prelude.txt` and is headed `=== name -> expected findings`."""

import re
from pathlib import Path

import pytest

from loo_advisor.advice.engine import apply_rules
from loo_advisor.core.options import Options
from loo_advisor.scripts.scan import scan_file

HERE = Path(__file__).parent
PRELUDE = (HERE / "prelude.txt").read_text("utf-8")
CASES = [
    pytest.param(code, expected, id=f"{path.stem}: {name}")
    for path in sorted(HERE.glob("idioms/*.txt"))
    for name, expected, code in re.findall(r"^=== (.+) -> (.+)\n((?:(?!===).*\n)+)", path.read_text("utf-8"), re.M)
]


@pytest.mark.parametrize(("code", "expected"), CASES)
def test_idiom(tmp_path, code, expected):
    script = tmp_path / "script.py"
    script.write_text(PRELUDE + code, "utf-8")
    findings = [each for design in scan_file(script, Options()).designs for each in apply_rules(design).findings]
    found = {f"note {each.code}" if each.severity == "note" else each.code for each in findings}
    assert (", ".join(sorted(found)) or "none") == expected
