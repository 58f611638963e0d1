"""Importing 30 listeners × 300 synthetic answers of each kind, in blocks and visits; then ten times as many."""

from functools import partial
from itertools import product

import numpy as np

from benchmarks.harness import Bench
from lingual_al.formats.tables import write_table
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.exchange.responses.reading import Reading, StudySoFar
from lingual_al.workflows.exchange.responses.sources import load_responses


def time_responses(bench: Bench) -> None:
    from lingual_al.gui.exchange.responses.form import ResponseDialog

    cells = list(product(range(30 * bench.scale), (1, 2), ("pre", "post"), ("slow", "base", "fast"), range(25)))
    position = np.array([cell[-1] / 24 for cell in cells])
    position = (position + np.random.default_rng(0).normal(0, 0.2, len(cells))).clip(0, 1)
    kinds = {
        "categories": np.array(["bit", "bet", "bat", "but"])[np.rint(3 * position).astype(int)],
        "ratings": np.rint(1 + 5 * position).astype(int),
        "a slider": (100 * position).round(2),
    }
    for kind, answers in kinds.items():
        table = bench.folder / f"{kind}.csv"
        rows = [[*cell, answer] for cell, answer in zip(cells, answers.tolist(), strict=True)]
        write_table(table, ["participant", "visit", "block", "rate", "step", "response"], rows)
        reading = Reading(block="block", visit="visit", ratings=kind != "categories")
        with Project.create(bench.folder / kind) as project:
            bench.python(f"import {kind}", partial(import_responses, project, table, reading))
        other = bench.folder / f"{kind} by command"
        Project.create(other).close()
        options = ["--block", "block", "--visit", "visit", *(["--ratings"] if reading.ratings else [])]
        bench.command(f"import {kind}", "import", other, table, *options)

    with bench.open_window(other, "participants") as window:
        for kind in kinds:
            files = load_responses([bench.folder / f"{kind}.csv"], Runner())

            def look_over(files=files) -> None:
                ResponseDialog(window, window.tasks, files, StudySoFar(), lambda _: None).show()

            bench.window(f"look over {kind}", window, look_over)
