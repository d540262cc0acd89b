"""New places: the rows near a tested row are kept from training too."""

from typing import Any

from loo_advisor.concepts.axes.base import Neighbourhood
from loo_advisor.core.design import Design
from loo_advisor.core.profile import Profile


class Area(Neighbourhood):
    name = "space"
    rule = "LOO108"
    score_field = "new_areas"

    def harm(self, data: Profile | None) -> str:
        return "a tested row's neighbours stay in training"

    def setting(self, data: Profile | None) -> str:
        return "in a new area"

    def leaking_row(self, design: Design) -> str:
        return "lies close to a tested row"

    def heading(self, data: Profile | None) -> str:
        return "new area"

    def use(self, data: Profile | None) -> str:
        return "in new areas"

    def options(self, design: Design) -> dict[str, Any]:
        if not (space := design.data and design.data.space):
            return {}
        has_comma = any("," in name for name in space.columns)
        return {"coordinates": list(space.columns) if has_comma else ",".join(space.columns)}

    def lacking(self, data: Profile) -> str | None:
        return None if data.space else "positions, and none were found. Give --coordinates X,Y"

    def as_question(self, data: Profile) -> Profile | None:
        return data if data.space and (data.space.dependent or data.space.origin == "declared") else None


AREA = Area()
