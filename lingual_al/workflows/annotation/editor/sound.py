"""What the editor shows and plays of a recording's sound."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lingual_al.audio.channels import survey
from lingual_al.audio.reading import Source, probe, read
from lingual_al.audio.source import MIX, ChannelChoice
from lingual_al.audio.tempo import slow_down
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.project.marks import Span
from lingual_al.project.recordings import Recording
from lingual_al.prosody.contours import Contours, PitchRange, apply_repairs
from lingual_al.prosody.pauses import pauses
from lingual_al.prosody.rises import rises_before_short_silences
from lingual_al.workflows.annotation.contours import analyse_stepwise
from lingual_al.workflows.annotation.contours.peaks import peak_of
from lingual_al.workflows.annotation.editor.f0_axis import F0Axis
from lingual_al.workflows.annotation.editor.pictures import Waveform, load_waveform
from lingual_al.workflows.annotation.editor.rows import TierBox, TierRow
from lingual_al.workflows.annotation.recordings import library

LOOP_GAP_S = 0.3  # so that the end of a stretch is heard before a pause, as it was spoken
WIDEST_SPECTROGRAM_S = 120  # beyond this, whole syllables fall between its columns
_INTENSITY_RANGE_DB = 50
_TOP_HZ = 5000
_REFERENCE_PASCAL = 2e-5  # 0 dB, as in Praat


class ContoursInView(NamedTuple):
    contours: Contours
    grouped: bool  # if so, each frame has the mean f0 and the top intensity of several


@dataclass(frozen=True, eq=False)
class EditorSound:
    """A recording's sound, as far as it has been analysed."""

    source: Source
    rate: int
    peak: float = 1.0
    ranges: dict[str, PitchRange] = field(default_factory=dict)  # by speaker
    contours: Contours | None = None
    waveform: Waveform | None = None
    pauses: TierRow = field(default_factory=TierRow)
    rises: TierRow = field(default_factory=TierRow)  # the stretches that rise before a short silence
    complete: bool = False
    voice_channels: tuple[int, ...] = ()  # the channels, if they hold different voices, as in a booth recording
    channel_count: int = 1
    channel_waveforms: dict[int, Waveform] = field(default_factory=dict)  # of the `voice_channels`

    @property
    def top_hz(self) -> float:
        """The highest frequency of the spectrogram."""
        return min(_TOP_HZ, self.rate / 2)

    def f0_limits(self, start: float, end: float) -> tuple[float, float]:
        """For the axis, in Hz, while these times are in view. Until there is any f0, it is where f0 is looked for."""
        fitted = self._f0_axis.limits(start, end) if self._f0_axis else None
        ranges = self.ranges.values() or [PitchRange()]
        return fitted or (min(voice.floor for voice in ranges), max(voice.ceiling for voice in ranges))

    @cached_property
    def _f0_axis(self) -> F0Axis | None:
        return F0Axis(self.contours) if self.contours else None

    @property
    def intensity_limits(self) -> tuple[float, float]:
        """For the axis, in dB. The top is the peak, rounded up to a multiple of 5."""
        peak_db = 20 * math.log10(self.peak / _REFERENCE_PASCAL)
        top = 5 * math.ceil(peak_db / 5)
        return top - _INTENSITY_RANGE_DB, top

    def in_view(self, start: float, end: float, pixels: int) -> ContoursInView:
        """The contours to draw between two times, with frames grouped where many would share a pixel."""
        assert self.contours
        frames_a_pixel = int((end - start) / self.contours.step / pixels)
        level = int(math.log2(frames_a_pixel)) if frames_a_pixel > 2 else 0
        while len(self._levels) <= level:
            self._levels.append(_halved(self._levels[-1]))
        contours = self._levels[level]
        return ContoursInView(contours.between(start - contours.step, end + contours.step), grouped=level > 0)

    @cached_property
    def _levels(self) -> list[Contours]:
        """The contours, then with half as many frames, and so on as far as has been needed."""
        assert self.contours
        return [self.contours]

    def repaired(self, spans: Iterable[Span]) -> "EditorSound":
        """This sound with the repairs among these spans made to its f0."""
        repairs = library.repairs(spans)
        if not self.contours or not repairs:
            return self
        return replace(self, contours=apply_repairs(self.contours, repairs))

    @property
    def hearings(self) -> list[ChannelChoice]:
        """What can be played of several voices: each channel, and then MIX for all of them."""
        return [*self.voice_channels, MIX] if self.voice_channels else []

    def hearing(self, wanted: ChannelChoice) -> ChannelChoice:
        """What is played when this is wanted. If the sound has no such voice, it is what is analysed."""
        return wanted if wanted in self.hearings else self.source.choice

    def blocks(
        self, start: float, end: float, speed: float, loop: bool, wanted: ChannelChoice = None
    ) -> Iterator[np.ndarray]:
        """The samples to play. Voices that are heard together each have an ear."""
        heard = self.hearing(wanted)
        if heard == MIX and self.voice_channels:
            sources = [self.channel(channel) for channel in self.voice_channels]
        else:
            sources = [Source.chosen(self.source.path, self.source.track, heard)]
        for parts in zip(*(self._played(source, start, end, speed) for source in sources), strict=True):
            yield parts[0] if len(parts) == 1 else np.column_stack(parts)
        if loop:
            yield np.zeros(round(LOOP_GAP_S * self.rate), np.float32)

    def channel(self, channel: int) -> Source:
        return Source(self.source.path, self.source.track, channel)

    def _played(self, source: Source, start: float, end: float, speed: float) -> Iterator[np.ndarray]:
        """Read a second at a time, so that an hour starts as soon as a syllable."""
        seconds = range(math.ceil(end - start))
        pieces = (read(source, start + second, min(start + second + 1, end))[0] for second in seconds)
        return pieces if speed == 1 else slow_down(pieces, self.rate, speed)


