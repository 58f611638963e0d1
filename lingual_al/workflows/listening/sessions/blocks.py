"""Which trial of a block comes next. It follows from the stored answers alone, so a block resumes exactly."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lingual_al.cues.methods import StopReason
from lingual_al.project.session_plans import SessionPlan
from lingual_al.project.sessions import Answer, Role, Session
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.listening.sessions.replay import between_levels, fresh_learner, told_trials
from lingual_al.workflows.listening.sessions.schedule import Schedule
from lingual_al.workflows.listening.stimuli.study import Study

# Each use draws from its own stream of random numbers. Stored sessions resume by these, so they must not change.
_STREAMS: dict[Role, int] = {"test": 1, "practice": 2, "filler": 3, "catch": 4, "training": 5, "exposure": 6}
_FILLER_PLACES, _CATCH_PLACES = 7, 8


@dataclass(frozen=True)
class Trial:
    """One sound to play and, unless it is for exposure, to have answered."""

    number: int  # from 1, counting the session's trials of every role
    role: Role
    stimulus: Stimulus
    block: Block
    notice: str = ""  # to be read first, such as the call to take a break


def for_participant(stimuli: Sequence[Stimulus], study: Study, session: Session) -> list[Stimulus]:
    """Those with another participant's level of a between-participant factor are left out."""
    assigned = between_levels(study.settings, session)
    return [
        stimulus
        for stimulus in stimuli
        if all(stimulus.levels.get(factor, level) == level for factor, level in assigned.items())
    ]


class BlockTrials:
    """What every kind of block keeps count of."""

    most: int  # of its own trials, which leaves out practice, fillers and catch trials

    def __init__(self, study: Study, block: Block, session: Session, plan: SessionPlan) -> None:
        self.block = block
        self._study = study.for_block(block)
        self._seed = plan.seed_of(block.name, session.seed)
        self._played: Counter[str] = Counter()  # by role

    @property
    def done(self) -> int:
        return self._played[self.block.kind]

    @property
    def volume_stimulus(self) -> Stimulus:
        """A sound at the study's own level."""
        raise NotImplementedError

    def upcoming(self, number: int) -> Trial | None:
        """The session's trial with this number; or None if the block is over."""
        raise NotImplementedError

    def tell(self, answers: Sequence[Answer]) -> None:
        """Take note of this block's own answers."""
        self._played.update(answer.role for answer in answers)

    def _break_notice(self) -> str:
        settings = self._study.settings
        is_due = settings.break_every and self.done and self.done % settings.break_every == 0
        return settings.texts.rest if is_due else ""

    def _random(self, role: Role, turn: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, turn, _STREAMS[role]])


class PassesBlock(BlockTrials):
    """Training or exposure: every sound once in each pass, in a new order each time."""

    def __init__(self, study: Study, block: Block, session: Session, plan: SessionPlan) -> None:
        super().__init__(study, block, session, plan)
        planned = plan.planned(block.name)
        files = set(planned.files if planned else ())
        sounds = [sound for sound in for_participant(self._study.sounds, study, session) if sound.file in files]
        self._sounds = sorted(sounds, key=lambda sound: (sound.file, sound.item))  # the table may be sorted anew
        self._role: Role = "training" if block.kind == BlockKind.TRAINING else "exposure"
        self.most = len(sounds) * (block.repetitions or 1)

    @property
    def volume_stimulus(self) -> Stimulus:
        return self._sounds[0]

    def upcoming(self, number: int) -> Trial | None:
        if self.done >= self.most:
            return None
        turn, position = divmod(self.done, len(self._sounds))
        return Trial(number, self._role, self._sounds[self._order(turn)[position]], self.block, self._break_notice())

    def _order(self, turn: int) -> np.ndarray:
        """A pass does not begin with the sound that ended the one before."""
        count = len(self._sounds)
        order = self._random(self._role, turn).permutation(count)
        if turn and count > 2 and order[0] == self._random(self._role, turn - 1).permutation(count)[-1]:
            order[[0, 1]] = order[[1, 0]]
        return order


