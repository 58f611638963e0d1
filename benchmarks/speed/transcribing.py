"""Transcribing a minute of synthetic speech with the default model; then ten minutes."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import platformdirs
import soundfile

import lingual_al
from benchmarks.harness import Bench
from benchmarks.speed.editor import marked_project
from benchmarks.transcribing.common import SENTENCES, synthetic_speech
from lingual_al.formats.tiers import Entry
from lingual_al.gui.annotation.editor.action_ids import EditorAction
from lingual_al.project.tiers.machine import HeardPhrase, Passage
from lingual_al.speech.models import DEFAULT_MODEL, RATE, SpeechModel, model_in
from lingual_al.workflows.annotation.editor.text.transcribing import Transcription
from lingual_al.workflows.annotation.transcription.tiers import TranscriptionRequest


def default_model() -> SpeechModel:
    """The tests' copy, if they have downloaded one."""
    folder = platformdirs.user_cache_path("lingual-al-tests") / "data" / "models" / DEFAULT_MODEL
    return model_in(folder) if folder.is_dir() else lingual_al.download_model()


def time_transcribing(bench: Bench) -> None:
    model = default_model()
    samples, _ = synthetic_speech(SENTENCES)
    soundfile.write(sound := bench.folder / "speech.wav", np.resize(samples, 60 * bench.scale * RATE), RATE)
    bench.command("transcribe", "transcribe", sound, "--out", bench.folder / "out", "--model", model.folder)
    uncached = Path(shutil.copy(sound, bench.folder / "copy.wav"))
    bench.python("transcribe", lambda: lingual_al.transcribe(uncached, bench.folder / "out", model=model))
    with bench.open_window(marked_project(bench.folder / "study", sound, 10, "A"), "editor") as window:
        page = window.page
        bench.window("transcribe", window, partial(page.transcriber.start, page.editor, TranscriptionRequest(), model))


def time_machine_words(bench: Bench) -> None:
    """The editor with made-up words, and no model: a thousand in six minutes, then 10,000 in an hour."""
    time = np.arange(2 * RATE) / RATE
    phrase = 0.3 * np.sin(2 * np.pi * (130 + 15 * time) * time) * (time < 1.5)
    soundfile.write(sound := bench.folder / "speech.wav", np.tile(phrase.astype(np.float32), 180 * bench.scale), RATE)
    phrases = [
        HeardPhrase(start, start + 1.5, tuple(Entry(start + n / 4, start + (n + 1) / 4, "mot") for n in range(6)))
        for start in np.arange(0.0, 360 * bench.scale, 2).tolist()
    ]
    passages = [Passage(tuple(phrases[first : first + 15]), run=1) for first in range(0, len(phrases), 15)]
    with bench.open_window(marked_project(bench.folder / "study", sound, 10, "A"), "editor") as window:
        page = window.page
        actions = {action.id: action.run for action in page.action_table()}
        transcription = Transcription(page.editor, None)
        transcription.keep(passages[:-4])
        bench.window("show new words", window, partial(page.edit, lambda _: transcription.keep(passages[-4:])))
        bench.window("undo a transcription", window, actions[EditorAction.UNDO])
        bench.window("redo a transcription", window, actions[EditorAction.REDO])
        page.editor.select(0, page.editor.recording.duration)
        bench.window("accept all words", window, actions[EditorAction.ACCEPT_WORDS])
