import pytest

from loo_advisor.advice.engine import apply_rules
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.record import Location
from loo_advisor.scripts.scan import scan_file
from loo_advisor.scripts.source import MOST_BROKEN, MOST_CODE

EVALUATE = "print(cross_val_score(Ridge(), X, y, cv=loo))"


def test_a_design_holds_the_plan_and_the_options(tmp_path):
    script = tmp_path / "train.py"
    script.write_text(
        "from sklearn import linear_model, model_selection as ms\n"
        "for model in (linear_model.Ridge(), linear_model.Lasso()):\n"
        "    ms.cross_val_score(model, X, y, cv=ms.RepeatedKFold(n_splits=4, n_repeats=3), scoring='neg_max_error')\n"
    )
    options = Options(ignore=("LOO303",))
    (design,) = scan_file(script, options).designs
    assert design.location == Location(path=str(script), line=3)
    assert design.options == options
    assert (design.plan.scheme, design.plan.k, design.plan.repeats) == ("kfold", 4, 3)
    assert [model.recipe for model in design.plan.models] == ["ridge", "lasso"]
    assert [(use.name, use.aggregate) for use in design.plan.metrics] == [("max_error", "per-fold")]


def test_what_is_not_followed_is_not_checked(scan):
    (design,) = scan("from mine import CV\nprint(cross_val_score(Ridge(), X, y, cv=CV))").designs
    assert design.plan.scheme is None
    assert "LOO201" in {each.code for each in apply_rules(design).not_checked}
    (design,) = scan("from mine import train\nfor a, b in loo.split(X):\n    train(X, y, a, b)").designs
    assert "LOO405" in {each.code for each in apply_rules(design).not_checked}


def test_the_code_is_not_run(scan, tmp_path):
    trace = tmp_path / "trace"
    assert scan(f"Path({str(trace)!r}).touch()\n{EVALUATE}").designs
    assert not trace.exists()


@pytest.mark.parametrize(
    "cell",
    [
        f"%time {EVALUATE}",
        f"%timeit -n 3 -r1 {EVALUATE}",
        f"timing = %timeit -o {EVALUATE}",
        f"%%time\n{EVALUATE}",
        f"%%capture output\n{EVALUATE}",
        f"!pip install a \\\n  b\n{EVALUATE}",
        f"pip install scikit-learn\nRidge?\nfiles = !ls\n{EVALUATE}",
        f"for _ in X:\n    !echo $_\n{EVALUATE}",
        f"%pwd\nlabel = ('%d'\n    %count)\nsame = (1\n    != 2)\n{EVALUATE}",
        f"  {EVALUATE}",
        f"await ready()\n{EVALUATE}",
    ],
)
def test_magics_keep_the_cell_and_the_line(scan_notebook, cell):
    (design,) = scan_notebook(cell).designs
    assert (design.location.cell, design.location.line) == (3, cell.count("\n") + 1)


def test_other_languages_are_skipped(scan_notebook):
    assert not scan_notebook(f"%%writefile other.py\n{EVALUATE}", "%%bash\nif [ -f x ]; then ls; fi").designs
    assert not scan_notebook("x <- c(1) %>% f", EVALUATE, language="R").designs


def test_a_helper_is_reported_in_its_own_cell(scan_notebook):
    (design,) = scan_notebook(f"def go():\n    {EVALUATE}", "go()").designs
    assert (design.location.cell, design.location.line) == (3, 2)


@pytest.mark.parametrize(("ending", "shown"), [("", True), (";", False), ("\npass", False)])
def test_a_cell_shows_its_last_expression(scan_notebook, ending, shown):
    (design,) = scan_notebook("GridSearchCV(SVC(), {'C': [1, 2]}).fit(X, y).best_score_" + ending).designs
    assert bool(design.code.best_score_at) == shown


