"""What is believed of a listener before their first answer: a mixture of normal hypotheses about their coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from lingual_al.cues.answers import NO_GROUP, Answers, Tally
from lingual_al.cues.basis import EffectKind
from lingual_al.cues.curve_model import FOR_PREDICTING, ITEM_SD, CurveModel
from lingual_al.cues.design import Design
from lingual_al.cues.stored import StartingPrior
from lingual_al.errors import UserError

_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61)
_STRANGER_SD = np.array([1.0, 0.7, 0.3, 0.3, 0.15])  # by `EffectKind`
_DECIMALS = 5  # of a stored prior


@dataclass
class Hypotheses:
    """Each array's first axis is the hypothesis. Those of `for_sessions` have the session before that."""

    share: np.ndarray  # the trust in it; these sum to 1
    mean: np.ndarray  # of the basis's coefficients
    covariance: np.ndarray
    lapse: np.ndarray
    item_mean: np.ndarray  # of each item's bias
    item_variance: np.ndarray
    between_items: np.ndarray  # the variance of items' biases


class _ListenerType(NamedTuple):
    share: float
    mean: np.ndarray
    covariance: np.ndarray
    lapse: float


def starting_prior(design: Design, answers: Answers, group: str | None = None) -> StartingPrior | None:
    """What these answers say of a new listener in `group`, as plain data for JSON. None if there are no answers."""
    if not len(answers.listener):
        return None
    if not answers.scale.is_two_choice:  # the session's own model does not tell items apart
        answers = replace(answers, item=None)
    tally = Tally(design, answers)
    model = CurveModel(design, tally, FOR_PREDICTING, lapses=True)
    if (group or NO_GROUP) in tally.groups:
        own_group = np.eye(len(tally.groups))[tally.groups.index(group or NO_GROUP)]
        mean, covariance = model.posterior.combined(model.features_of(own_group))
    else:  # a new group differs from the mean of the others as they differ from each other
        mean, covariance = model.posterior.combined(model.features_of(tally.membership.mean(axis=0)))
        covariance += np.diag(model.between_groups * (1 + 1 / len(tally.groups)))

    item_biases = np.column_stack([model.posterior.item_mean, np.sqrt(model.posterior.item_variance)])
    # A triangular factor takes half the room, and rounding it cannot give a negative variance.
    root = np.linalg.cholesky(covariance)[np.tril_indices(len(mean))]
    return {
        "listeners": len(tally.listeners),
        "mean": mean.round(_DECIMALS).tolist(),
        "root": root.round(_DECIMALS).tolist(),
        "listener_sd": np.sqrt(model.between_listeners).round(_DECIMALS).tolist(),
        "item_sd": round(float(model.between_items.sum()) ** 0.5, _DECIMALS),
        "items": dict(zip(design.items, item_biases.round(_DECIMALS).tolist(), strict=False)),
        "lapse_rate": round(model.outcomes.lapse_rate, _DECIMALS),
    }


def for_sessions(design: Design, priors: Sequence[StartingPrior | None]) -> Hypotheses:
    """The hypotheses of several listeners, of whom either all or none are the first."""
    distinct = {id(prior): prior for prior in priors}
    made = {key: later_listener(design, prior) if prior else first_listener(design) for key, prior in distinct.items()}
    by_session = [made[id(prior)] for prior in priors]
    return Hypotheses(*(np.array([getattr(each, part.name) for each in by_session]) for part in fields(Hypotheses)))


