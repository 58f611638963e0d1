"""The likelihood of each kind of answer. The models know answers only through `Outcomes`."""

from lingual_al.cues.outcomes.base import Outcomes
from lingual_al.cues.outcomes.categories import Categories
from lingual_al.cues.outcomes.ratings import Ratings
from lingual_al.cues.outcomes.two_choices import FirstOrSecond
from lingual_al.cues.scale import Scale


def outcomes_of(scale: Scale, *, lapses: bool) -> Outcomes:
    """Only two choices have lapses."""
    if scale.is_ordered:
        return Ratings(scale)
    if scale.has_categories:
        return Categories(scale)
    return FirstOrSecond(scale, lapses=lapses)
