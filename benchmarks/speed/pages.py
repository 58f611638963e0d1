"""Opening each page of a sample for the first time."""

from functools import partial

from benchmarks.harness import Bench
from lingual_al.jobs import Runner
from lingual_al.workflows import projects

_PAGES_BY_SAMPLE = {
    "rhetorical_questions": ["stimuli", "planning", "maker", "sessions", "results"],
    "anticipation_nuclei": ["raters", "detector", "marks", "editor"],
}


def time_first_opening(bench: Bench) -> None:
    if bench.scale == 1:
        for sample, pages in _PAGES_BY_SAMPLE.items():
            projects.create(bench.folder / sample, sample, Runner()).close()
            with bench.open_window(bench.folder / sample, "participants") as window:
                for page in pages:
                    bench.window(f"first open the page {page}", window, partial(window.workspace.go, page))
