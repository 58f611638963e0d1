"""Which trial comes next. It follows from the stored answers alone, so a session resumes exactly where it was."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import SessionPlan
from lingual_al.project.sessions import Answer, Ending, Role, Session
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.listening.participants.conduct import measure_conduct
from lingual_al.workflows.listening.sessions.replay import between_levels, fresh_learner, heard_conditions, told_trials
from lingual_al.workflows.listening.stimuli.study import Study

# Each role draws from its own stream of random numbers. Stored sessions resume by these, so they must not change.
_STREAMS: dict[Role, int] = {"test": 1, "practice": 2, "filler": 3, "catch": 4}


@dataclass(frozen=True)
class Trial:
    """One sound to play and have answered."""

    number: int  # from 1, counting trials of every role
    role: Role
    stimulus: Stimulus
    notice: str = ""  # to be read first, such as the call to take a break


@dataclass(frozen=True)
class SessionProgress:
    """The counts of a session so far."""

    answers: int  # of every role
    tests: int
    max_tests: int
    timeouts: int  # of every role
    replays: int
    dropouts: int
    catches: int
    catches_right: int


class SessionTrials:
    """One session's trials. Its methods read and write the disk; `progress` and `ended` may be read at any time."""

    def __init__(self, project: Project, study: Study, session: Session, plan: SessionPlan) -> None:
        self.project = project
        self.study = study
        self.session = session
        self.plan = plan
        self.answers = sessions.answers_of(project, session.id)
        self.ended = session.ended
        self._learner = fresh_learner(session, plan)
        self._fillers = self._stimuli_with_role("filler")
        self._catches = self._stimuli_with_role("catch")
        self._practice = self._practice_stimuli()
        self._tell_learner(self.answers)
        self.progress = self._count_progress()

    @property
    def volume_stimulus(self) -> Stimulus:
        """A sound at the study's own level; no test sound, if there is any other."""
        candidates = self._practice or self._fillers or self._borrow_test_stimuli(1)
        return candidates[0]

    def upcoming(self) -> Trial | None:
        """The next trial; or None, once the session's end has been stored."""
        settings = self.study.settings
        number = len(self.answers) + 1
        done = Counter(answer.role for answer in self.answers)
        if done["practice"] < len(self._practice):
            notice = settings.texts.practice if number == 1 else ""
            return Trial(number, "practice", self._practice[done["practice"]], notice)
        if self._fillers and _is_due(settings.filler_every, done["filler"], done["test"]):
            return Trial(number, "filler", self._draw(self._fillers, "filler", done["filler"]))
        if self._catches and _is_due(settings.catch_every, done["catch"], done["test"]):
            return Trial(number, "catch", self._draw(self._catches, "catch", done["catch"]))
        stop_reason = self._learner.stop_reason
        if stop_reason:
            self.end(Ending(stop_reason))
            return None
        return Trial(number, "test", self._next_test_stimulus(number), self._notice_after(done["test"]))

    def record(self, answer: Answer) -> None:
        """Store an answer, and only then learn from it."""
        sessions.add_answer(self.project, answer)
        self.answers.append(answer)
        self._tell_learner([answer])
        self.progress = self._count_progress()

    def end(self, ending: Ending) -> None:
        sessions.end_session(self.project, self.session.id, ending)
        self.ended = ending

    def _tell_learner(self, answers: Sequence[Answer]) -> None:
        for trial in told_trials(self._learner, answers):
            self._learner.tell(trial.condition, trial.response, item=trial.item)

    def _count_progress(self) -> SessionProgress:
        conduct = measure_conduct(self.answers)
        return SessionProgress(
            answers=len(self.answers),
            tests=conduct.trials,
            max_tests=self.study.settings.max_trials,
            timeouts=sum(answer.label is None for answer in self.answers),
            replays=conduct.replays,
            dropouts=conduct.dropouts,
            catches=conduct.catches,
            catches_right=conduct.catches_right,
        )

    def _next_test_stimulus(self, number: int) -> Stimulus:
        """The learner chooses the condition and item. Of their takes, one of the least heard is played."""
        condition = self._learner.ask()
        takes = self.study.candidates(condition, self._learner.ask_item(condition))
        shuffled = [takes[index] for index in self._random("test", number).permutation(len(takes))]
        times_heard = Counter(answer.file for answer in self.answers)
        return min(shuffled, key=lambda take: times_heard[take.file])

    def _notice_after(self, tests_done: int) -> str:
        settings = self.study.settings
        if tests_done == 0:
            return settings.texts.start if self._practice else ""
        if settings.break_every and tests_done % settings.break_every == 0:
            return settings.texts.rest
        return ""

    def _stimuli_with_role(self, role: Role) -> list[Stimulus]:
        """Those with another participant's level of a between-participant factor are left out."""
        assigned = between_levels(self.study.settings, self.session)
        return [
            stimulus
            for stimulus in self.study.with_role(role)
            if all(stimulus.levels.get(factor, level) == level for factor, level in assigned.items())
        ]

    def _practice_stimuli(self) -> list[Stimulus]:
        listed = self._stimuli_with_role("practice")
        if not listed:
            return self._borrow_test_stimuli(self.study.settings.practice_trials)
        return [self._draw(listed, "practice", turn) for turn in range(len(listed))]

    def _draw(self, stimuli: Sequence[Stimulus], role: Role, turn: int) -> Stimulus:
        """Every sound of a role comes once before any comes again."""
        cycle, position = divmod(turn, len(stimuli))
        order = self._random(role, cycle).permutation(len(stimuli))
        return stimuli[int(order[position])]

    def _borrow_test_stimuli(self, count: int) -> list[Stimulus]:
        """Test sounds for practice, spread over the conditions that this participant will hear."""
        random = self._random("practice", 0)
        conditions = random.permutation(heard_conditions(self.study.design, self.study.settings, self.session))
        borrowed = []
        for condition in np.resize(conditions, count):
            candidates = self.study.candidates(int(condition), None)
            borrowed.append(candidates[random.integers(len(candidates))])
        return borrowed

    def _random(self, role: Role, turn: int) -> np.random.Generator:
        return np.random.default_rng([self.session.seed, turn, _STREAMS[role]])


def _is_due(every: int, done: int, tests_done: int) -> bool:
    """Whether a filler or catch trial is owed, if one follows `every` test trials. With 0 there are none."""
    return every > 0 and done < tests_done // every
