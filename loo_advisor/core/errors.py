"""The one exception type that callers need to catch."""

from collections.abc import Iterable


class AdvisorError(ValueError):
    """The job could not be done. The message names the cause and, where there is one, the way out."""


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """A sentence to append to an error about an unknown name; empty when nothing is close."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in known}
    close = get_close_matches(given.casefold(), spellings, n=1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


class FindingsError(AdvisorError):
    """Raised by `Report.raise_for_findings`."""
