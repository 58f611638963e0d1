"""What is believed of a listener before their first answer: a mixture of normal hypotheses."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from lingual_al.cues.basis import Basis, Kind
from lingual_al.cues.design import Design
from lingual_al.cues.hierarchy import ITEM_SD
from lingual_al.errors import UserError

P = dict(
    K=128,
    s=0.55,
    ss=0.5,
    r=0.7,
    rho=0.3,
    rhos=0.9,
    k=0.3,
    ks=0.7,
    b=0.6,
    bs=0.5,
    ri=0.5,
    bc=0.0,
    lap=0.01,
    rev=0.03,
    ign=0.02,
    fresh=0.02,
    gain=0.3,
    revsd=0.3,
)


@dataclass
class Hypotheses:
    """Each array's first axis is the hypothesis."""

    share: np.ndarray
    mean: np.ndarray  # of the design's coefficients
    covariance: np.ndarray
    lapse: np.ndarray
    item_mean: np.ndarray  # by item
    item_variance: np.ndarray
    between_items: np.ndarray  # variance


def first_listener(design: Design) -> Hypotheses:
    """Hypotheses that differ in how strong each cue is, how much cues interact, and how curved continua are."""
    basis = design.basis
    columns, factors = basis.involves.shape
    count = int(np.clip(300_000 // columns**2, 24, P["K"]))
    strength, mixing, bend, bias, lapse, item, *relevance = _spread_evenly(6 + factors, count)
    cues = np.exp(P["r"] * np.array(relevance).T @ basis.involves.T * np.where(basis.order > 1, P["ri"], 1))
    sd = (
        (P["s"] * np.exp(P["ss"] * strength) * min(1, 4 / factors) ** 0.5)[:, None]
        * cues
        * np.minimum(P["rho"] * np.exp(P["rhos"] * mixing), 1)[:, None] ** np.maximum(basis.order - 1, 0)
        * (P["k"] * np.exp(P["ks"] * bend))[:, None] ** basis.bends
        * basis.size
    )
    sd[:, basis.kind == Kind.BIAS] = (P["b"] * np.exp(P["bs"] * bias) * (sd[:, basis.kind == Kind.MAIN] ** 2).sum(axis=1) ** (P["bc"] / 2))[:, None]
    between_items = (ITEM_SD * np.exp(0.6 * item)) ** 2 * (len(design.items) > 1)
    return Hypotheses(
        share=np.full(count, 1 / count),
        mean=np.zeros((count, columns)),
        covariance=sd[:, :, None] ** 2 * np.eye(columns),
        lapse=P["lap"] * np.exp(1.2 * lapse),
        item_mean=np.zeros((count, len(design.items))),
        item_variance=np.tile(between_items[:, None], len(design.items)),
        between_items=between_items,
    )


def later_listener(design: Design, prior: Mapping[str, Any]) -> Hypotheses:
    """Hypotheses around what earlier listeners showed: like them, or reversing or ignoring a cue, or unlike them."""
    basis = design.basis
    centre, between = np.array(prior["mean"]), np.diag(np.square(prior["listener_sd"]))
    if len(centre) != basis.matrix.shape[1]:
        raise UserError("The starting prior was made for another design.")
    root = np.zeros_like(between)
    root[np.tril_indices(len(centre))] = prior["root"]
    doubt, lapse = root @ root.T * P.get("db",1), prior["lapse_rate"]
    gain = np.outer(centre, centre) * P["gain"] ** 2  # some listeners are sharper than others on every cue at once

    rows = [
        (P.get("w0",.15), centre, doubt + 0.4 * between, lapse),
        (0.5, centre, doubt + between, lapse),
        (0.15, centre, doubt + between + gain, lapse),
        (P.get("w2",.12), centre, doubt + 2.5 * between, lapse),
        (P.get("wl",.02), centre, doubt + between + gain, 0.2),
        (0.005, -centre, doubt + between + gain, lapse),
        (P["fresh"], centre / 2, doubt + between + np.diag(_loose(basis) + centre**2 / 2), lapse),
    ]
    for involved in basis.involves.T:
        cue = involved & (basis.kind == Kind.MAIN)
        for share, scale, slack in ((P["rev"], -1, P["revsd"]), (P["ign"], 0, 0.7)):
            unsure = np.diag(cue * (slack * centre) ** 2)
            rows.append((share, np.where(cue, scale * centre, centre), doubt + between + unsure, lapse))
    share, mean, covariance, lapses = map(np.array, zip(*rows, strict=True))

    item_sd = prior["item_sd"] or ITEM_SD * (len(design.items) > 1) * 0
    items = np.array([prior["items"].get(item, (0, item_sd)) for item in design.items], dtype=float).reshape(-1, 2)
    return Hypotheses(
        share=share / share.sum(),
        mean=mean,
        covariance=covariance,
        lapse=lapses,
        item_mean=np.tile(items[:, 0], (len(rows), 1)),
        item_variance=np.tile(items[:, 1] ** 2, (len(rows), 1)),
        between_items=np.full(len(rows), float(item_sd) ** 2),
    )


def _loose(basis: Basis) -> np.ndarray:
    return (np.array([1.0, 0.7, 0.3, 0.3, 0.15])[basis.kind] * basis.size) ** 2


def _spread_evenly(dimensions: int, count: int) -> np.ndarray:
    """Standard normal points, shaped (dimensions, count), that fill the space more evenly than random ones.

    They come from Roberts' additive sequence and not from a generator, so a stored session replays under any numpy.
    """
    root = 2.0
    for _ in range(50):
        root = (1 + root) ** (1 / (dimensions + 1))
    primes = np.array([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61])[:dimensions]
    points = np.outer(np.sqrt(primes), np.arange(1, count + 1)) % 1
    return ndtri((points.argsort(axis=1).argsort(axis=1) + 0.5) / count)
