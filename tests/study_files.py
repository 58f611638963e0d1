"""Small listening studies, with tones for stimuli and made-up sessions."""

import zlib
from itertools import product

import numpy as np
import soundfile

from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.sessions import Answer, Ending, Session, SessionPlan
from lingual_al.workflows.listening.stimuli.adding import import_sounds
from lingual_al.workflows.listening.stimuli.study import check_ready, load_study

NAMES = ["_".join(parts) for parts in product(["lemon", "mango", "melon"], ["early", "late"], ["breathy", "modal"])]


def write_tone(path, gain=0.3):
    """A tone whose pitch depends on the file's name and folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    hertz = 150 + zlib.crc32(f"{path.parent.name}{path.name}".encode()) % 30_000 / 100
    soundfile.write(path, np.clip(gain * np.sin(2 * np.pi * hertz * np.arange(2400) / 16000), -1, 1), 16000)
    return path


def write_sounds(folder, names=NAMES):
    for name in names:
        write_tone(folder / f"{name}.wav")
    return folder


def fill(project):
    """Give a project three items in accent × voice."""
    import_sounds(project, [write_sounds(project.path.parent / "my sounds")], Runner())
    return project


def add_listener(project, participant, labels=("RQ", "ISQ") * 6, *, kind="person", ended=Ending.TARGET, **session):
    """A session that answers the test stimuli in their order."""
    study = load_study(project)
    check_ready(project, study)
    made = Session(participant=participant, kind=kind, labels=study.settings.labels, ended=ended, **session)
    answers = [
        Answer(made.id, trial, stimulus.levels, label, stimulus.file, stimulus.item, rt_onset=0.8)
        for trial, (stimulus, label) in enumerate(zip(study.with_role("test"), labels, strict=False), 1)
    ]
    sessions.add_imported(project, [made], SessionPlan(settings=study.settings), answers)
    return made