def test_an_ignore_covers_its_statement_and_no_other(scan, tmp_path):
    found = scan(
        "model.fit(\n"
        "    X,  # loo-advisor: ignore[LOO402, loo201] scaled by the lab\n"
        ")\n"
        "text = '# loo-advisor: ignore[LOO402]'\n"
        "for row in X:  # loo-advisor: ignore[LOO402]\n"
        "    pass\n"
        "# loo-advisor: ignore[LOO402]\n"
        "a = 1\n"
        "b = 2\n",
        prelude=False,
    )

    def lines(code):
        path = str(tmp_path / "script.py")
        return [line for line in range(1, 10) if found.is_ignored(code, Location(path=path, line=line))]

    assert (lines("LOO402"), lines("LOO201"), lines("LOO405")) == ([1, 2, 3, 5, 7, 8], [1, 2, 3], [])


def test_an_ignore_stays_in_its_cell(scan_notebook):
    found = scan_notebook(f"%time {EVALUATE}  # loo-advisor: ignore[LOO201]", EVALUATE)
    assert [found.is_ignored("LOO201", design.location) for design in found.designs] == [True, False]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.py", b"x = 1\n" + b"if x\n" * (MOST_BROKEN + 1), r"a\.py:2: does not parse"),
        ("a.py", b"x = 1\0", r"a\.py.*does not parse"),
        ("a.py", b"\n\n\nx = '\xe9'", r"a\.py: Python could not decode"),
        ("a.py", b"# coding: nonsense", r"a\.py: Python could not decode"),
        ("a.py", b"x = " + b"-" * 100_000 + b"1", r"a\.py.*does not parse"),
        ("a.py", b"\nfit" + b".a" * 200, r"a\.py:2: nested more than 120 levels"),
        ("a.py", b"#" * (MOST_CODE + 1), r"a\.py: too large"),
        ("a.ipynb", b"<<<<<<< HEAD", r"a\.ipynb: this notebook is not valid JSON"),
        ("a.ipynb", b"[" * 100_000, r"a\.ipynb: this notebook is not valid JSON"),
        ("a.ipynb", b"[]", r"a\.ipynb: not a notebook"),
        ("a.ipynb", b'{"cells": [{"cell_type": "code", "source": [1]}]}', r"a\.ipynb: not a notebook"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AdvisorError, match=message):
        scan_file(tmp_path / name, Options())


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b"# coding: latin-1\r\nname = '\xe9'\r\n"])
def test_encodings_that_python_accepts(tmp_path, start):
    (tmp_path / "a.py").write_bytes(start + b"from sklearn.model_selection import *\r\ncross_val_score(m, X, y)\r\n")
    assert scan_file(tmp_path / "a.py", Options()).designs


@pytest.mark.parametrize(
    "code",
    [
        "def f0(x): return x\n" + "".join(f"def f{n + 1}(x): return f{n}(f{n}(x))\n" for n in range(60)) + "f60(X)",
        "".join(" " * depth + f"for a{depth} in 'a', 'b', 'c':\n" for depth in range(18)) + " " * 18 + "pass",
        "a = [X]\n" + "a = [a, a]\n" * 60 + "print(a)",
        "a = [X]\n" + "a = a + a\n" * 60,
        "a = []\na.append(a)\nprint(np.array(a))",
        "s, n = 'a', 9\n" + "s, n = s + f'{s}', n * n\n" * 60,
        "m = Ridge()\n" + "m = make_pipeline(m, m)\n" * 60 + "m.fit(X, y)",
        "def f(): return g()\ndef g(): return f()\nf()",
        "if X: pass\n" + "elif y: pass\n" * 300,
        "total = X" + " + X" * 500,
    ],
    ids=[
        "calls",
        "loops",
        "nested lists",
        "joined lists",
        "cycle",
        "constants",
        "pipelines",
        "recursion",
        "elif",
        "sum",
    ],
)
def test_code_that_would_blow_up_is_still_checked(scan, code):
    (design,) = scan(f"{code}\n{EVALUATE}").designs
    assert design.plan.scheme == "loo"


def test_calls_that_multiply_inside_libraries_are_refused(scan):
    with pytest.raises(AdvisorError, match="calls multiply"):
        scan("f = print\n" + "f = partial(max, ['a', 'b', 'c'], key=partial(map, f))\n" * 14 + "f()")
