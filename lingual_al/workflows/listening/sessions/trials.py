"""A session's way through its blocks, and the storing of its answers."""

import math
from dataclasses import dataclass

from msgspec.structs import replace

from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import SessionPlan
from lingual_al.project.sessions import Answer, Ending, Session
from lingual_al.project.settings.blocks import BlockKind
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.listening.participants.conduct import Conduct, measure_conduct
from lingual_al.workflows.listening.sessions.blocks import BlockTrials, LearnerBlock, PassesBlock, Trial
from lingual_al.workflows.listening.sessions.schedule import FEWEST_CATCHES
from lingual_al.workflows.listening.stimuli.study import Study


@dataclass(frozen=True)
class SessionProgress:
    """The counts of a session so far."""

    answers: int  # of every role
    done: int  # of `total`; a block that stopped early counts in full
    total: int  # the most trials of all blocks, without practice, fillers and catch trials
    block: str
    block_number: int  # from 1
    blocks: int
    block_done: int
    block_most: int
    timeouts: int  # of every role
    conduct: Conduct


class SessionTrials:
    """One session's trials. Its methods read and write the disk; `progress` and `ended` may be read at any time."""

    def __init__(
        self, project: Project, study: Study, session: Session, plan: SessionPlan, *, resuming: bool = False
    ) -> None:
        self.project = project
        self.study = study
        self.session = session
        self.plan = plan
        self.answers = sessions.answers_of(project, session.id)
        self.ended = session.ended
        self.resumed_after = len(self.answers) if resuming else None  # trials
        self._resumptions = self.answers[-1].resumed + 1 if self.answers else 0
        self._blocks = _blocks_of(study, session, plan)
        names = [each.block.name for each in self._blocks]
        self._place = names.index(self.answers[-1].block) if self.answers else 0
        self._current.tell([answer for answer in self.answers if answer.block == names[self._place]])
        self.progress = self._count_progress()

    @property
    def volume_stimulus(self) -> Stimulus:
        return self._current.volume_stimulus

    def upcoming(self) -> Trial | None:
        """The next trial; or None, once the session's end has been stored."""
        number = len(self.answers) + 1
        trial = self._current.upcoming(number)
        while trial is None and self._current is not self._blocks[-1]:
            self._place += 1
            self.progress = self._count_progress()
            trial = self._current.upcoming(number)
        if trial is None:
            self.end(self._ending())
        return trial

    def record(self, answer: Answer) -> None:
        """Store the answer to the upcoming trial, and only then learn from it."""
        answer = replace(answer, block=self._current.block.name, resumed=self._resumptions)
        sessions.add_answer(self.project, answer)
        self.answers.append(answer)
        self._current.tell([answer])
        self.progress = self._count_progress()

    def end(self, ending: Ending) -> None:
        sessions.end_session(self.project, self.session.id, ending)
        self.ended = ending

    @property
    def _current(self) -> BlockTrials:
        return self._blocks[self._place]

    def _ending(self) -> Ending:
        last = self._current
        if len(self._blocks) == 1 and isinstance(last, LearnerBlock) and last.stop_reason:
            return Ending(last.stop_reason)
        return Ending.COMPLETE

    def _count_progress(self) -> SessionProgress:
        current = self._current
        return SessionProgress(
            answers=len(self.answers),
            done=sum(each.most for each in self._blocks[: self._place]) + current.done,
            total=sum(each.most for each in self._blocks),
            block=current.block.name,
            block_number=self._place + 1,
            blocks=len(self._blocks),
            block_done=current.done,
            block_most=current.most,
            timeouts=sum(answer.label is None and answer.role != "exposure" for answer in self.answers),
            conduct=measure_conduct(self.answers, self.study.settings.scale),
        )


def _blocks_of(study: Study, session: Session, plan: SessionPlan) -> list[BlockTrials]:
    """Practice comes before the first test block, and the test blocks share out the fewest catch trials."""
    blocks = [block for block in plan.settings.all_blocks if not plan.blocks or plan.planned(block.name)]
    tests = [block for block in blocks if block.kind == BlockKind.TEST]
    made: list[BlockTrials] = []
    for block in blocks:
        if block in tests:
            fewest = math.ceil(FEWEST_CATCHES / len(tests))
            made.append(LearnerBlock(study, block, session, plan, practice=block == tests[0], fewest_catches=fewest))
        else:
            made.append(PassesBlock(study, block, session, plan))
    return made
