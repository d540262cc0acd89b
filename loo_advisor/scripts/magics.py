"""IPython's additions to Python, rewritten line for line so that line numbers hold."""

import re
from textwrap import dedent

_RUNS_PYTHON = "time|timeit|capture|prun|memit"
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_OPTIONS = r"(?:\s+-(?:[nrpsl]\ ?\w+|\w+))*"
_ESCAPE = re.compile(
    rf"""(?P<indent>\s*)(?P<target>\w[\w.,\ ]*=\s*)?
    (?: %(?:{_RUNS_PYTHON}){_OPTIONS}\s+(?P<python>\S.*)
      | %{{1,2}}[A-Za-z].* | !(?!=).* | \?.* | [\w.*]+\?\??\s*
      | (?:pip|conda|cd|ls|cat|mkdir|matplotlib|load_ext|run)\s+[-\w./~"'].*
    )""",
    re.VERBOSE,
)


def without_magics(cell: str) -> str:
    """The Python that a cell runs. A cell in another language, such as `%%bash`, runs none."""
    lines = dedent(cell).split("\n")
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    if (magic := _CELL_MAGIC.match(first)) and not re.fullmatch(_RUNS_PYTHON, magic[1]):
        return ""
    rewritten = []
    continued = False
    for line in lines:
        escape = _ESCAPE.fullmatch(line)
        if continued:
            rewritten.append("")
            continued = line.endswith("\\")
        elif escape and line.count(")") <= line.count("("):  # not the `%values)` that ends a formatted string
            rewritten.append(f"{escape['indent']}{escape['target'] or ''}{escape['python'] or 'get_ipython()'}")
            continued = line.endswith("\\") and not escape["python"]
        else:
            rewritten.append(line)
    return "\n".join(rewritten)
