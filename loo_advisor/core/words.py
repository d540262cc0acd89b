"""Numbers and names as they read in a sentence."""

import re
from collections.abc import Sequence

LONGEST_TEXT = 1_200
"""Several times any sentence of ours, so only a cell that holds a whole document is cut."""
LONGEST_NAME = 60
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 6, *, in_prose: bool = False) -> str:
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1:,} more"
    return joined(names) if in_prose else ", ".join(names)


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    if seconds >= 10:
        return f"{seconds:.0f} s"
    return f"{seconds:.1f} s" if seconds >= 0.1 else f"{max(seconds, 0.001):.1g} s"


def printable(text: str) -> str:
    """A column's name must not move the cursor, recolour the terminal or start a line of its own."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def shortened(text: str, most: int = LONGEST_TEXT) -> str:
    """Cut in the middle, since IDs and paths often differ only at the end."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"


def short_name(name: str) -> str:
    return shortened(name, LONGEST_NAME)


def joined(parts: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def quoted(names: Sequence[str]) -> str:
    return listed([f"“{short_name(name)}”" for name in names])
