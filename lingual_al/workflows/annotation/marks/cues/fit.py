"""Which cues the raters follow: the listening studies' weight model, fitted to their blind verdicts.

Raters stand for listeners, stretches for items, and measurements for numeric cues. In lme4's notation:

    nucleus ~ cues + (1 + cues || rater) + (1 | stretch)

Natural speech is no balanced design. So there are no interactions, which would rest on corners that hold no stretches,
and `choice.py` limits the cues' ranges and drops those that cannot be used.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.design import MAX_ITEMS, Design
from lingual_al.cues.joint.weights import StudyWeights
from lingual_al.cues.results import Weight
from lingual_al.cues.scale import Scale
from lingual_al.cues.terms import Regression
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import NUCLEUS
from lingual_al.workflows.annotation.marks.cues.choice import CueChoice, choose_cues
from lingual_al.workflows.annotation.marks.measurements import MeasuredStretch
from lingual_al.workflows.annotation.raters.agreement import blind_judgements

FEWEST_OF_EACH = 10  # stretches that someone marked, and stretches that someone did not
_VERDICTS = Scale.choices("nucleus", "background")

StretchVerdicts = Mapping[str, bool]  # by rater: whether they marked a nucleus


class TooFewVerdicts(UserError):
    """There is not enough to fit yet."""


@dataclass(frozen=True)
class RaterCues:
    """The fit. Each weight's term is a field of `Measurements`."""

    weights: list[Weight]  # of the average rater, or of the only one
    by_rater: dict[str, list[Weight]]
    choice: CueChoice
    judged: int  # stretches with a blind verdict
    complete: int  # of those, the ones that have every cue
    fitted: int  # fewer still, if there are more than the model takes
    verdicts: int  # on the fitted stretches
    stretch_effects: bool  # they need stretches that several raters judged


class _Fitted(NamedTuple):
    weights: list[Weight]
    by_rater: dict[str, list[Weight]]


class _MainEffects(Design):
    """A design whose regression has no interactions."""

    @cached_property
    def regression(self) -> Regression:
        positions = [self.positions(factor) for factor in self.factors]
        return Regression(self.codes, self._sizes, positions, [(number,) for number in range(len(self.factors))])


def blind_verdicts(project: Project, only: str | None = None) -> dict[str, StretchVerdicts]:
    """The verdicts that count for agreement, by the stretch's id. With `only`, they are that one rater's."""
    verdicts: dict[str, StretchVerdicts] = {}
    for judgement in blind_judgements(project, marks.read(project)):
        votes = {rater: vote.label == NUCLEUS for rater, vote in judgement.votes.items() if only in (None, rater)}
        if votes:
            verdicts[judgement.stretch.id] = votes
    return verdicts


def fit_cues(
    stretches: Sequence[MeasuredStretch], verdicts: Mapping[str, StretchVerdicts], runner: Runner
) -> RaterCues:
    """Fit the model to the stretches that have verdicts and every chosen cue. It may raise TooFewVerdicts."""
    judged = [stretch for stretch in stretches if stretch.id in verdicts]
    check_enough([verdicts[stretch.id] for stretch in judged])
    choice = choose_cues([stretch.sound for stretch in judged])
    if not choice.cues:
        raise TooFewVerdicts("No cue could be measured in enough of the judged stretches. Check their f0 and sound.")
    rows = np.flatnonzero(choice.complete)
    if len(rows) > MAX_ITEMS:
        rows = np.sort(np.random.default_rng(0).choice(rows, MAX_ITEMS, replace=False))
    votes = [verdicts[judged[row].id] for row in rows]
    check_enough(votes)
    stretch_effects = any(len(its_votes) > 1 for its_votes in votes)
    fitted = runner.call(_fit, choice.cues, choice.values[rows], votes, stretch_effects)
    return RaterCues(
        weights=fitted.weights,
        by_rater=fitted.by_rater,
        choice=choice,
        judged=len(judged),
        complete=int(choice.complete.sum()),
        fitted=len(rows),
        verdicts=sum(map(len, votes)),
        stretch_effects=stretch_effects,
    )


def check_enough(votes: Sequence[StretchVerdicts]) -> None:
    """Raise TooFewVerdicts unless both verdicts were given often enough."""
    marked = sum(any(its_votes.values()) for its_votes in votes)
    unmarked = sum(not all(its_votes.values()) for its_votes in votes)
    if min(marked, unmarked) < FEWEST_OF_EACH:
        raise TooFewVerdicts(
            f"The cue weights need blind verdicts of nucleus on {FEWEST_OF_EACH} measured stretches, and of background "
            f"on as many. So far there are {marked:,} and {unmarked:,}. Judge more on the Annotate page."
        )


def _fit(cues: Sequence[str], values: np.ndarray, votes: Sequence[StretchVerdicts], stretch_effects: bool) -> _Fitted:
    """`values` has the shape (stretches, cues). Stretches with the very same values share a condition."""
    items_at = defaultdict(list)
    for item, row in enumerate(values.tolist()):
        items_at[tuple(row)].append(item)
    conditions = [dict(zip(cues, row, strict=True)) for row in items_at]
    design = _MainEffects(conditions, [[str(item) for item in items] for items in items_at.values()])
    answers = Answers.of_rows(
        [
            (rater, condition, marked, str(item) if stretch_effects else None)
            for condition, items in enumerate(items_at.values())
            for item in items
            for rater, marked in votes[item].items()
        ],
        scale=_VERDICTS,
    )
    tally = Tally(design, answers)
    study = StudyWeights(design, answers, tally, lapses=False)
    by_rater = {rater: own.weights for rater, own in zip(tally.listeners, study.of_listeners(), strict=True)}
    if len(by_rater) == 1:  # one person tells nothing of how raters differ, so the result is about them alone
        return _Fitted(by_rater[tally.listeners[0]], by_rater)
    return _Fitted(study.of_population().weights, by_rater)