def analyse(
    project: Project, recording: Recording, runner: Runner, visible: Callable[[], tuple[float, float]]
) -> Iterator[EditorSound]:
    """The sound again and again, with more known each time: first the contours in view, then the rest."""
    source = library.source(project, recording)
    peak = peak_of(source, runner)
    found = survey(source)
    shown = set(found.voices)
    if shown and source.channel is not None:
        shown.add(source.channel)
    sound = EditorSound(
        source, probe(source).rate, peak, voice_channels=tuple(sorted(shown)), channel_count=found.channel_count
    )
    yield sound
    voices = library.voices(project, recording, runner)
    for contours, _ in analyse_stepwise(source, runner, voices.pitch_range, voices.spans, visible):
        sound = replace(sound, ranges=voices.by_speaker, contours=contours)
        yield sound
        if sound.waveform is None:
            waveforms = {channel: load_waveform(sound.channel(channel), runner) for channel in sound.voice_channels}
            sound = replace(sound, waveform=load_waveform(source, runner), channel_waveforms=waveforms)
            yield sound
    shortest_pause = project.settings.annotation.shortest_pause_s
    pause_row = TierRow(TierBox(start, end) for start, end in pauses(contours, shortest_pause))
    rises = TierRow(TierBox(start, end) for start, end in rises_before_short_silences(contours, shortest_pause))
    yield replace(sound, pauses=pause_row, rises=rises, complete=True)


def _halved(contours: Contours) -> Contours:
    pairs = len(contours) // 2
    first = slice(0, 2 * pairs, 2)
    second = slice(1, 2 * pairs, 2)
    # fmin and fmax skip NaN, so the mean of a voiced and an unvoiced frame is the voiced one.
    f0 = (np.fmin(contours.f0[first], contours.f0[second]) + np.fmax(contours.f0[first], contours.f0[second])) / 2
    intensity = np.fmax(contours.intensity[first], contours.intensity[second])
    return Contours(contours.start + contours.step / 2, 2 * contours.step, f0, intensity)
