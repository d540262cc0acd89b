"""Faulty and correct idioms.

Each case is headed `=== name -> expected findings`. It follows `prelude.txt` and the lines at the top of its file.
"""

import ast
import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from loo_advisor.advice.engine import apply_rules
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.scripts.scan import scan_file

HERE = Path(__file__).parent
TOPICS = {path.stem: path.read_text("utf-8") for path in sorted(HERE.glob("idioms/*.txt"))}
CASES = {
    f"{topic}: {name}": (text.partition("===")[0] + code, expected)
    for topic, text in TOPICS.items()
    for name, expected, code in re.findall(r"^=== (.+) -> (.+)\n((?:(?!===).*\n)+)", text, re.M)
}
VERDICTS = [json.loads(line) for line in (HERE / "labelled/verdicts.jsonl").read_text("utf-8").splitlines()]


def summary(scan):
    findings = [each for design in scan.designs for each in apply_rules(design).findings]
    found = {f"note {each.code}" if each.severity == "note" else each.code for each in findings}
    return ", ".join(sorted(found)) or "none"


@pytest.mark.parametrize("name", CASES)
def test_idiom(scan, name):
    code, expected = CASES[name]
    assert summary(scan(code)) == expected


@pytest.mark.parametrize("name", [name for name, (code, _) in CASES.items() if "import *" not in code][::3])
def test_idiom_inside_a_function(scan, name):
    code, expected = CASES[name]
    module = ast.parse("def main(X, y, df, groups): pass\nmain(X, y, df, groups)")
    module.body[0].body = ast.parse(code).body
    assert summary(scan(ast.unparse(module))) == expected


@pytest.mark.parametrize("verdict", VERDICTS, ids=lambda verdict: verdict["file"])
def test_labelled_script(verdict):
    scan = scan_file(HERE / "labelled" / verdict["file"], Options())
    assert scan.designs
    assert summary(scan) == (verdict["code"] or "none"), verdict["why"]


class Scrambler(ast.NodeTransformer):
    """Swaps expressions for others, and drops arguments."""

    def __init__(self, generator, spares):
        self.generator, self.spares = generator, spares

    def visit_JoinedStr(self, node):
        return node

    visit_MatchValue = visit_JoinedStr

    def generic_visit(self, node):
        is_read = isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if is_read and self.generator.random() < 0.05:
            return self.generator.choice(self.spares)
        if isinstance(node, ast.Call) and self.generator.random() < 0.08:
            node.args = self.generator.sample(node.args, self.generator.randint(0, len(node.args)))
        return super().generic_visit(node)


def scrambled(seed, count):
    generator = random.Random(seed)
    codes = [code for code, _ in CASES.values()]
    kinds = ast.Call | ast.Name | ast.Constant | ast.List | ast.Dict | ast.Lambda | ast.Compare | ast.Subscript
    spares = [node for code in codes for node in ast.walk(ast.parse(code)) if isinstance(node, kinds)]
    spares = [node for node in spares if not isinstance(getattr(node, "value", None), str) or node.value.isidentifier()]
    for _ in range(count):
        yield ast.unparse(Scrambler(generator, spares).visit(ast.parse("".join(generator.sample(codes, 4)))))


def test_nonsense_is_scanned_without_a_crash(scan):
    summaries = []
    for code in scrambled(seed=0, count=300):
        with suppress(AdvisorError):  # such as a search that is its own scorer
            summaries.append(summary(scan(code)))
    assert len(summaries) > 295
    assert len(set(summaries)) > 10  # enough of the code survives to reach the rules


def test_the_same_script_gives_the_same_designs(scan):
    """Marks are kept in sets, whose order changes with their addresses."""
    codes = [code for code, _ in CASES.values()]
    spreads = "s = cross_val_score(SVC(), X, y, cv=loo)\na = s.std()\nb = s.std()\nprint(a, b)\n"
    generator = random.Random(0)
    for _ in range(100):
        code = "".join(generator.sample(codes, 4)) + spreads
        assert scan(code).designs == scan(code).designs, code
