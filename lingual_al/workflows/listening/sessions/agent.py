"""A virtual agent in the listener's seat."""

import numpy as np

from lingual_al.cues.agents import Agent
from lingual_al.project.sessions import Ending
from lingual_al.workflows.listening.sessions.blocks import Trial
from lingual_al.workflows.listening.sessions.procedure import Procedure, Screen, Waiting


class AgentProcedure(Procedure):
    """It needs no sound, reads no instructions, and takes `seconds` over each trial."""

    seconds = 0.5

    def close(self) -> None:
        super().close()
        if not self.trials.ended:
            self.trials.end(Ending.STOPPED)

    def _session(self) -> Waiting[None]:
        self._agent = Agent(np.array(self.trials.plan.truth), self.trials.session.seed, self.settings.scale)
        yield from self._all_trials()

    def _to_read_before(self, trial: Trial, previous: Trial | None) -> list[str]:
        return []

    def _trial(self, trial: Trial) -> Waiting[None]:
        design = self.trials.study.design
        condition = design.index(trial.stimulus.levels)
        self.screen = Screen("trial", design.name(condition), trial=trial.number)
        yield from self._until(self._player.now() + self.seconds / 2)
        label = self.settings.scale.label_of(self._agent.answer(condition, trial.number))
        yield from self._aside(self.trials.record, self._answer(trial, label))
        self.screen = Screen("trial", design.name(condition), trial=trial.number, chosen=label)
        yield from self._until(self._player.now() + self.seconds / 2)
