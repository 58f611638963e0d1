"""What a detector learns from: labelled stretches, and an account of what was left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from lingual_al.jobs import Runner
from lingual_al.parsing import name_key
from lingual_al.project.settings.detector import DetectorSettings
from lingual_al.prosody.classifiers import DetectorMethod
from lingual_al.prosody.folds import Labelled
from lingual_al.prosody.pauses import MIN_PAUSE
from lingual_al.speech.models import SpeechModel, find_model
from lingual_al.workflows.annotation.detector.events import JudgedRecording
from lingual_al.workflows.annotation.detector.measuring import Stretch, StretchPlace, vectors_for
from lingual_al.workflows.annotation.raters.judgements import PROMPTED, Judgement


class HeldOutUnit(StrEnum):
    """What the folds by speaker are known to keep apart. The values are those of `unit` in `evaluate --json`."""

    SPEAKER = "speaker"
    RECORDING = "recording"  # while speakers are not named


UNIT_NOUNS = {HeldOutUnit.SPEAKER: "speaker", HeldOutUnit.RECORDING: "recording"}


class TrainingCaveat(StrEnum):
    """Something that a training set counts because it was left out, or does not count in full."""

    BELOW_GRADE = "below_grade"
    UNMATCHED = "unmatched"
    REPEATED = "repeated"
    PROMPTED = "prompted"
    UNVOICED = "unvoiced"
    UNNAMED = "unnamed"


@dataclass(frozen=True)
class TrainingExample:
    stretch: Stretch
    nucleus: bool
    prompted: bool = False  # the detector suggested it or asked about it, so it is never tested on
    by_ear: bool | None = None  # the label from the listening test alone


@dataclass
class TrainingSet:
    """The stretches of a project or a table, sorted by what the chosen raters made of them."""

    choice: DetectorSettings
    synthetic: bool = False
    raters: list[str] = field(default_factory=list)
    examples: list[TrainingExample] = field(default_factory=list)
    unjudged: list[Stretch] = field(default_factory=list)
    fully_judged: list[JudgedRecording] = field(default_factory=list)
    left_out: Counter[TrainingCaveat] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)  # the error of each file that could not be used
    unnamed: int = 0  # recordings with examples whose speaker has no name
    shortest_pause: float = MIN_PAUSE  # in seconds, for finding stretches
    speech_model: SpeechModel | None = None  # for the speech method; None is the default model

    @property
    def unit(self) -> HeldOutUnit:
        return HeldOutUnit.RECORDING if self.unnamed else HeldOutUnit.SPEAKER

    @property
    def testable(self) -> list[TrainingExample]:
        return [example for example in self.examples if not example.prompted]

    @property
    def caveats(self) -> dict[TrainingCaveat, int]:
        """The count of each caveat that applies."""
        counts = self.left_out.copy()
        counts[TrainingCaveat.PROMPTED] = sum(example.prompted for example in self.examples)
        counts[TrainingCaveat.UNVOICED] = sum(not example.stretch.voiced for example in self.examples)
        counts[TrainingCaveat.UNNAMED] = self.unnamed
        return {caveat: counts[caveat] for caveat in TrainingCaveat if counts[caveat]}

    @property
    def description(self) -> str:
        """Such as "9 nuclei and 7 background from 2 speakers." A saved detector stores this as `trained_on`."""
        nuclei = sum(example.nucleus for example in self.examples)
        background = len(self.examples) - nuclei
        speakers = len({example.stretch.place.speaker for example in self.examples})
        nucleus_noun = "nucleus" if nuclei == 1 else "nuclei"
        unit_noun = UNIT_NOUNS[self.unit] if speakers == 1 else f"{UNIT_NOUNS[self.unit]}s"
        text = f"{nuclei} {nucleus_noun} and {background} background from {speakers} {unit_noun}"
        if len(self.raters) > 1:
            whose = f"{self.choice.rater}'s marks" if self.choice.rater else f"consensus at grade {self.choice.grade:g}"
            text += f" ({whose})"
        return f"Synthetic speech. {text}." if self.synthetic else f"{text}."

    def model_of(self, method: DetectorMethod) -> SpeechModel | None:
        """The speech model that a method uses, if it uses one. Raises ModelNotDownloaded."""
        if method != DetectorMethod.SPEECH:
            return None
        return self.speech_model or find_model()

    def labelled(self, method: DetectorMethod, runner: Runner) -> Labelled:
        """The examples as the arrays that a method takes."""
        places = [example.stretch.place for example in self.examples]
        return Labelled(
            vectors=vectors_for(method, [example.stretch for example in self.examples], runner, self.model_of(method)),
            nucleus=np.array([example.nucleus for example in self.examples], bool),
            speakers=np.array([place.speaker for place in places]),
            groups=overlap_groups(places),
            testable=np.array([not example.prompted for example in self.examples], bool),
        )

    def add(self, stretch: Stretch, judgement: Judgement) -> None:
        """File a stretch by what the chosen raters made of it."""
        judgement = self.chosen_votes(judgement)
        label = judgement.consensus(self.choice.grade)
        if label is not None:
            heard = {rater: vote for rater, vote in judgement.votes.items() if vote.origin == "ear"}
            by_ear = Judgement(judgement.stretch, heard).consensus(self.choice.grade)
            self.examples.append(TrainingExample(stretch, label, was_prompted(judgement), by_ear))
        elif judgement.votes:
            self.left_out[TrainingCaveat.BELOW_GRADE] += 1
        else:
            self.unjudged.append(stretch)

    def chosen_votes(self, judgement: Judgement) -> Judgement:
        """The whole judgement for the consensus, or else only the vote of the rater who is learnt from."""
        if not self.choice.rater:
            return judgement
        chosen = name_key(self.choice.rater)
        votes = {rater: vote for rater, vote in judgement.votes.items() if name_key(rater) == chosen}
        return Judgement(judgement.stretch, votes)


def was_prompted(judgement: Judgement) -> bool:
    """Whether the detector asked for any of the votes."""
    return any(vote.origin in PROMPTED for vote in judgement.votes.values())


def overlap_groups(places: Sequence[StretchPlace]) -> np.ndarray:
    """A number for each place, which it shares with all that overlap it, directly or through others."""
    in_time_order = sorted(range(len(places)), key=lambda index: (places[index].recording, places[index].start))
    groups = np.zeros(len(places), int)
    group = 0
    recording = ""
    group_end = 0.0
    for index in in_time_order:
        place = places[index]
        if place.recording != recording or place.start >= group_end:
            group += 1
            recording = place.recording
            group_end = 0.0
        groups[index] = group
        group_end = max(group_end, place.end)
    # Renumbered in the order of `places`, so that the folds do not depend on the files' bytes.
    _, first_member, group_of_place = np.unique(groups, return_index=True, return_inverse=True)
    return first_member[group_of_place]
