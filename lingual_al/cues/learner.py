"""The learner: which trial comes next, what the answers show, and when to stop."""

import math
import secrets
from collections.abc import Sequence
from numbers import Integral

import numpy as np
from scipy.special import stdtrit

from lingual_al.cues.answers import Answers, scores
from lingual_al.cues.cohort import Cohort
from lingual_al.cues.design import Design
from lingual_al.cues.joint import fit_study
from lingual_al.cues.methods import OWN_RULE, Aim, LearnerMethod, StopReason, TargetRmse
from lingual_al.cues.priors import starting_prior
from lingual_al.cues.results import Estimate, StudyFit, Summary, WeightSummary, proportions
from lingual_al.cues.scale import TWO_CHOICES, Response, Scale
from lingual_al.cues.stored import Level, StartingPrior
from lingual_al.cues.summaries import Answered, as_reported, summarise
from lingual_al.errors import UserError

METHODS = tuple(method.value for method in LearnerMethod)

_CONDITION_STREAM, _ITEM_STREAM = 0, 1
_REFIT_AFTER_GROWTH = 1.05


class Learner:
    """Runs one listener after another through a design.

    method: "bayes" chooses the trials that show most of the listener's own weights; "balanced" has the same
        estimates, but a classical order and always `max_trials` trials; "paper" is the published method.
    scale: what a listener can answer. The default is the two choices RQ and ISQ.
    group, covariates: the first listener's, such as "L2" and {"age": 31}.
    prior: from `starting_prior`, or None to start without earlier listeners. `next_listener` replaces it by what
        this learner's own listeners have shown.
    conditions: the indices that this listener may hear, if factors vary between participants.
    participant: the row of the Latin square.
    target_rmse: by default, "bayes" stops once the listener's weights are known about as well as `max_trials`
        balanced trials would make them. With a number, it stops at that expected RMSE of the probabilities instead.
        "paper" has its 5% rule either way. None turns early stopping off.
    aim: "bayes" can choose its trials for the probabilities alone, as sessions with a plan of version 1 did.

    A trial's randomness comes from the seed, the participant and the trial's number. So to resume or replay a session,
    make a learner with the same arguments and tell it the stored answers.
    """

    def __init__(
        self,
        design: Design,
        method: str = "bayes",
        seed: int | None = None,
        *,
        scale: Scale = TWO_CHOICES,
        group: str | None = None,
        covariates: dict[str, Level] | None = None,
        prior: StartingPrior | None = None,
        conditions: Sequence[int] | None = None,
        participant: int = 0,
        target_rmse: TargetRmse = OWN_RULE,
        min_trials: int = 16,
        max_trials: int = 128,
        aim: Aim = Aim.WEIGHTS,
    ) -> None:
        if method not in METHODS:
            raise UserError(f"There is no method named {method}. Choose {', '.join(METHODS)}.")
        if method == LearnerMethod.PAPER and not scale.is_two_choice:
            raise UserError("The paper's method is for two choices only. Choose bayes or balanced.")
        if max_trials < 1 or min_trials < 0:
            raise UserError("The most trials must be 1 or more, and the fewest 0 or more.")
        if target_rmse is not None and target_rmse != OWN_RULE and not 0 <= target_rmse < 1:
            raise UserError(f"The target RMSE is a probability, such as 0.10, and cannot be {target_rmse}.")
        self.design, self.method, self.scale = design, LearnerMethod(method), scale
        self._aim = aim
        self.seed = secrets.randbits(31) if seed is None else seed
        self.target_rmse, self.min_trials, self.max_trials = target_rmse, min_trials, max_trials
        self._answers: list[tuple[str, int, Response, str | None]] = []
        self._groups: dict[str, str | None] = {}
        self._covariates: dict[str, dict[str, Level]] = {}
        self._priors: dict[str | None, tuple[int, StartingPrior | None]] = {}  # by group, with its size at the time
        self._earlier: list[np.ndarray] = []  # the paper's method keeps each listener's own probabilities
        self._seat(participant, group, covariates, prior, self._allowed(conditions))

    def _seat(
        self,
        participant: int,
        group: str | None,
        covariates: dict[str, Level] | None,
        prior: StartingPrior | None,
        conditions: np.ndarray,
    ) -> None:
        design = self.design
        self._cohort = Cohort(design, self.method, self.scale, conditions, [prior], [participant], self._aim)
        self._model = self._cohort.model
        self.participant, self.group, self.prior, self.conditions = participant, group, prior, conditions
        self.trials = 0
        self._groups[str(participant)] = group
        for name, value in (covariates or {}).items():
            self._covariates.setdefault(name, {})[str(participant)] = value
        self._offered: dict[int, str | None] = {}
        self._heard = np.zeros(len(design), dtype=int)
        self._scored = np.zeros((len(design), self.scale.size if self.scale.has_categories else 1))

    def ask(self) -> int:
        """The index of the condition to play next. It stays the same until the next `tell`."""
        return int(self._cohort.ask(lambda: self._draw(_CONDITION_STREAM))[0])

    def ask_item(self, index: int) -> str | None:
        """The item to play in that condition, or None if it has no items."""
        index = self._checked(index)
        number = self._cohort.ask_items(np.array([index]), lambda: self._draw(_ITEM_STREAM))[0]
        item = self.design.items[number] if number >= 0 else None
        self._offered[index] = item
        return item

    def tell(self, index: int, response: Response | str | None, item: str | None = None) -> None:
        """Record a trial of any condition. None is a time-out, which teaches nothing.

        The response is a label or a rating. True also stands for the first of two labels, and False for the second.
        Without `item`, it is the one that `ask_item` offered for this trial, if it was asked.
        """
        index = self._checked(index)
        given = None if response is None else self.scale.checked(response)
        item_number = self.design.item_number(self._offered.get(index) if item is None else item)
        item = self.design.items[item_number] if item_number >= 0 else None
        outcomes = None if given is None else np.array([self.scale.outcome_of(given)])
        self._cohort.tell(np.array([index]), np.array([item_number]), outcomes)
        self._offered = {}
        self.trials += 1
        if given is None:
            return
        self._answers.append((str(self.participant), index, given, item))
        self._heard[index] += 1
        self._scored[index] += scores(self.scale, np.array([given]))[0]

    @property
    def probability(self) -> np.ndarray:
        """The same as `estimate().probability`, without the work of the intervals."""
        return np.asarray(self._model.probability()[0])

    @property
    def observed(self) -> np.ndarray:
        """As `probability`, but from this listener's answers alone. NaN where there is none."""
        return as_reported(self.scale, proportions(self._scored, self._heard[:, None]))

    @property
    def expected_rmse(self) -> float:
        """How far this listener's probabilities are expected to lie from the truth. NaN for the paper's method."""
        return float(self._model.expected_rmse()[0])

    @property
    def weights_progress(self) -> float:
        """The reliability of this listener's main weights, as a share of that at which the default rule stops.

        That is 97% of what `max_trials` balanced trials would give. NaN for the paper's method.
        """
        return float(self._cohort.weights_progress(self.max_trials)[0])

    @property
    def stop_reason(self) -> StopReason | None:
        """Why the session should end now, or None while it should go on."""
        if self._heard.sum() >= self.min_trials and self._cohort.meets_rule(self.target_rmse, self.max_trials)[0]:
            if self.method == LearnerMethod.PAPER:
                return StopReason.STABLE
            return StopReason.PRECISE if self.target_rmse == OWN_RULE else StopReason.TARGET
        return StopReason.MAXIMUM if self.trials >= self.max_trials else None

    @property
    def finished(self) -> bool:
        return self.stop_reason is not None

    def estimate(self) -> Estimate:
        """This listener's probabilities."""
        return self._model.estimate()

    def summary(self) -> Summary:
        """This listener's weights and probabilities so far."""
        scale = self.scale
        weights = {label: WeightSummary(self._model.weights(scale, label), None, [], []) for label in scale.compared}
        estimate = self.estimate().mapped(lambda reported: reported.reshape(self._scored.shape))
        observed = proportions(self._scored, self._heard[:, None])
        return summarise(scale, weights, estimate, Answered(self._heard.copy(), observed, observed))

    def next_listener(
        self,
        group: str | None = None,
        *,
        conditions: Sequence[int] | None = None,
        covariates: dict[str, Level] | None = None,
    ) -> None:
        """Seat a new listener, who starts from what the earlier ones showed (except in the paper's method)."""
        allowed = self._allowed(conditions)
        if self.method == LearnerMethod.PAPER:
            self._earlier = self._own_probabilities()
            prior = None
        else:
            prior = self._prior_for(group)
        self._seat(self.participant + 1, group, covariates, prior, allowed)

    @property
    def answers(self) -> Answers:
        """Every listener's answers so far. Listeners are named by their participant numbers."""
        covariates = {name: dict(values) for name, values in self._covariates.items()}
        return Answers.of_rows(self._answers, dict(self._groups), covariates, self.scale)

    def fit(self, *, lapses: bool = True) -> StudyFit:
        """The joint fit of every listener so far, whichever method chose their trials."""
        return fit_study(self.design, self.answers, lapses=lapses)

    def population(self) -> Estimate:
        """The probabilities averaged over the population. The paper's method takes the mean of its listeners."""
        if self.method != LearnerMethod.PAPER:
            return self.fit().population.estimate
        listeners = np.array(self._own_probabilities() or [self.probability])
        mean, count = listeners.mean(axis=0), len(listeners)
        margin = 1.0
        if count > 1:
            margin = stdtrit(count - 1, 0.975) * listeners.std(axis=0, ddof=1) / math.sqrt(count)
        return Estimate(mean, np.maximum(mean - margin, 0), np.minimum(mean + margin, 1))

    def _prior_for(self, group: str | None) -> StartingPrior | None:
        """Refitted once the group has grown by 5%, so that a long simulation's time stays in step with its size."""
        size = list(self._groups.values()).count(group)
        fitted_at_size, prior = self._priors.get(group, (0, None))
        if prior is None or size > _REFIT_AFTER_GROWTH * fitted_at_size:
            prior = starting_prior(self.design, self.answers, group)
            self._priors[group] = size, prior
        return prior

    def _own_probabilities(self) -> list[np.ndarray]:
        return [*self._earlier, self.probability] if self._heard.any() else self._earlier

    def _allowed(self, conditions: Sequence[int] | None) -> np.ndarray:
        if conditions is None:
            return np.arange(len(self.design))
        if not len(conditions):
            raise UserError("This listener has no conditions to hear. Check the levels that vary between participants.")
        return np.unique([self._checked(index) for index in conditions])

    def _checked(self, index: int) -> int:
        if not isinstance(index, Integral) or not 0 <= index < len(self.design):
            raise UserError(f"There is no condition {index!r}. The design's run from 0 to {len(self.design) - 1}.")
        return int(index)

    def _draw(self, stream: int) -> float:
        return np.random.default_rng([self.seed % 2**64, self.participant % 2**64, self.trials, stream]).random()
