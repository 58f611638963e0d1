"""The sample's plan in this version and in earlier ones, side by side, in processor seconds of all processes.

Each VERSION is the folder of a checkout. Every version simulates the same numbers of listeners, trials and studies.
An earlier version spends the same time on each virtual study, so its default plan's time also follows from a short run.

python -m benchmarks.plan_speed . ../0.2.0 ../0.1.0 --studies 10 --through python
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

# Each is run by the version in question, with the project's folder as its argument. Version 0.1.0 has other names.
_PYTHON = """
import sys, time
from pathlib import Path
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
try:
    from lingual_al.workflows.listening.planning.inputs import project_inputs
    from lingual_al.workflows.listening.planning.plan import plan_stepwise
except ImportError:
    from lingual_al.workflows.listening.plan import plan_stepwise
    from lingual_al.workflows.listening.plan_inputs import project_inputs
with Project.open(Path(sys.argv[1])) as project:
    inputs = project_inputs(project)
seconds, studies, before = {}, {}, time.process_time()
for plan in plan_stepwise(inputs, Runner()):
    for method, forecast in plan.forecasts.items():
        if forecast.studies != studies.get(method):
            seconds[method] = seconds.get(method, 0) + time.process_time() - before
            studies[method], before = forecast.studies, time.process_time()
print("; ".join(f"{method} {seconds[method] / studies[method]:.3f} s a study" for method in seconds))
"""
_WINDOW = """
import sys
from pathlib import Path
from benchmarks.harness import Bench, watch
import lingual_al
page = "planner" if lingual_al.__version__ == "0.1.0" else "planning"
with Bench(1, Path()).open_window(Path(sys.argv[1]), page) as window:
    simulate = next(action.run for action in window.page.action_table() if action.text == "Simulate")
    stall = watch(window, simulate)[1]
    while not window.tasks.idle:
        stall = max(stall, watch(window, lambda: None)[1])
print(f"longest stall {1000 * stall:.0f} ms")
"""
_THROUGH = {"python": ["-c", _PYTHON], "command": ["-m", "lingual_al", "plan"], "window": ["-c", _WINDOW]}


def run(version: Path, *arguments: object) -> tuple[float, str]:
    """The processor seconds, and the first line printed."""
    before = os.times()
    environment = os.environ | {"PYTHONPATH": str(version.resolve()), "QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, *map(str, arguments)]
    printed = subprocess.run(command, cwd=version, env=environment, check=True, capture_output=True, text=True).stdout
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, printed.partition("\n")[0]


@click.command(help=__doc__)
@click.argument("versions", nargs=-1, type=click.Path(exists=True, path_type=Path), metavar="VERSION...")
@click.option("--through", multiple=True, type=click.Choice(list(_THROUGH)), default=list(_THROUGH), help="Repeatable.")
@click.option("--studies", default=300, show_default=True)
@click.option("--trials", default=64, show_default=True, help="With 0, sessions end by their rule; not in 0.1.0.")
def main(versions: tuple[Path, ...], through: tuple[str, ...], studies: int, trials: int) -> None:
    for version in versions:
        with tempfile.TemporaryDirectory() as folder:
            project = Path(folder) / "study"
            run(version, "-m", "lingual_al", "new", project, "--sample", "rhetorical_questions")
            with (project / "project.toml").open("a", encoding="utf-8") as settings:
                settings.write(f"\n[plan]\nstudies = {studies}\n" + (f"trials = {trials}\n" if trials else ""))
            for interface in through:
                seconds, printed = run(version, *_THROUGH[interface], project)
                print(f"{version}, {interface}: {seconds:.1f} s. {printed}", flush=True)


if __name__ == "__main__":
    main()
