"""A session as the participant meets it: what the screen shows, when the sound plays, and when an answer counts.

A session is written as one generator that reads from top to bottom, and yields whenever it has to wait. The window
calls `tick` to move it on, so nothing here blocks.
"""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from msgspec import structs

from lingual_al.audio.playback import Playback, Player
from lingual_al.audio.reading import Source, read_channels
from lingual_al.errors import UserError, explain
from lingual_al.project.sessions import Answer, timestamp
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.listening.participants.expected import is_right
from lingual_al.workflows.listening.sessions.blocks import Trial
from lingual_al.workflows.listening.sessions.trials import SessionTrials

R = TypeVar("R")
Waiting = Generator[None, None, R]  # yields whenever it has to wait
Press = Literal["answer", "play", "proceed"]

DOUBLE_PRESS_SECONDS = 0.4
TIMEOUT_NOTICE_SECONDS = 1.5
RIGHT_FEEDBACK_SECONDS = 0.8
WRONG_FEEDBACK_SECONDS = 1.8  # long enough to find the right answer


class _LoadedSound(NamedTuple):
    samples: np.ndarray
    rate: int  # Hz


class _UnheardError(Exception):
    """The output was muted before a trial had its answer."""


@dataclass(frozen=True)
class Screen:
    """All that the participant sees."""

    # A notice has a button, and a message has none.
    kind: Literal["message", "notice", "volume", "trial", "exposure"] = "message"
    text: str = ""
    allowed: frozenset[Press] = frozenset()
    playing: bool = False
    trial: int = 0  # its number
    buttons: dict[str, str] = field(default_factory=dict)  # the stimulus's own, by label
    chosen: str | None = None  # the answer, shown only once it is stored
    expected: str = ""  # shown as feedback
    feedback: str = ""


