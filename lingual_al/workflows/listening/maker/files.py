"""Make every version of some marked recordings into a folder, and measure the files."""

import hashlib
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import soundfile
from numpy.typing import NDArray

from lingual_al.audio import reading
from lingual_al.audio.resynthesis.check import Check, check_version, measure_track
from lingual_al.audio.resynthesis.cues import Cues, Landmarks, MadeSound, make_version
from lingual_al.audio.resynthesis.voice import AnalysedVoice, Array, at_level
from lingual_al.errors import UserError
from lingual_al.formats.portable import portable_name
from lingual_al.jobs import Runner
from lingual_al.project.settings.recipe import Recipe
from lingual_al.prosody.contours import WIDE_RANGE, PitchRange, measure, pitch_range_of

CEILING_DB = -1.0  # no sample comes closer to full scale
_FULL_SCALE = 2**15  # of a 16-bit file
_CHUNK_S = 150.0  # of sound for each job: enough to repay analysing the recording, and quick to cancel


@dataclass(frozen=True)
class Original:
    """A marked recording. All its versions share one item."""

    item: str
    source: reading.Source
    landmarks: Landmarks
    pitch_range: PitchRange | None = None  # None means that it is found from the sound

    def fingerprint(self, recipe: Recipe) -> str:
        """A hash that differs when the recipe, the marks or the choice of sound do.

        Projects store it, so any change to what is hashed makes their stimuli look out of date.
        """
        values = {cue: list(steps.values.items()) for cue, steps in recipe.cues.items()}
        sound = [self.item, self.landmarks, self.pitch_range, self.source.track, self.source.channel]
        inputs = [values, recipe.factors, float(recipe.level_db), recipe.seed, sound]
        digest = hashlib.sha256(msgspec.json.encode(inputs, order="sorted")).hexdigest()
        return "r" + digest[:10]  # the letter keeps a spreadsheet from taking it for a number


@dataclass(frozen=True)
class Made:
    """What is known about one made file."""

    name: str  # of the file
    item: str
    levels: dict[str, str]  # by factor
    checks: list[Check]
    median_f0: float  # of the original, in hertz; semitones count from it
    peak_db: float  # of the largest sample, in dB of full scale

    @property
    def misses(self) -> list[Check]:
        return [check for check in self.checks if not check.met]


@dataclass(frozen=True)
class Rendered:
    """One version in memory: its file's contents, and what it was made from."""

    made: Made
    flac: bytes
    samples: Array  # as they are in the file
    version: MadeSound


@dataclass(frozen=True)
class _MakingJob:
    original: Original
    recipe: Recipe
    versions: list[dict[str, str]]


def make_files(originals: list[Original], recipe: Recipe, folder: Path, runner: Runner) -> list[Made]:
    """Write every version of every original into the folder.

    If any file would clip, all are made again at a lower level, so that they stay equally loud.
    """
    jobs = _jobs(originals, recipe)
    made_files = _write(runner.map(_make, jobs, "Making stimuli"), folder)
    excess_db = max(made.peak_db for made in made_files) - CEILING_DB
    if excess_db > 0:
        softer = lowered(recipe, excess_db)
        jobs = [replace(job, recipe=softer) for job in jobs]
        made_files = _write(runner.map(_make, jobs, "Making them softer, so that none clips"), folder)
    return made_files


def lowered(recipe: Recipe, excess_db: float) -> Recipe:
    """The recipe at a level that is lower by the excess, rounded up to whole decibels."""
    return Recipe(recipe.cues, recipe.level_db - float(np.ceil(excess_db)), recipe.seed)


def _jobs(originals: list[Original], recipe: Recipe) -> list[_MakingJob]:
    versions = recipe.versions()
    jobs = []
    for original in originals:
        duration = reading.probe(original.source).duration
        versions_per_job = max(1, int(_CHUNK_S / duration))
        for first in range(0, len(versions), versions_per_job):
            jobs.append(_MakingJob(original, recipe, versions[first : first + versions_per_job]))
    return jobs


def _make(job: _MakingJob) -> list[tuple[Made, bytes]]:
    voice = analyse(job.original)
    results = []
    for levels in job.versions:
        rendered = render(job.original, voice, job.recipe, levels)
        results.append((rendered.made, rendered.flac))
    return results


def _write(results: Iterable[list[tuple[Made, bytes]]], folder: Path) -> list[Made]:
    """Workers write nothing themselves, because they may still be running after a cancel."""
    files = []
    for made, flac in chain.from_iterable(results):
        (folder / made.name).write_bytes(flac)
        files.append(made)
    return files


def analyse(original: Original) -> AnalysedVoice:
    """Read the recording, take out any DC offset, and settle the range in which its f0 is sought."""
    samples, rate = reading.read(original.source)
    pitch_range = original.pitch_range
    if pitch_range is None:
        pitch_range = pitch_range_of(measure(samples, rate, WIDE_RANGE).f0)
    centred = samples.astype(float) - samples.mean()
    return AnalysedVoice(centred, rate, pitch_range.floor, pitch_range.ceiling)


def render(original: Original, voice: AnalysedVoice, recipe: Recipe, levels: dict[str, str]) -> Rendered:
    """Make one version, encode it, and measure it as a listener will get it. `levels` are by varying cue."""
    cues = Cues(**recipe.values(levels))
    try:
        version = make_version(voice, original.landmarks, cues, seed=recipe.seed)
    except UserError as error:
        raise UserError(f"{original.item}: {error}.") from None
    level_db = recipe.level_db + (cues.intensity or 0)
    sound = at_level(version.samples, voice.rate, level_db)
    steps = np.clip(np.rint(sound * _FULL_SCALE), -_FULL_SCALE, _FULL_SCALE - 1).astype(np.int16)
    stored = steps / _FULL_SCALE  # FLAC loses nothing, so this is what reading the file gives
    measured = measure_track(stored, voice, version)
    made = Made(
        name=file_name(original.item, recipe, levels),
        item=original.item,
        levels={factor: levels[cue] for cue, factor in recipe.factors.items()},
        checks=check_version(stored, measured, voice, version, cues, level_db),
        median_f0=voice.median,
        peak_db=float(20 * np.log10(np.abs(sound).max())),
    )
    return Rendered(made, _as_flac(steps, voice.rate), stored, version)


def _as_flac(steps: NDArray[np.int16], rate: int) -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, steps, rate, "PCM_16", format="FLAC")
    return buffer.getvalue()


def file_name(item: str, recipe: Recipe, levels: dict[str, str]) -> str:
    """Such as lemon_early_long.flac. Levels that are not plain words go by their step: lemon_accent3_long.flac."""
    parts = [item]
    for cue, factor in recipe.factors.items():
        level_names = list(recipe.cues[cue].values)
        if all(name.isalpha() for name in level_names):
            parts.append(levels[cue])
        else:
            plain_factor = re.sub(r"[\W_]", "", factor)
            step = level_names.index(levels[cue]) + 1
            parts.append(f"{plain_factor}{step}")
    return portable_name("_".join(parts) + ".flac")
