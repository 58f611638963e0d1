"""Making 8 versions of the sample's 32 questions, then 80; and the same with a script's calls to Praat."""

import parselmouth
from parselmouth.praat import call

from benchmarks.harness import Bench
from lingual_al.jobs import Runner
from lingual_al.project.settings.recipe import CueSteps, Recipe
from lingual_al.workflows import projects
from lingual_al.workflows.listening.maker import making


def _praat_script(bench: Bench, originals: list, versions: int) -> None:
    """PSOLA, level, FLAC and f0 for each version. It adds no breathiness and measures no H1–H2."""
    for original in originals:
        sound = parselmouth.Sound(str(original.source.path))
        manipulation = call(sound, "To Manipulation", 0.01, 100, 500)
        for version in range(versions):
            pitch = call(manipulation, "Extract pitch tier")
            call(pitch, "Add point", original.landmarks.accent[version % 2], 260)
            duration = call("Create DurationTier", "duration", 0, sound.duration)
            call(duration, "Add point", 0, (0.9, 1.1)[version // 2 % 2])
            call([manipulation, pitch], "Replace pitch tier")
            call([manipulation, duration], "Replace duration tier")
            made = call(manipulation, "Get resynthesis (overlap-add)")
            made.scale_intensity(68)
            made.save(str(bench.folder / f"{original.item}{version}.flac"), "FLAC")
            made.to_pitch(0.005, 100, 500)


def time_making(bench: Bench) -> None:
    with projects.create(bench.folder / "study", "rhetorical_questions") as project:
        cues = project.settings.recipe.cues | {"peak_alignment": CueSteps(0, 95, 2 * bench.scale, "accent")}
        with bench.counting_processor_time():
            state = bench.python("make stimuli", lambda: making.make_stimuli(project, Runner(), Recipe(cues)))
    with bench.counting_processor_time():
        bench.python("make stimuli: Praat script", lambda: _praat_script(bench, state.originals, 8 * bench.scale))
    with bench.counting_processor_time():
        bench.command("make stimuli", "stimuli", project.path)
    with bench.open_window(project.path, "participants") as window:
        bench.window("open the maker", window, lambda: window.page.context.go("maker"))
        page = window.page
        bench.window("preview a stimulus", window, lambda: page.recordings.selectRow(5))
        with bench.counting_processor_time():
            bench.window("make stimuli", window, page.make_button.click)
        bench.window("change the recipe", window, page.form.rows["intensity"].used.click)
