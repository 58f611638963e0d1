"""Choosing the speech model, and agreeing to its download."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from lingual_al.errors import UserError
from lingual_al.gui.shell.tasks import Tasks
from lingual_al.gui.widgets import choose_folder
from lingual_al.gui.widgets.forms import ask
from lingual_al.jobs import Cancelled, Runner
from lingual_al.speech.catalogue import KNOWN_MODELS, KnownModel, known_model
from lingual_al.speech.models import ModelNotDownloaded, SpeechModel, find_model
from lingual_al.workflows.speech_models import chosen_model, obtain_model, remember_model

_ABOUT = (
    "The speech model runs on this computer, so no sound ever leaves it. It is downloaded once, from huggingface.co. "
    "Without a network, choose a model's folder that was copied from another computer."
)


class ModelField(QComboBox):
    """The models that the app knows, and a way to a folder. `currentData` is the name or the folder."""

    def __init__(self, choice: str) -> None:
        super().__init__()
        for model in KNOWN_MODELS:
            download = f" ({model.size} to download)" if _is_absent(model) else ""
            self.addItem(f"{model.name}: {model.merit}{download}", model.name)
        self.addItem("A model's folder…", None)
        self._show(choice)
        self.activated.connect(self._follow)

    def _show(self, choice: str) -> None:
        known = known_model(choice)
        self._choice = known.name if known else choice
        if self.findData(self._choice) < 0:
            self.insertItem(self.count() - 1, f"The folder {Path(choice).name}", choice)
        self.setCurrentIndex(self.findData(self._choice))

    def _follow(self) -> None:
        choice = self.currentData() or choose_folder(self, "The folder of a speech model")
        self._show(str(choice or self._choice))


def with_speech_model(
    parent: QWidget,
    tasks: Tasks,
    then: Callable[[SpeechModel], object],
    *,
    choice: str | None = None,
    choose: bool = False,
    gave_up: Callable[[], object] = lambda: None,
) -> None:
    """Call `then` with the model `choice`, or else with the one that the user chose last. Returns at once.

    If that model is not on this computer, or with `choose`, the user is asked first. `gave_up` is called instead if
    they decline, or if the download fails or is cancelled.
    """
    wanted = choice or chosen_model()

    def start(label: str, work: Callable[[Runner], SpeechModel], picked: str, failed: Callable) -> None:
        def done(model: SpeechModel) -> None:
            remember_model(picked)
            then(model)

        tasks.start(label, work, done, failed=failed)

    def agreed(picked: str) -> None:
        start("Getting the speech model", partial(obtain_model, picked), picked, fail)

    def fail(error: Exception) -> None:
        gave_up()
        if not isinstance(error, Cancelled):
            tasks.failed.emit(error)

    def not_found(error: Exception) -> None:
        if isinstance(error, ModelNotDownloaded):
            _ask_for_model(parent, wanted, _ABOUT, agreed, gave_up)
        elif isinstance(error, UserError):  # such as a folder on a disk that has been unplugged
            _ask_for_model(parent, wanted, str(error), agreed, gave_up)
        else:
            fail(error)

    if choose:
        _ask_for_model(parent, wanted, _ABOUT, agreed, gave_up)
    else:
        start("", lambda _: find_model(wanted), wanted, not_found)


def _ask_for_model(
    parent: QWidget, choice: str, advice: str, agreed: Callable[[str], None], gave_up: Callable[[], object]
) -> None:
    def name_the_button() -> None:
        known = known_model(field.currentData() or "")
        proceed.setText(f"Download {known.size}" if known and _is_absent(known) else "Use this model")

    field = ModelField(choice)
    dialog = ask(parent, "Speech model", advice, {"Model": field}, lambda: agreed(field.currentData()))
    dialog.rejected.connect(gave_up)
    (proceed,) = [each for each in dialog.findChildren(QPushButton) if each.property("primary")]
    field.currentIndexChanged.connect(name_the_button)
    name_the_button()


def _is_absent(model: KnownModel) -> bool:
    return not model.folder.is_dir()
