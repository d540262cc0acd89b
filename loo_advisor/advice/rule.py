"""What a rule is made of. Built-in rules and plugins use the same three names: `rule`, `Problem`, `NotChecked`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import cleandoc
from typing import Literal

from loo_advisor.core.design import Design
from loo_advisor.core.record import Location, Severity
from loo_advisor.core.report import Related


@dataclass(frozen=True)
class Problem:
    """A finding, before the engine adds the rule's code and, unless one is given, the design's location."""

    severity: Severity
    message: str
    fix: str
    columns: tuple[str, ...] = ()
    location: Location | None = None
    related: tuple[Related, ...] = ()


@dataclass(frozen=True)
class NotChecked:
    """The rule lacked something. A rule that yields nothing has passed."""

    reason: str


Outcomes = Iterable[Problem | NotChecked]
Needs = Literal["plan", "data", "code", "run"]


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    check: Callable[[Design], Outcomes]
    needs: Needs

    @property
    def doc(self) -> str:
        return cleandoc(self.check.__doc__ or self.name)

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]

    @property
    def markdown(self) -> str:
        """A section of the rule reference."""
        return f"## {self.code} {self.name}\n\n" + self.doc.replace("\n## ", "\n### ")


def rule(code: str, name: str, needs: Needs = "plan") -> Callable[[Callable[[Design], Outcomes]], Rule]:
    """Declare a rule. Its docstring, in Markdown, is its documentation.

    A rule that `needs` data or code is reported as not checked on a design without them; one that needs a run is
    left out until there has been one.
    """
    return lambda check: Rule(code, name, check, needs)