class Procedure:
    """Runs a person's session. Call `tick` every few milliseconds; neither it nor `press` waits for the disk."""

    def __init__(self, trials: SessionTrials, player: Player) -> None:
        self.trials = trials
        self.settings = trials.study.settings
        self.screen = Screen()
        self.trial: Trial | None = None
        self.problem = ""  # for the experimenter: why the session paused itself
        self.awaits_sound = False  # while the output is muted
        self.over = False
        self._player = player
        self._device = trials.answers[-1].device if trials.answers else ""  # the one whose volume has been set
        self._needs_device = False
        self._pressed: Press | None = None
        self._pressed_label = ""
        self._pressed_at = -np.inf
        self._says_resumed = bool(trials.answers)
        self._worker = ThreadPoolExecutor(1, "session")
        self._steps: Waiting[None] | None = self._session()

    @property
    def paused(self) -> bool:
        return self._steps is None and not self.over

    def tick(self) -> None:
        """Move the session on as far as it can go without waiting."""
        if self._steps is None:
            return
        try:
            if self._needs_device and self._player.lost:
                raise UserError(f"{self._device} was lost. Plug it in again or choose another output, then continue.")
            next(self._steps)
        except StopIteration:
            self._steps = None
            self.over = True
        except Exception as error:  # whatever it is, the participant must not see it or go on unrecorded
            self.fail(error)

    def fail(self, error: Exception) -> None:
        """Pause, and tell the experimenter why."""
        self.pause()
        self.problem = explain(error)

    def press(self, press: Press, label: str = "") -> None:
        """A key or button went down just now, for an answer with its label. The screen must allow it."""
        self.tick()
        now = self._player.now()
        if press in self.screen.allowed and now - self._pressed_at >= DOUBLE_PRESS_SECONDS:
            self._pressed = press
            self._pressed_label = label
            self._pressed_at = now
            self.tick()

    def pause(self) -> None:
        """A trial that has no answer yet is played again afterwards."""
        if self._steps:
            self._steps = None
            self._needs_device = False
            self.awaits_sound = False
            self._pressed = None
            self._player.stop()
            self.screen = Screen(text=self.settings.texts.paused)

    def go_on(self) -> None:
        """Continue after a pause, beginning with the instructions."""
        if self.paused:
            self.problem = ""
            self._steps = self._session()

    def close(self) -> None:
        """Stop, and wait until an answer that is being stored is on the disk."""
        self.pause()
        self._worker.shutdown()

    def _session(self) -> Waiting[None]:
        device = yield from self._aside(self._player.open)
        self._needs_device = True
        if self.settings.volume_check and device.name != self._device:
            yield from self._volume_check()
        self._device = device.name
        yield from self._all_trials()

    def _all_trials(self) -> Waiting[None]:
        previous = None
        while trial := (yield from self._aside(self.trials.upcoming)):
            self.trial = trial
            for text in self._to_read_before(trial, previous):
                yield from self._notice(text)
            yield from self._trial(trial)
            previous = trial
        self.screen = Screen(text=self.settings.texts.end)

    def _to_read_before(self, trial: Trial, previous: Trial | None) -> list[str]:
        """`previous` is None at the start, and after a pause or a stop, when the instructions are read again."""
        texts, block = self.settings.texts, trial.block
        notices = []
        if previous is None:
            # The project's own text, because a session that an earlier version began has only the English one.
            resumed = self.trials.project.settings.listening.texts.resumed if self._says_resumed else ""
            opening = "\n\n".join(filter(None, [resumed, texts.instructions]))
            notices = list(filter(None, [opening, block.instructions])) or [""]
        elif previous.block != block:
            notices = [block.instructions or texts.next_block]
        return [*notices, trial.notice] if trial.notice else notices

    def _volume_check(self) -> Waiting[None]:
        sound = yield from self._aside(self._load, self.trials.volume_stimulus)
        playback = None
        while True:
            if self._player.muted:
                playback = None
                yield from self._await_sound()
            press = self._take_press()
            if press == "proceed":
                break
            if press == "play":
                playback = self._player.play(sound.samples, sound.rate)
            allowed: set[Press] = {"play", "proceed"} if playback else {"play"}
            playing = playback is not None and not playback.finished
            self.screen = Screen("volume", self.settings.texts.volume, frozenset(allowed), playing)
            yield
        self._player.stop()
        self.screen = Screen()

    def _notice(self, text: str) -> Waiting[None]:
        self.screen = Screen("notice", text, frozenset(["proceed"]))
        while not self._take_press():
            yield
        self.screen = Screen()

    def _await_sound(self) -> Waiting[None]:
        self._player.stop()
        self._pressed = None
        self.screen = Screen(text=self.settings.texts.muted)
        self.awaits_sound = True
        while self._player.muted:
            yield
        self.awaits_sound = False

    def _recover_from_muting(self) -> Waiting[None]:
        """The participant says when to go on, since a volume that has only just left zero is still inaudible."""
        yield from self._await_sound()
        if self.settings.volume_check:
            yield from self._volume_check()
        else:
            yield from self._notice(self.settings.texts.muted)

    def _trial(self, trial: Trial) -> Waiting[None]:
        self._says_resumed = False
        while True:
            try:
                answer, playback = yield from self._present(trial)
                break
            except _UnheardError:
                yield from self._recover_from_muting()
        yield from self._aside(self.trials.record, answer)

        pause = self._show_outcome(trial, answer.label)
        while not playback.finished:  # an early answer does not cut the sound short
            yield
        yield from self._until(self._player.now() + pause)

    def _present(self, trial: Trial) -> Waiting[tuple[Answer, Playback]]:
        """Play a trial, and return its answer, not yet stored, with the last playing of its sound."""
        stimulus = trial.stimulus
        kind: Literal["trial", "exposure"] = "exposure" if trial.role == "exposure" else "trial"
        at_rest = Screen(kind, stimulus.text, trial=trial.number, buttons=stimulus.buttons)
        self.screen = at_rest
        due = self._player.now() + self.settings.pause_before - (self._player.latency or 0)
        sound = yield from self._aside(self._load, stimulus)
        yield from self._until(due)

        playbacks = [self._player.play(sound.samples, sound.rate)]
        label = None
        if kind == "exposure":
            yield from self._await_end(playbacks)
        else:
            label = yield from self._await_answer(sound, playbacks)
        self.screen = at_rest
        return self._with_measures(self._answer(trial, label), sound, playbacks), playbacks[-1]

    def _show_outcome(self, trial: Trial, label: str | None) -> float:
        """Show what came of a trial that has been stored. Returns for how many seconds."""
        settings, expected = self.settings, trial.stimulus.expected
        if trial.role == "exposure":
            return settings.pause_after
        if label is None:
            self.screen = Screen(text=settings.texts.timeout)
            return TIMEOUT_NOTICE_SECONDS
        self.screen = replace(self.screen, chosen=label)
        if not (trial.block.feedback and expected):
            return settings.pause_after
        right = is_right(settings.scale, label, expected)
        feedback = settings.texts.right if right else settings.texts.wrong
        self.screen = replace(self.screen, expected=expected, feedback=feedback)
        return settings.pause_after + (RIGHT_FEEDBACK_SECONDS if right else WRONG_FEEDBACK_SECONDS)

    def _await_end(self, playbacks: list[Playback]) -> Waiting[None]:
        while True:
            self._check_heard(playbacks[-1])
            self.screen = replace(self._trial_screen(playbacks), allowed=frozenset())
            if _has_come(playbacks[-1].end, self._player.now()):
                return
            yield

    def _await_answer(self, sound: _LoadedSound, playbacks: list[Playback]) -> Waiting[str | None]:
        """The answer's label, or None after a time-out. Each replay is added to `playbacks`."""
        while True:
            self._check_heard(playbacks[-1])
            press = self._take_press()
            if press == "answer":
                return self._pressed_label
            if self._timed_out(playbacks[-1]):
                return None
            if press == "play":
                playbacks.append(self._player.play(sound.samples, sound.rate))
            self.screen = self._trial_screen(playbacks)
            yield

    def _check_heard(self, playback: Playback) -> None:
        if playback.was_muted or self._player.muted:
            raise _UnheardError

    def _trial_screen(self, playbacks: list[Playback]) -> Screen:
        first, latest = playbacks[0], playbacks[-1]
        if latest.error:
            raise latest.error
        now = self._player.now()
        begun = _has_come(first.onset, now)
        ended = _has_come(latest.end, now)
        allowed: set[Press] = set()
        if ended or (begun and self.settings.early_answers):
            allowed.add("answer")
        replays = len(playbacks) - 1
        if ended and replays < self.settings.replay_limit:
            allowed.add("play")
        return replace(self.screen, allowed=frozenset(allowed), playing=latest.position > 0 and not ended)

    def _timed_out(self, playback: Playback) -> bool:
        end = playback.end
        if not self.settings.timeout or end is None:
            return False
        return self._player.now() > end + self.settings.timeout

    def _answer(self, trial: Trial, label: str | None) -> Answer:
        return Answer(
            session=self.trials.session.id,
            trial=trial.number,
            levels=trial.stimulus.levels,
            label=label,
            file=trial.stimulus.file,
            item=trial.stimulus.item,
            role=trial.role,
            expected=trial.stimulus.expected,
            answered=timestamp(),
        )

    def _with_measures(self, answer: Answer, sound: _LoadedSound, playbacks: list[Playback]) -> Answer:
        """Add the reaction times, which run from the first playback, and how the sound was played."""
        rt_onset = rt_end = None
        onset = playbacks[0].onset
        if answer.label is not None and onset is not None:
            rt_onset = self._pressed_at - onset
            rt_end = rt_onset - len(sound.samples) / sound.rate
        return structs.replace(
            answer,
            rt_onset=rt_onset,
            rt_end=rt_end,
            replays=len(playbacks) - 1,
            dropouts=sum(playback.dropouts for playback in playbacks),
            device=self._device,
        )

    def _load(self, stimulus: Stimulus) -> _LoadedSound:
        self.trials.project.check_in_place()  # or a moved project would be reported as a missing sound
        samples, rate = read_channels(Source(self.trials.project.path / stimulus.file))
        return _LoadedSound(samples, rate)

    def _take_press(self) -> Press | None:
        press = self._pressed
        self._pressed = None
        return press

    def _until(self, time: float) -> Waiting[None]:
        while self._player.now() < time:
            yield

    def _aside(self, work: Callable[..., R], *arguments: object) -> Waiting[R]:
        """One worker does all slow work in order, so an answer is stored even if a pause follows at once."""
        future = self._worker.submit(work, *arguments)
        while not future.done():
            yield
        return future.result()


def _has_come(moment: float | None, now: float) -> bool:
    """A playback's onset and end are None until the device has reported them."""
    return moment is not None and now >= moment
