"""Synthetic listeners for the rhetorical_questions sample's factors."""

import csv
from itertools import product

import numpy as np
from scipy.special import expit

LEVELS = {"accent": ("early", "late"), "voice": ("breathy", "modal"), "duration": ("long", "short")}
HEADER = ["participant", "group", "item", *LEVELS, "response"]


def synthetic_rows(listeners=12, rounds=6, labels=("RQ", "ISQ"), seed=0):
    """True weights: accent +2.5, duration 0, and voice -2 in group L1 but 0 in L2."""
    rng = np.random.default_rng(seed)
    rows = []
    for number in range(listeners):
        group = ("L1", "L2")[number % 2]
        weights = np.array([2.5, -2.0 * (group == "L1"), 0]) + rng.normal(0, 0.3, 3)
        for turn, codes in product(range(rounds), product((0, 1), repeat=3)):
            first = rng.random() < expit(weights @ (np.array(codes) - 0.5))
            levels = [pair[code] for pair, code in zip(LEVELS.values(), codes, strict=True)]
            rows.append([f"S{number:03}", group, f"wörter{turn % 3}", *levels, labels[not first]])
    return rows


def write_csv(path, rows, header=HEADER, encoding="utf-8", **options):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **options).writerows([header, *rows])
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