def first_listener(design: Design) -> Hypotheses:
    """Hypotheses with mean 0, which differ in how strong each cue is, how much cues interact, and how continua curve.

    A coefficient's SD is  strength · its cues' relevance · its size · interplay^(order − 1) · curvature^bends.
    Each factor of that is log-normal over the hypotheses. Their medians and spreads were chosen by simulation.
    """
    basis = design.basis
    columns, factors = basis.involves.shape
    count = int(np.clip(300_000 // columns**2, 32, 128))  # fewer in large designs, to keep trials quick
    draws = _spread_evenly(6 + factors, count)
    strength_draw, interplay_draw, curvature_draw, bias_draw, lapse_draw, item_draw = draws[:6]
    relevance_draws = draws[6:]

    strength = 0.4 * np.exp(strength_draw) * min(1, 4 / factors) ** 0.5
    relevance = np.exp(0.45 * relevance_draws.T @ basis.involves.T * np.where(basis.order > 1, 0.6, 1))
    # Mostly either no interactions or full-sized ones, and smaller in proportion where the cues are strong.
    interplay = np.minimum(0.2 * np.exp(2.3 * interplay_draw - strength_draw), 1)
    curvature = 0.17 * np.exp(0.9 * curvature_draw)
    sd = strength[:, None] * relevance * basis.size
    sd *= interplay[:, None] ** np.maximum(basis.order - 1, 0) * curvature[:, None] ** basis.bends

    # A boundary that lies off centre takes a larger bias the steeper the cues are.
    steepness = np.linalg.norm(sd[:, basis.kind == EffectKind.MAIN], axis=1) if columns > 1 else 4
    sd[:, 0] = 0.35 * np.exp(0.4 * bias_draw) * steepness

    between_items = (_usual_item_sd(design) * np.exp(0.6 * item_draw)) ** 2
    return Hypotheses(
        share=np.full(count, 1 / count),
        mean=np.zeros((count, columns)),
        covariance=sd[:, :, None] ** 2 * np.eye(columns),
        lapse=0.002 * np.exp(1.5 * lapse_draw),
        item_mean=np.zeros((count, len(design.items))),
        item_variance=np.tile(between_items[:, None], len(design.items)),
        between_items=between_items,
    )


def later_listener(design: Design, prior: StartingPrior) -> Hypotheses:
    """Hypotheses around what earlier listeners showed: like them, or reversing or ignoring a cue, or unlike them."""
    types = _listener_types(design, prior)
    shares = np.array([each.share for each in types])
    item_sd = prior["item_sd"] or _usual_item_sd(design)
    biases = np.array([prior["items"].get(item, (0, item_sd)) for item in design.items], dtype=float).reshape(-1, 2)
    return Hypotheses(
        share=shares / shares.sum(),
        mean=np.array([each.mean for each in types]),
        covariance=np.array([each.covariance for each in types]),
        lapse=np.array([each.lapse for each in types]),
        item_mean=np.tile(biases[:, 0], (len(types), 1)),
        item_variance=np.tile(biases[:, 1] ** 2, (len(types), 1)),
        between_items=np.full(len(types), float(item_sd) ** 2),
    )


def _listener_types(design: Design, prior: StartingPrior) -> list[_ListenerType]:
    basis = design.basis
    centre, lapse = np.array(prior["mean"]), prior["lapse_rate"]
    if len(centre) != basis.matrix.shape[1]:
        raise UserError("The starting prior was made for another design.")
    between_listeners = np.diag(np.square(prior["listener_sd"]))
    root = np.zeros_like(between_listeners)
    root[np.tril_indices(len(centre))] = prior["root"]
    usual = root @ root.T + between_listeners
    sharpness = np.outer(centre, centre) * 0.25**2
    stranger = np.diag((_STRANGER_SD[basis.kind] * basis.size) ** 2 + centre**2 / 2)

    types = [
        _ListenerType(0.5, centre, usual, lapse),
        _ListenerType(0.25, centre, usual - 0.6 * between_listeners, lapse),  # closer to the rest than was thought
        _ListenerType(0.06, centre, usual + 1.5 * between_listeners, lapse),  # or farther
        _ListenerType(0.15, centre, usual + sharpness, lapse),  # sharper or vaguer on every cue at once
        _ListenerType(0.01, centre, usual + sharpness, 0.2),  # inattentive
        _ListenerType(0.005, -centre, usual + sharpness, lapse),  # has the buttons the wrong way round
        _ListenerType(0.015, centre / 2, usual + stranger, lapse),  # unlike the rest
    ]
    for involved in basis.involves.T:
        cue = np.where(involved & (basis.kind == EffectKind.MAIN), centre, 0)
        types.append(_ListenerType(0.015, centre - 2 * cue, usual + np.diag(0.3 * cue) ** 2, lapse))  # reverses it
        types.append(_ListenerType(0.01, centre - cue, usual + np.diag(0.7 * cue) ** 2, lapse))  # nearly ignores it
    return types


def _usual_item_sd(design: Design) -> float:
    return ITEM_SD if len(design.items) > 1 else 0.0


def _spread_evenly(dimensions: int, count: int) -> np.ndarray:
    """Standard normal points, shaped (dimensions, count), that fill the space more evenly than random ones.

    They are multiples of the roots of primes, and not a generator's draws, so a session replays under any numpy.
    """
    points = np.outer(np.sqrt(_PRIMES[:dimensions]), np.arange(1, count + 1)) % 1
    ranks = points.argsort(axis=1).argsort(axis=1)
    return np.asarray(ndtri((ranks + 0.5) / count))
