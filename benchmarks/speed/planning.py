"""Planning for 10 listeners of 32 trials, in 10 virtual studies a method; then for 100 listeners.

The first plan is of the paper's 16 conditions. The others have 8, and a six-point scale, four categories or two visits.
"""

from functools import partial

from msgspec.structs import replace

from benchmarks.harness import Bench
from lingual_al.cues.scale import Scale
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.workflows.listening.planning.assumptions import Inputs
from lingual_al.workflows.listening.planning.edits import with_factors, with_weight
from lingual_al.workflows.listening.planning.inputs import papers_experiment, project_inputs, save_inputs
from lingual_al.workflows.listening.planning.plan import make_plan


def time_planner(bench: Bench) -> None:
    with Project.create(bench.folder / "study") as project:
        inputs = _saved(bench, project, papers_experiment(project_inputs(project)))
    _time_plan(bench, "a study", inputs)


def time_planning_ratings(bench: Bench) -> None:
    _time_three_cues(bench, "ratings", Scale.ratings(1, 6))


def time_planning_categories(bench: Bench) -> None:
    _time_three_cues(bench, "categories", Scale.choices("a", "b", "c", "d"))


def time_planning_visits(bench: Bench) -> None:
    _time_three_cues(bench, "two visits", Scale(), changes={"accent": 1.0})


def _time_three_cues(bench: Bench, name: str, scale: Scale, **settings: object) -> None:
    with Project.create(bench.folder / "study") as project:
        project.save_settings(replace(project.settings, listening=project.settings.listening.with_scale(scale)))
        inputs = with_factors(project_inputs(project), "accent: early, late\nvoice: modal, breathy\nrate: fast, slow")
        inputs = _saved(bench, project, with_weight(inputs, 0, "2").changed(**settings))
    _time_plan(bench, name, inputs)


def _saved(bench: Bench, project: Project, inputs: Inputs) -> Inputs:
    inputs = inputs.changed(method="bayes", listeners=10 * bench.scale, trials=32, studies=10)
    save_inputs(project, inputs)
    return inputs


def _time_plan(bench: Bench, name: str, inputs: Inputs) -> None:
    feature, path = f"plan {name}", bench.folder / "study"
    bench.python(feature, lambda: make_plan(inputs, Runner()))
    bench.command(feature, "plan", path)
    with bench.open_window(path, "stimuli") as window:
        bench.window(f"open the plan of {name}", window, partial(window.page.context.go, "planning"))
        simulate = next(action.run for action in window.page.action_table() if action.id == "simulate")
        bench.window(feature, window, simulate)
