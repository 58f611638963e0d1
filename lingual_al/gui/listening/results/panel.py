"""The overview: live beside a running session, and on the Results page."""

from collections.abc import Callable
from itertools import zip_longest

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import column, label
from lingual_al.gui.widgets.figure_view import FigureView
from lingual_al.jobs import Runner
from lingual_al.workflows.listening.results import wording
from lingual_al.workflows.listening.results.charts import OverviewFigures, ReadoutFigures
from lingual_al.workflows.listening.results.readout import Follower, Readout

_BEFORE_THE_FIRST_ANSWER = [
    "Cue weights appear with the first answer.",
    "So does each condition's estimate.",
    "And the error, trial by trial.",
    "",
]


class WeightsPanel(QWidget):
    """A headline, the weights, the probabilities and one or two further figures. Without `on_edit`, it is live."""

    def __init__(self, context: Context, on_edit: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._context = context
        self._session_id: str | None = None
        self._follower: Follower | None = None  # only tasks touch it, one at a time
        self.readout: Readout | None = None
        self.headline = label()
        empty_notes = [""] * 4 if on_edit else _BEFORE_THE_FIRST_ANSWER
        self.views = [FigureView(context, note, on_edit) for note in empty_notes]
        self.weights, self.probabilities, *self.further = self.views
        self._grid = QGridLayout()
        for view, place in zip(self.views, [(0, 0), (0, 1), (1, 1), (1, 0)], strict=True):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # so no answer shifts them
            self._grid.addWidget(view, *place)
        self._grid.setColumnStretch(0, 2)
        self._grid.setColumnStretch(1, 3)
        self._grid.setRowStretch(0, 1)
        self._grid.setRowStretch(1, 1)
        layout = column(self.headline, (self._grid, 1))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self._clear()

    def follow(self, session_id: str) -> None:
        """Show a session as it runs; `refresh` takes in its new answers."""
        self._session_id = session_id
        self._clear()
        self.refresh()

    def refresh(self) -> None:
        session_id = self._session_id
        if session_id is None:
            return
        project = self._context.project

        def catch_up(_: Runner) -> tuple[Readout, OverviewFigures]:
            if self._follower is None or self._follower.session_id != session_id:
                self._follower = Follower(project, session_id)
            readout = self._follower.read_out()
            return readout, ReadoutFigures(readout, project.settings.figures).overview()

        def show(caught_up: tuple[Readout, OverviewFigures]) -> None:
            if session_id == self._session_id:
                self.show_readout(*caught_up)

        self._context.tasks.start("", catch_up, show, key=self, supersede=False)

    def show_readout(self, readout: Readout, figures: OverviewFigures) -> None:
        """The figures come ready made, because making them is too slow for the window's thread."""
        self.readout = readout
        self.headline.setText(wording.headline(readout))
        self._make_room(for_four=len(figures.further) > 1)
        for view, figure in zip_longest(self.views, [figures.weights, figures.probabilities, *figures.further]):
            view.show_figure(figure)

    def _make_room(self, *, for_four: bool) -> None:
        """Of three figures, the weights take the whole height."""
        if self.further[1].isHidden() == for_four:
            self.further[1].setVisible(for_four)
            self._grid.removeWidget(self.weights)
            self._grid.addWidget(self.weights, 0, 0, 1 if for_four else 2, 1)

    def _clear(self) -> None:
        self.readout = None
        self.headline.setText("")
        self._make_room(for_four=False)
        for view in self.views:
            view.show_figure(None)
