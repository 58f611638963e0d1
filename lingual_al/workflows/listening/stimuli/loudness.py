"""Finding and mending sounds that are louder or softer than the test sounds.

Such a filler or catch trial gives itself away, and the volume is set on a practice sound.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath

import numpy as np
import soundfile

from lingual_al.audio.reading import Source, read_channels
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import heard
from lingual_al.project.folder import Project
from lingual_al.project.stimuli import FOLDER, TABLE, Stimulus, with_role, write_stimuli
from lingual_al.project.swapping import swapping
from lingual_al.words import counted
from lingual_al.workflows.listening.stimuli.checks import sound_levels
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli

TOLERANCE_DB = 4.0
_HIGHEST_PEAK = 0.98


@dataclass(frozen=True)
class OddLevels:
    """The sounds of one role that stand out in one direction."""

    role: str
    differences: dict[str, float]  # by file: dB above the test sounds' median

    @property
    def message(self) -> str:
        """As an error's: it names a file and the cause."""
        difference = float(np.median(list(self.differences.values())))
        first, *others = self.differences
        which = f"{first} and {counted(len(others), f'more {self.role} sound')} are" if others else f"{first} is"
        return f"{which} {abs(difference):.0f} dB {'louder' if difference > 0 else 'softer'} than the test sounds."


def find_odd_levels(project: Project, stimuli: Sequence[Stimulus], runner: Runner) -> list[OddLevels]:
    """A sound stands out beyond all the test sounds, or with most of its role beyond their middle half.

    What participants have heard already is left alone, so that a study never changes halfway.
    """
    test_files = {stimulus.file for stimulus in with_role(stimuli, "test")}
    others = [one for one in stimuli if one.role != "unused" and one.file not in test_files]
    if not others or project.settings.listening.allow_level_differences:
        return []
    fixed = heard.answered_files(project)
    others = [one for one in others if one.file not in fixed]
    levels = sound_levels(project.path, [*test_files, *(one.file for one in others)], runner) if others else {}
    test_levels = [levels[file] for file in test_files if file in levels]
    if not test_levels:
        return []
    softest, lower, middle, upper, loudest = np.percentile(test_levels, [0, 25, 50, 75, 100]).tolist()
    found = []
    for role in dict.fromkeys(one.role for one in others):
        own = {one.file: levels[one.file] for one in with_role(others, role) if one.file in levels}
        typical = np.median(list(own.values())) if own else middle
        ceiling = (upper if typical > upper + TOLERANCE_DB else loudest) + TOLERANCE_DB
        floor = (lower if typical < lower - TOLERANCE_DB else softest) - TOLERANCE_DB
        found.append(OddLevels(role, {file: level - middle for file, level in own.items() if level > ceiling}))
        found.append(OddLevels(role, {file: level - middle for file, level in own.items() if level < floor}))
    return [odd for odd in found if odd.differences]


def match_levels(project: Project, runner: Runner) -> int:
    """List a copy at the test sounds' level in place of each sound that stands out, and return how many there were."""
    with swapping(project.path) as swap:
        table = swap.new_version(TABLE)  # before it is read, so that an edit from now on is noticed
        stimuli = project_stimuli(project)
        odd = find_odd_levels(project, stimuli, runner)
        differences = {file: difference for some in odd for file, difference in some.differences.items()}
        copies: dict[str, str] = {}
        for file, difference in runner.track(differences.items(), "Matching the levels"):
            samples, rate = read_channels(Source(project.path / file))
            samples = samples * 10 ** (-difference / 20)
            if np.abs(samples).max() > _HIGHEST_PEAK:
                raise UserError(f"{file}: it would be clipped at the test sounds' level. Make those softer instead.")
            copies[file] = _free_name(project.path, file, list(copies.values()))
            soundfile.write(swap.new_version(copies[file]), samples, rate, "PCM_24", format="WAV")
        write_stimuli(project.path, [replace(one, file=copies.get(one.file, one.file)) for one in stimuli], table)
        if not swap.is_ours(TABLE):
            swap.keep_copy(TABLE)
    return len(copies)


def _free_name(folder: Path, file: str, taken: list[str]) -> str:
    path = PurePosixPath(file)
    home = path.parent if path.is_relative_to(FOLDER) else PurePosixPath(FOLDER)
    endings = ("matched" if number == 1 else f"matched {number}" for number in count(1))
    names = (str(home / f"{path.stem} ({ending}).wav") for ending in endings)
    return next(name for name in names if name not in taken and not (folder / name).exists())