class LearnerBlock(BlockTrials):
    """A test block: the trials that its learner chooses, with fillers and catch trials among them."""

    def __init__(
        self, study: Study, block: Block, session: Session, plan: SessionPlan, *, practice: bool, fewest_catches: int
    ) -> None:
        super().__init__(study, block, session, plan)
        settings = self._study.settings
        self._learner = fresh_learner(session, plan, block.name)
        self.most = self._learner.max_trials
        self._times_heard: Counter[str] = Counter()  # by file
        self._fillers = for_participant(self._study.with_role("filler"), study, session)
        self._catches = for_participant(self._study.with_role("catch"), study, session)
        listed_practice = for_participant(self._study.with_role("practice"), study, session)
        self._practice = self._practice_stimuli(listed_practice) if practice else []

        fixed = plan.has_fixed_intervals
        shortest = self._learner.min_trials if settings.can_stop_early else self.most
        self._filler_schedule = Schedule(settings.filler_every, self._seed, _FILLER_PLACES, fixed)
        self._catch_schedule = Schedule(
            settings.catch_every, self._seed, _CATCH_PLACES, fixed, fewest_catches, max(shortest, 1)
        )

    @property
    def volume_stimulus(self) -> Stimulus:
        """No test sound, if there is any other."""
        candidates = self._practice or self._fillers or self._borrow_test_stimuli(1)
        return candidates[0]

    @property
    def stop_reason(self) -> StopReason | None:
        return self._learner.stop_reason

    def upcoming(self, number: int) -> Trial | None:
        texts, played = self._study.settings.texts, self._played
        if played["practice"] < len(self._practice):
            notice = "" if played["practice"] else texts.practice
            return Trial(number, "practice", self._practice[played["practice"]], self.block, notice)
        follows_practice = self._practice and played.total() == len(self._practice)
        notice = texts.start if follows_practice else ""
        at_end = self.stop_reason is not None
        if self._fillers and self._filler_schedule.is_due(played["filler"], self.done, at_end=at_end):
            return Trial(number, "filler", self._draw(self._fillers, "filler", played["filler"]), self.block, notice)
        if self._catches and self._catch_schedule.is_due(played["catch"], self.done, at_end=at_end):
            return Trial(number, "catch", self._draw(self._catches, "catch", played["catch"]), self.block, notice)
        if at_end:
            return None
        return Trial(number, "test", self._next_test_stimulus(number), self.block, notice or self._break_notice())

    def tell(self, answers: Sequence[Answer]) -> None:
        super().tell(answers)
        self._times_heard.update(answer.file for answer in answers)
        for trial in told_trials(self._learner, answers, self.block.name):
            self._learner.tell(trial.condition, trial.response, item=trial.item)

    def _next_test_stimulus(self, number: int) -> Stimulus:
        """The learner chooses the condition and item. Of their takes, one of the least heard is played."""
        condition = self._learner.ask()
        takes = self._study.candidates(condition, self._learner.ask_item(condition))
        shuffled = [takes[index] for index in self._random("test", number).permutation(len(takes))]
        return min(shuffled, key=lambda take: self._times_heard[take.file])

    def _practice_stimuli(self, listed: Sequence[Stimulus]) -> list[Stimulus]:
        if not listed:
            return self._borrow_test_stimuli(self._study.settings.practice_trials)
        return [self._draw(listed, "practice", turn) for turn in range(len(listed))]

    def _draw(self, stimuli: Sequence[Stimulus], role: Role, turn: int) -> Stimulus:
        """Every sound of a role comes once before any comes again."""
        cycle, position = divmod(turn, len(stimuli))
        order = self._random(role, cycle).permutation(len(stimuli))
        return stimuli[int(order[position])]

    def _borrow_test_stimuli(self, count: int) -> list[Stimulus]:
        """Test sounds for practice, spread over the conditions that this participant will hear."""
        random = self._random("practice", 0)
        borrowed = []
        for condition in np.resize(random.permutation(self._learner.conditions), count):
            candidates = self._study.candidates(int(condition), None)
            borrowed.append(candidates[random.integers(len(candidates))])
        return borrowed
