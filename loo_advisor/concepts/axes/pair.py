"""Both members of a pair are new, such as a new drug on a new protein."""

from typing import Any

from loo_advisor.concepts.axes.base import Neighbourhood
from loo_advisor.core.design import Design
from loo_advisor.core.profile import Profile
from loo_advisor.core.words import short_name

FEWEST_LEVELS = 10
"""With fewer of either member, five bands would hold one each, and no interval could be given."""


def is_crossed(data: Profile) -> bool:
    """Whether keeping both groups whole joins most rows, so that only bands of each can be held out."""
    if not (data.pair and data.unit):
        return False
    return data.unit.entities == 1 or (2 * data.unit.largest > data.rows and min(data.pair.levels) >= FEWEST_LEVELS)


def _members(data: Profile | None, word: str) -> str:
    return f" {word} ".join(map(short_name, data.pair.columns)) if data and data.pair else "pair"


class Crossed(Neighbourhood):
    name = "pair"
    rule = "LOO101"

    def harm(self, data: Profile | None) -> str:
        return f"other rows of the same {_members(data, 'or')} stay in training"

    def setting(self, data: Profile | None) -> str:
        return f"on a {self.heading(data)}"

    def leaking_row(self, design: Design) -> str:
        return f"shares its {_members(design.data, 'or')} with a tested row"

    def heading(self, data: Profile | None) -> str:
        return f"new {_members(data, 'and')}"

    def use(self, data: Profile | None) -> str:
        return f"where both {_members(data, 'and')} are new"

    def options(self, design: Design) -> dict[str, Any]:
        pair = design.data and design.data.pair
        return {"group": list(pair.columns)} if pair else {}

    def lacking(self, data: Profile) -> str | None:
        return None if data.pair else "two groups of which neither is nested in the other. Give --group twice"


PAIR = Crossed()
