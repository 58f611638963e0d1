"""Sessions that take their trials in step: one for a `Learner`, and many for the planner.

A trial is a few dozen operations on small arrays, so a hundred sessions take little longer than one. Throughout, the
first axis of an array is the session.
"""

from collections.abc import Sequence

import numpy as np

from lingual_al.cues.bayes import BayesModel
from lingual_al.cues.design import Design
from lingual_al.cues.methods import OWN_RULE, Aim, LearnerMethod, TargetRmse
from lingual_al.cues.order import Draw, Order
from lingual_al.cues.paper import PaperModel
from lingual_al.cues.refitting import RefittedModel
from lingual_al.cues.scale import Scale
from lingual_al.cues.stored import StartingPrior

RELIABLE_ENOUGH = 0.97  # of a full balanced session's reliability; the rest would take about a tenth more trials


class Cohort:
    """The sessions share their method and conditions. Each has its own prior and row of the Latin square.

    Either all of the priors are None, or none is. Items are numbers in the design's, with -1 for none.
    """

    def __init__(
        self,
        design: Design,
        method: LearnerMethod,
        scale: Scale,
        conditions: np.ndarray,
        priors: Sequence[StartingPrior | None],
        participants: Sequence[int],
        aim: Aim = Aim.WEIGHTS,
    ) -> None:
        self._method, self._size = method, len(priors)
        self._order = Order(design, conditions, np.array(participants))
        self.model: PaperModel | BayesModel | RefittedModel
        if method == LearnerMethod.PAPER:
            self.model = PaperModel(design, len(priors), conditions)
        elif scale.is_two_choice:
            self.model = BayesModel(design, priors, conditions, aim)
        else:
            self.model = RefittedModel(design, scale, priors, conditions)

    def ask(self, draw: Draw) -> np.ndarray:
        """The conditions to play next."""
        if self._method == LearnerMethod.BALANCED:
            return self._order.next_in_block(draw)
        return self._order.most_useful(self.model.usefulness(), draw, rules=self._method == LearnerMethod.BAYES)

    def ask_items(self, conditions: np.ndarray, draw: Draw) -> np.ndarray:
        if self._method == LearnerMethod.BALANCED:
            return self._order.square_item(conditions)
        return self._order.freshest_item(conditions, draw)

    def tell(self, conditions: np.ndarray, items: np.ndarray, outcomes: np.ndarray | None) -> None:
        """Record a trial of each session. Without `outcomes`, it only counts as played."""
        self._order.record(conditions, items)
        if outcomes is not None:
            self.model.update(conditions, items, outcomes)

    def weights_progress(self, max_trials: int) -> np.ndarray:
        """The reliability of the main weights, as a share of that at which the default rule stops."""
        if isinstance(self.model, PaperModel):
            return np.full(self._size, np.nan)
        return self.model.reliability_against_balanced(max_trials) / RELIABLE_ENOUGH

    def meets_rule(self, target: TargetRmse, max_trials: int) -> np.ndarray:
        """Whether each session may end early."""
        if target is None or self._method == LearnerMethod.BALANCED:
            return np.zeros(self._size, dtype=bool)
        if isinstance(self.model, PaperModel):
            return self.model.is_stable()
        if target == OWN_RULE:
            return self.weights_progress(max_trials) >= 1
        return self.model.expected_rmse() <= target
