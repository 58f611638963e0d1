"""The loopback test's dialog."""

from typing import NamedTuple

from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLayout, QProgressBar, QWidget

from lingual_al.audio.inputs import Input
from lingual_al.audio.outputs import Device
from lingual_al.errors import explain
from lingual_al.gui.shell.page import Context
from lingual_al.gui.shell.tasks import Task
from lingual_al.gui.widgets import button, column, label, row
from lingual_al.jobs import Cancelled, Runner
from lingual_al.workflows.listening.sessions import loopback
from lingual_al.workflows.listening.sessions.loopback import LoopbackTest

_TASK = "sound output"  # the chooser's key too, since looking for devices ends every stream
_PURPOSE = (
    "Sound reaches the ear a little later than the computer believes, which lengthens every reaction time. "
    "This test measures by how much. Each later session on this output stores the result."
)
_STEPS = (
    "1. Hold a microphone against an earpiece of the headphones, or connect the output to an input with a cable.\n"
    "2. Set a usual listening volume. Nobody should be wearing the headphones.\n"
    "3. Choose the input, press Measure, and keep quiet for ten seconds. No recording is kept."
)


class _Devices(NamedTuple):
    output: Device
    inputs: list[Input]


class LoopbackDialog(QDialog):
    """Tests the output that is chosen on the Run page."""

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Measure the sound delay")
        self._context = context
        self._devices: _Devices | None = None
        self._task: Task | None = None

        self.output = label()
        self.inputs = QComboBox()
        self.inputs.setAccessibleName("Sound input")
        self.inputs.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.outcome = label(role="heading")
        self.problem = label(role="warning")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Bursts played")
        self._bar.setFixedHeight(8)
        self.look_button = button("Look again", self._look)
        self.measure_button = button("Measure", self._measure, primary=True)
        self.forget_button = button("Forget the result", self._forget)
        self.measure_button.setDefault(True)
        self.setLayout(self._arranged())
        self.resize(720, 330)

        context.tasks.changed.connect(self._show_progress)
        self.finished.connect(self._close)
        self._look()

    def _arranged(self) -> QLayout:
        form = QFormLayout()
        form.addRow("Sound output", self.output)
        form.addRow("Sound input", row((self.inputs, 1), self.look_button))
        buttons = row(self.forget_button, None, self.measure_button, button("Close", self.reject))
        layout = column(label(_PURPOSE), label(_STEPS), form, self.outcome, self.problem, None, self._bar, buttons)
        layout.setSpacing(14)
        return layout

    def _look(self) -> None:
        player = self._context.player

        def look(_: Runner) -> _Devices:
            inputs = player.inputs()
            return _Devices(player.open(), inputs)

        self._devices = None
        self.inputs.clear()
        self.inputs.setPlaceholderText("Looking…")
        self._task = self._context.tasks.start("", look, self._show_devices, key=_TASK, failed=self._fail)
        self._draw()

    def _show_devices(self, devices: _Devices) -> None:
        self._devices = devices
        self.inputs.addItems([device.name for device in devices.inputs])
        self.inputs.setCurrentIndex(0)
        if devices.inputs:
            self._settle()
            self.measure_button.setFocus()
        else:
            self._settle("No sound input was found. Plug in a microphone or the cable, and press Look again.")

    def _measure(self) -> None:
        if not self._devices:
            return
        player = self._context.player
        device = self._devices.inputs[self.inputs.currentIndex()]
        self._task = self._context.tasks.start(
            "Measuring the sound delay",
            lambda runner: loopback.run_test(player, device, runner),
            lambda _: self._settle(),
            key=_TASK,
            failed=self._fail,
        )
        self._draw()

    def _forget(self) -> None:
        if self._devices:
            loopback.forget_test(self._devices.output)
            self._draw()

    def _fail(self, error: Exception) -> None:
        self._settle("" if isinstance(error, Cancelled) else explain(error))

    def _settle(self, problem: str = "") -> None:
        self._task = None
        self.inputs.setPlaceholderText("None")
        self._draw(problem)

    def _draw(self, problem: str = "") -> None:
        devices = self._devices
        is_idle = self._task is None
        test = loopback.latest_test(devices.output) if devices else None
        self.output.setText(self._context.player.device_name or "")
        self.outcome.setText(_outcome(test))
        self.outcome.setVisible(is_idle and devices is not None)
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self._bar.setVisible(not is_idle)
        self.inputs.setEnabled(is_idle)
        self.look_button.setEnabled(is_idle)
        self.measure_button.setEnabled(is_idle and self.inputs.count() > 0)
        self.forget_button.setVisible(is_idle and test is not None)
        self._show_progress()

    def _show_progress(self) -> None:
        if self._task:
            self._bar.setRange(0, self._task.progress.total)
            self._bar.setValue(self._task.progress.done)

    def _close(self) -> None:
        self._context.tasks.start("", lambda _: None, key=_TASK)  # drops a test that is under way
        self.deleteLater()


def _outcome(test: LoopbackTest | None) -> str:
    if test is None:
        return "This output has not been measured."
    delay = f"{test.delay * 1000:z.1f} ms (SD {test.sd * 1000:.1f} ms)"
    return f"The last successful test, on {test.date}, found a delay of {delay}."
