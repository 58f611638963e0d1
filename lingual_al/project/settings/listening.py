"""What the researcher decides about a listening study: the [listening] section of project.toml."""

from collections.abc import Collection
from itertools import count
from typing import Annotated

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from lingual_al.cues.methods import OWN_RULE, LearnerMethod, TargetRmse
from lingual_al.cues.scale import LABELS, AnswerKind, Labels, Scale
from lingual_al.errors import UserError
from lingual_al.parsing import name_key
from lingual_al.project.settings.blocks import MAIN_BLOCK, MAX_BLOCKS, Block, TrialCount
from lingual_al.project.settings.keys import TWO_KEYS, button_count, usual_keys

MAX_BOOTHS = 50
NAMED_KEYS = ("Left", "Right", "Up", "Down", "Space")
_USUAL_ENDS = {AnswerKind.RATING: (1, 6), AnswerKind.SLIDER: (0, 100)}

Seconds = Annotated[float, Meta(ge=0, le=600)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Texts(Struct, frozen=True, forbid_unknown_fields=True):
    """Everything a participant reads, apart from the response buttons and the stimuli's own texts."""

    volume: str = "Play the sound, and set the volume so that it is comfortable."
    play: str = "Play"
    instructions: str = (
        "You will hear a series of recordings. After each one, choose the answer that fits it better.\n\n"
        "There are no right or wrong answers. Go by your first impression."
    )
    practice: str = "First, a few recordings for practice."
    start: str = "The study starts now."
    question: str = "Which did you hear?"
    replay: str = "Hear it again"
    timeout: str = "Please answer a little faster."
    rest: str = "Take a short break."
    paused: str = "The session is paused. Please wait for the experimenter."
    muted: str = "The sound was switched off. You can continue once it is switched on again."
    proceed: str = "Continue"
    end: str = "That was the last one. Thank you for taking part."
    resumed: str = "Welcome back. Your answers so far are kept, and you will go on where you stopped."
    space_key: str = "Space bar"  # the name of the key
    confirm: str = "Confirm"  # a slider's answer
    next_block: str = "The next part starts now."  # before a block that has no instructions
    listen: str = "Just listen."  # during exposure
    right: str = "Correct."
    wrong: str = "Not quite. The right answer is marked."


class Exclusion(Struct, frozen=True, forbid_unknown_fields=True):
    """Criteria set in advance. Each default excludes nobody."""

    unfinished: bool = False
    min_catch_correct: Share = 0.0
    max_timeouts: Share = 1.0
    max_same_answer: Share = 1.0
    min_median_rt: Seconds = 0.0  # from the sound's onset


class Booth(Struct, frozen=True, forbid_unknown_fields=True):
    """Which of several copies of the project this is."""

    number: Annotated[int, Meta(ge=1, le=MAX_BOOTHS)] = 1
    of: Annotated[int, Meta(ge=1, le=MAX_BOOTHS)] = 1
    prefix: str = "P"

    def __post_init__(self) -> None:
        if self.number > self.of:
            raise UserError(f"There is no booth {self.number} of {self.of}.")

    def next_participant(self, used: Collection[str]) -> str:
        """This booth's first id that is not among those `used`."""
        taken = {name_key(name) for name in used}
        names = (f"{self.prefix}{number:03}" for number in count(1))
        return next(name for name in names if name_key(name) not in taken)

    def next_slot(self, taken: Collection[int]) -> int:
        """This booth's first free place in the counterbalancing, from 0.

        Booths share out each round of places, and shift by one each round so that no booth keeps one button side.
        """
        slots = (turn * self.of + (self.number - 1 + turn) % self.of for turn in count())
        return next(slot for slot in slots if slot not in taken)


class ListeningSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """Sessions store these, so removing or renaming one needs a migration."""

    # The design
    levels: dict[str, tuple[str, ...]] = {}  # the order of a factor's levels, where it is not the sorted one
    ordered: dict[str, bool] = {}  # whether a factor is a scale, where that differs from "its levels are numbers"
    units: dict[str, str] = {}  # of a numeric cue or covariate, such as "ms"
    between: tuple[str, ...] = ()  # factors of which each participant hears one level
    participant_fields: tuple[str, ...] = ("group",)  # asked at the start; "group" gets its own weights
    covariates: tuple[str, ...] = ()  # participant fields, such as age, that may shift each weight

    # The answers
    answer_kind: AnswerKind = AnswerKind.CHOICE
    labels: Labels = LABELS  # as stored in the data; of two, positive weights favour the first, a scale's high end
    reference_label: str = ""  # what three categories or more are compared with; empty for the second
    lowest: int | None = None  # the ends of a rating scale or a slider; None for 1 to 6, and 0 to 100
    highest: int | None = None
    former_labels: dict[str, str] = {}  # the present name of each label that answers may be stored under
    buttons: dict[str, str] = {}  # what the participant reads for a label, if not the label itself
    keys: tuple[str, ...] = TWO_KEYS  # from left to right; they hold only if there is one for each button
    replay_key: str = "R"
    counterbalance_sides: bool = True

    # The method
    method: LearnerMethod = LearnerMethod.BAYES
    target_rmse: Annotated[float, Meta(ge=0, le=0.5)] | None = None  # None for the method's own rule, 0 for none
    min_trials: TrialCount = 16
    max_trials: TrialCount = 128
    repetitions: TrialCount = 0  # of each condition by the balanced method; 0 for as many as fit in max_trials
    use_earlier_listeners: bool = True
    lapses: bool = True
    reference_scenario: str = ""  # a table of probabilities to compare with, relative to the project

    # The session
    volume_check: bool = True
    practice_trials: TrialCount = 0  # drawn from the test stimuli, if no stimulus has the role "practice"
    filler_every: TrialCount = 4  # one filler after this many test trials; 0 for none
    catch_every: TrialCount = 16
    break_every: TrialCount = 0
    replay_limit: Annotated[int, Meta(ge=0, le=99)] = 2
    pause_before: Seconds = 0.5  # of silence before each sound
    pause_after: Seconds = 0.2  # after each answer
    timeout: Seconds = 0.0  # from the sound's end; 0 waits for ever
    early_answers: bool = False
    show_progress: bool = True
    allow_level_differences: bool = False  # between the test sounds and the others

    blocks: Annotated[tuple[Block, ...], Meta(max_length=MAX_BLOCKS)] = ()  # none for a study with one block
    texts: Texts = field(default_factory=Texts)
    exclusion: Exclusion = field(default_factory=Exclusion)
    booth: Booth = field(default_factory=Booth)

    def __post_init__(self) -> None:
        self._check_labels()
        self._check_keys()
        self._check_blocks()
        if self.max_trials < 1:
            raise UserError("A session needs at least one trial.")

    def _check_labels(self) -> None:
        labels = self.scale.labels
        if len({self.button(label) for label in labels}) < len(labels):
            raise UserError("The response buttons must read differently.")

    def _check_blocks(self) -> None:
        names = [name_key(block.name) for block in self.blocks]
        if not all(names) or len(set(names)) < len(names):
            raise UserError("Each block needs a name of its own.")

    def _check_keys(self) -> None:
        keys = [key.title() for key in (*self.response_keys, self.replay_key)]
        for key in keys:
            is_character = len(key) == 1 and not key.isspace()
            if not is_character and key not in NAMED_KEYS:
                raise UserError(f"“{key}” is not a key. Use one character, or one of {', '.join(NAMED_KEYS)}.")
        if self.answer_kind == AnswerKind.SLIDER:
            keys += ["Left", "Right"]
        if len(set(keys)) < len(keys):
            raise UserError("The response keys and the replay key must all differ.")

    @property
    def scale(self) -> Scale:
        """What a listener can answer."""
        if self.answer_kind == AnswerKind.CHOICE:
            return Scale(self.labels, reference=self.reference_label if len(self.labels) > 2 else "")
        lowest, highest = _USUAL_ENDS[self.answer_kind]
        lowest = lowest if self.lowest is None else self.lowest
        highest = highest if self.highest is None else self.highest
        return Scale(self.labels, self.answer_kind, lowest, highest)

    @property
    def response_keys(self) -> tuple[str, ...]:
        """A key for each button, from left to right. A slider has none, since the arrow keys move it."""
        scale = self.scale
        return self.keys if len(self.keys) == button_count(scale) else usual_keys(scale)

    def with_scale(self, scale: Scale) -> "ListeningSettings":
        lowest, highest = (scale.lowest, scale.highest) if scale.is_ordered else (None, None)
        return replace(
            self,
            answer_kind=scale.kind,
            labels=scale.labels,
            reference_label=scale.reference,
            lowest=lowest,
            highest=highest,
        )

    @property
    def all_blocks(self) -> tuple[Block, ...]:
        """The blocks in their order. A study that lists none has one."""
        return self.blocks or (Block(MAIN_BLOCK),)

    def blocks_of(self, visit: int, group: str) -> list[Block]:
        """The blocks that someone in this group has on this visit."""
        return [
            block
            for block in self.all_blocks
            if (not block.visits or visit in block.visits) and name_key(block.group) in ("", name_key(group))
        ]

    def for_block(self, block: Block) -> "ListeningSettings":
        """These settings, with the block's own method and counts."""
        return replace(
            self,
            method=block.method or self.method,
            repetitions=self.repetitions if block.repetitions is None else block.repetitions,
            max_trials=block.max_trials or self.max_trials,
        )

    @property
    def typed_fields(self) -> list[str]:
        """The participant fields that the experimenter fills in. The app assigns the between-participant factors."""
        return [name for name in self.participant_fields if name not in self.between]

    @property
    def learners_target(self) -> TargetRmse:
        """`target_rmse` as a Learner takes it."""
        if self.target_rmse is None:
            return OWN_RULE
        return self.target_rmse or None

    @property
    def can_stop_early(self) -> bool:
        """Whether a session may end before `max_trials`."""
        return self.method != LearnerMethod.BALANCED and self.target_rmse != 0 and self.min_trials < self.max_trials

    @property
    def renamed_labels(self) -> dict[str, str]:
        """The `former_labels` that still hold, though `labels` may have been edited by hand."""
        return {old: new for old, new in self.former_labels.items() if new in self.labels and old not in self.labels}

    def button(self, label: str) -> str:
        """What the participant reads on a label's button."""
        return self.buttons.get(label) or label

    def modelled_in(self, labels: Labels) -> str:
        """Which of a session's own labels is the modelled response, though they were renamed or swapped since."""
        first, second, *_ = labels
        swapped = first == self.labels[1] or second == self.labels[0]
        return second if swapped else first
