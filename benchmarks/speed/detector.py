"""The synthetic sample twice over: 240 marks by 20 voices in 7 minutes of speech; then ten times as much."""

from pathlib import Path

import numpy as np
import soundfile

from benchmarks.harness import Bench
from lingual_al.formats.tables import write_table
from lingual_al.jobs import Runner
from lingual_al.locations import bundled
from lingual_al.project.folder import Project
from lingual_al.prosody.classifiers import DetectorMethod
from lingual_al.speech.models import DEFAULT_MODEL
from lingual_al.workflows.annotation.detector.detect import detect_files, suggestions
from lingual_al.workflows.annotation.detector.evaluate import evaluate
from lingual_al.workflows.annotation.detector.review import Review
from lingual_al.workflows.annotation.detector.saved import PROJECT_FILE, train_detector
from lingual_al.workflows.annotation.detector.speech_model import model_at_hand
from lingual_al.workflows.annotation.detector.training import from_project, load
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.annotation.recordings.segments import read_segments
from lingual_al.workflows.exchange.annotations.segment_table import import_segments
from lingual_al.workflows.speech_models import remember_model

SAMPLE = bundled("sample_projects") / "anticipation_nuclei"
MODEL = model_at_hand(DEFAULT_MODEL)  # looked for now, since each case gets an empty home folder


def _table(bench: Bench) -> Path:
    """Each copy plays at a speed of its own, which makes it another voice."""
    segments, rows = read_segments(SAMPLE / "segments.csv"), []
    (bench.folder / "sounds").mkdir()
    for copy, speed in enumerate(np.linspace(0.9, 1.1, 2 * bench.scale)):
        for file in {segment.file for segment in segments}:
            samples, rate = soundfile.read(file)
            soundfile.write(bench.folder / f"sounds/{copy}_{file.stem}.wav", samples, round(rate * speed))
        rows += [
            [f"sounds/{copy}_{s.file.stem}.wav", s.start / speed, s.end / speed, s.label, f"{s.speaker} {copy}"]
            for s in segments
        ]
    write_table(table := bench.folder / "segments.csv", ["file", "start", "end", "label", "speaker"], rows)
    return table


def time_detector(bench: Bench) -> None:
    table, sounds, run = _table(bench), bench.folder / "sounds", Runner()
    model, out = bench.folder / "model.json", bench.folder / "out"
    bench.command("measure and train", "train", table, "--out", model)
    bench.command("evaluate", "evaluate", table)
    bench.command("evaluate the paper's method", "evaluate", table, "--method", "paper")
    bench.command("detect", "detect", model, sounds, "--out", out)
    training = bench.python("read the marks", lambda: load(table, run))
    bench.python("evaluate", lambda: evaluate(training, "knn", run))
    saved = bench.python("train", lambda: train_detector(training, "knn", run))
    bench.python("detect", lambda: list(detect_files(saved, [sounds], out, run)))

    with Project.create(bench.folder / "study") as project:
        import_segments(project, table, run)
        (speech,) = library.add(project, [SAMPLE / "recordings/synthetic_speech.flac"], run).recordings
        saved.save(project.path / PROJECT_FILE)
        bench.python("suggest", lambda: suggestions(project, speech, run))
        review = Review(project, from_project(project, run), "A")
        review.advance(run)
        bench.python("review: store, retrain, choose", lambda: (review.answer(True), review.advance(run)))
    with bench.open_window(project.path, "stimuli") as window:
        bench.window("read the marks", window, lambda: window.page.context.go("detector"))
        actions = {action.id: action.run for action in window.page.action_table()}
        bench.window("train", window, actions["train"])
        bench.window("evaluate all seven methods", window, actions["evaluate"])
        bench.window("show the curves", window, lambda: window.page.tabs.setCurrentIndex(3))


def time_speech_method(bench: Bench) -> None:
    """The model listens once, in the window. The commands and Python then find its features in the cache."""
    if MODEL is None:
        print(f"The speech method is left out, as {DEFAULT_MODEL} is not on this computer.")
        return
    remember_model(str(MODEL.folder))
    run, speech = Runner(), DetectorMethod.SPEECH
    with Project.create(bench.folder / "study") as project:
        import_segments(project, _table(bench), run)
        from_project(project, run)
    with bench.open_window(project.path, "detector") as window:
        window.page.method.setCurrentIndex(window.page.method.findData(speech.value))
        actions = {action.id: action.run for action in window.page.action_table()}
        bench.window("speech: listen and train", window, actions["train"])
        bench.window("speech: retrain", window, actions["train"])
        bench.window("speech: evaluate all eight methods", window, actions["evaluate"])

    detector, sound = bench.folder / "model.json", SAMPLE / "recordings/synthetic_speech.flac"
    model = "--model", MODEL.folder
    bench.command("speech: retrain", "train", project.path, "--out", detector, "--method", speech, *model)
    bench.command("speech: evaluate", "evaluate", project.path, "--method", speech, *model)
    bench.command("speech: detect in a new file", "detect", detector, sound, "--out", bench.folder / "out", *model)
    with Project.open(project.path) as project:
        library.add(project, [sound], run)
        training = from_project(project, run)
        training.speech_model = MODEL
        bench.python("speech: retrain", lambda: train_detector(training, speech, run))
        bench.python("speech: evaluate", lambda: evaluate(training, speech, run))
        review = Review(project, training, "A", speech)
        for _ in range(2):  # the first answer may load the model
            review.advance(run)
            review.answer(True)
        bench.python("speech: review, from an answer to the next question", lambda: review.advance(run))
