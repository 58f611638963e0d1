"""Reading a study of 20 listeners × 96 answers: weights, import, export and report.

An open project keeps its latest fit, so only "cue weights" and opening the results include the fitting.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.harness import Bench
from lingual_al.formats.tables import write_table
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.workflows.exchange.exporting import export, write_report
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.exchange.responses.reading import Reading
from lingual_al.workflows.listening.results.analysis import analyse_project


def time_results(bench: Bench) -> None:
    rng = np.random.default_rng(0)
    rows = [
        [
            f"P{number}",
            "AB"[number % 2],
            f"item{rng.integers(32)}",
            *cell,
            int(rng.logistic() < np.dot(cell, weights) - 1),
        ]
        for number, weights in enumerate(rng.normal([2, 1, -0.5, 0], 0.5, (20 * bench.scale, 4)))
        for cell in [*product((0, 1), repeat=4)] * 6
    ]
    table, folder, out = bench.folder / "synthetic.csv", bench.folder / "study", bench.folder / "out"
    write_table(table, ["participant", "group", "item", *"abcd", "response"], rows)
    with Project.create(folder) as project:
        bench.python("import responses", lambda: import_responses(project, table))
        bench.python("cue weights", lambda: analyse_project(project, Runner()))
        bench.python("export tables", lambda: export(project, out, "csv", Runner()))
        bench.python("export workbooks", lambda: export(project, out, "xlsx", Runner()))
        bench.python("report", lambda: write_report(project, out / "report.html", Runner()))
    bench.command("new project", "new", bench.folder / "other")
    bench.command("import responses", "import", bench.folder / "other", table)
    bench.command("cue weights", "weights", folder)
    bench.command("export tables", "export", folder, "--out", out)
    bench.command("report", "report", folder, "--out", out / "report.html")
    with bench.open_window() as window:
        bench.window("open a study's results", window, lambda: window.open_project(folder, "results"))
        page, project = window.page, window.workspace.context.project
        bench.window("show one listener", window, lambda: page.subject.setCurrentIndex(5))
        bench.window("show one listener's figures", window, lambda: page.tabs.setCurrentWidget(page.figures))
        last = page.figures.list.count() - 1
        bench.window("listeners' curves, with rings", window, lambda: page.figures.list.setCurrentRow(last))
        bench.window("resize listeners' curves", window, lambda: window.resize(1300, 720))
        bench.window("leave listeners' curves", window, lambda: page.figures.list.setCurrentRow(0))
        for feature, work in {
            "export tables": lambda runner: export(project, out, "csv", runner),
            "report": lambda runner: write_report(project, out / "report.html", runner),
        }.items():
            bench.window(feature, window, lambda work=work, feature=feature: window.tasks.start(feature, work))
        bench.window("close a project", window, window.close_project)


def time_categories(bench: Bench) -> None:
    def answer(log_odds: float, rng: np.random.Generator) -> str:
        return "abcd"[np.argmax(log_odds * np.array([0, 1, 2, -1]) + rng.gumbel(size=4))]

    _time_kind(bench, "four categories", answer, Reading(reference="a"))


def time_ratings(bench: Bench) -> None:
    def answer(log_odds: float, rng: np.random.Generator) -> int:
        return 1 + int(np.searchsorted([-2, -1, 0, 1, 2], log_odds + rng.logistic()))

    _time_kind(bench, "ratings", answer, Reading(ratings=True))


def time_slider(bench: Bench) -> None:
    def answer(log_odds: float, rng: np.random.Generator) -> int:
        return int(np.clip(50 + 12 * (log_odds + rng.logistic()), 0, 100))

    _time_kind(bench, "slider", answer, Reading(ratings=True))


def time_occasions(bench: Bench) -> None:
    def answer(log_odds: float, rng: np.random.Generator) -> int:
        return int(log_odds + rng.logistic() > 0)

    occasions = [("pre", 1), ("post", 1), ("post", 2)]
    _time_kind(bench, "blocks and visits", answer, Reading(block="block", visit="visit"), occasions)


def _time_kind(
    bench: Bench,
    kind: str,
    answer: Callable[[float, np.random.Generator], object],
    reading: Reading,
    occasions: Sequence[tuple[str, int]] = (("main", 1),),
) -> None:
    """Each listener gives 96 answers on each occasion, to 8 × 4 conditions."""
    rng = np.random.default_rng(0)
    rows = [
        [f"P{number}", "AB"[number % 2], *occasion, vot, f0, answer(np.dot([vot / 70 - 0.5, f0 / 3 - 0.5], own), rng)]
        for number, own in enumerate(rng.normal([5, 1.5], 0.7, (20 * bench.scale, 2)))
        for occasion in occasions
        for vot, f0 in [*product(range(0, 71, 10), range(4))] * 3
    ]
    table, folder, out = bench.folder / "synthetic.csv", bench.folder / "study", bench.folder / "out"
    write_table(table, ["participant", "group", "block", "visit", "vot", "f0", "response"], rows)
    with Project.create(folder) as project:
        import_responses(project, table, replace(reading, factors=("vot", "f0")))
        bench.python(f"{kind}: cue weights", lambda: analyse_project(project, Runner()))
        bench.python(f"{kind}: export tables", lambda: export(project, out, "csv", Runner()))
        bench.python(f"{kind}: report", lambda: write_report(project, out / "report.html", Runner()))
    bench.command(f"{kind}: cue weights", "weights", folder, "--json")
    with bench.open_window() as window:
        bench.window(f"{kind}: open the results", window, lambda: window.open_project(folder, "results"))
        page = window.page
        bench.window(f"{kind}: show one listener", window, lambda: page.subject.setCurrentIndex(5))
        page.figures.list.setCurrentRow(page.figures.list.count() - 1)
        bench.window(f"{kind}: listeners' curves", window, lambda: page.tabs.setCurrentWidget(page.figures))
