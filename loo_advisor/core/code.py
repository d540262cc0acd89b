"""Facts that only source code can show."""

from loo_advisor.core.options import Options
from loo_advisor.core.record import Record


class TableUse(Record):
    """The table that a script cross-validates, where it is read from a literal path."""

    path: str
    """As written in the script."""
    options: Options
    """What the script shows of `target`, `features`, `drop`, `group`, `sep` and the like."""


class CodeFacts(Record):
    table: TableUse | None = None
