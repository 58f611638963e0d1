import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit

from lingual_al import Design
from lingual_al.cues.answers import Answers


def crossed(items=None, **levels):
    return Design([dict(zip(levels, row, strict=True)) for row in itertools.product(*levels.values())], items)


def log_odds(design, **weights):
    """Each factor's levels run evenly from -0.5 to 0.5, so a coefficient is that factor's weight."""
    steps = design.codes / (design.codes.max(axis=0)) - 0.5
    return steps @ [weights.get(factor, 0) for factor in design.factors]


def answers(rows, repeats, seed=0, groups=None, conditions=None):
    """Each listener, a row of log-odds, answers each of their conditions `repeats` times."""
    rng = np.random.default_rng(seed)
    table = [
        (f"P{listener}", int(condition), bool(rng.random() < expit(row[condition])))
        for listener, row in enumerate(rows)
        for condition in np.repeat(conditions[listener] if conditions else range(len(row)), repeats)
    ]
    return Answers(*zip(*table, strict=True), groups={f"P{n}": group for n, group in enumerate(groups or ())})


@pytest.fixture
def make():
    return SimpleNamespace(crossed=crossed, log_odds=log_odds, answers=answers)


@pytest.fixture
def design():
    return crossed(accent=["early", "late"], voice=["breathy", "modal"], step=[1, 2, 3])
