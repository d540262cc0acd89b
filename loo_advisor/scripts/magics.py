"""IPython's additions to Python and the statements of Python 2, rewritten so that line numbers hold."""

import re
from textwrap import dedent

_RUNS_PYTHON = "time|timeit|capture|prun|memit"
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.(?= )|In \[\d+\]:| +\.\.\.:) ?", re.MULTILINE)
_TIMED = re.compile(
    rf"(?P<target>\w[\w., ]*=\s*)?(?:%(?:{_RUNS_PYTHON})|timeit(?= \w)|time(?= \w))"
    r"(?: +-(?:[nrpslTD] ?[\w.]+|[-\w]+))* +(?=\S)"
)
_ESCAPE = re.compile(
    r"""(?: (?P<target>[\w(\[](?:[\w.,\ ()\[\]]|"[\w\ ]*"|'[\w\ ]*')*=\s*)? (?: %{1,2}[A-Za-z] | !(?!=) )
          | [?/,;] | [\w.*\[\]"']+\?\??[\ \t]*$
          | (?:pip3?|conda|cd|ls|cat|cp|mv|rm|mkdir|matplotlib|load_ext|run)[\ \t]+[-\w./~"']
        ) (?:.*\\\n)*.*""",
    re.VERBOSE | re.MULTILINE,
)
_INDENT = re.compile(r"[ \t]*")
_TOKEN = re.compile(
    r'''"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\'|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\#[^\n]*|\\\n|[][(){}\n]''',
    re.DOTALL,
)
_PRINT = re.compile(r"((?:(?:if|elif|else|for|while)\b[^\n]*?:\s*)?print)\b(?![ \t]*[=.])[ \t]*(?:>>)?(.*)", re.DOTALL)
_EXCEPT = re.compile(r"^(except\b[^:]*),\s*(\w+\s*:)")


def as_python(text: str) -> str:
    """The Python 3 that this text means. A cell in another language, such as `%%bash`, means none."""
    text = dedent(_PROMPT.sub("", text).expandtabs())
    for line in text.split("\n"):
        if (magic := _CELL_MAGIC.match(line)) and not re.fullmatch(_RUNS_PYTHON, magic[1]):
            return ""
        if not magic and line.strip() and not line.startswith("#"):
            break
    pieces, position = [], 0
    first_indent = None
    while position < len(text):
        indent = (_INDENT.match(text, position) or [""])[0]
        statement, position = _statement(text, position + len(indent))
        if first_indent is None and statement.strip():
            first_indent = indent  # IPython strips it from the whole cell
        pieces.append(indent.removeprefix(first_indent or "") + statement)
    return "".join(pieces)


def _statement(text: str, start: int) -> tuple[str, int]:
    """The logical line that begins here, rewritten, and where the next one begins."""
    target = ""
    if timed := _TIMED.match(text, start):
        target, start = timed["target"] or "", timed.end()
    if escape := _ESCAPE.match(text, start):
        return f"{target}{escape['target'] or ''}get_ipython()" + "\n" * (escape[0].count("\n") + 1), escape.end() + 1
    depth, code_end, end = 0, len(text), len(text)
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth <= 0 and token[0][0] in "#\n":
            code_end = min(code_end, token.start())
            if token[0] == "\n":
                end = token.end()
                break
    code = _EXCEPT.sub(r"\1 as \2", text[start:code_end])
    if printed := _PRINT.match(code):
        code = f"{printed[1]}({printed[2].rstrip(' ;')})" if _is_print_statement(printed[2]) else code
    return target + code + text[code_end:end], end


def _is_print_statement(arguments: str) -> bool:
    return bool(arguments) and not arguments.startswith("(")
