"""Saving the editor's selection as a figure, after a preview, or as a sound clip."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QListWidget, QListWidgetItem, QWidget

from lingual_al.errors import UserError
from lingual_al.figures.render.stacked import render_stacked, save_stacked
from lingual_al.figures.stacked import StackedChart
from lingual_al.formats.portable import portable_stem
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import button, choose_new_file, column, holder, label, row
from lingual_al.jobs import Runner
from lingual_al.words import counted
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.marks.excerpts.charts import (
    WIDTHS_MM,
    Excerpt,
    ExcerptLook,
    excerpt_chart,
    excerpt_of,
    selected_times,
)
from lingual_al.workflows.annotation.marks.excerpts.clips import save_clip
from lingual_al.workflows.annotation.recordings import library

_SIDE_WIDTH = 230
_DRAWING = "excerpt preview"


def _suggested_name(recording_name: str, start: float, end: float) -> str:
    """The times are in milliseconds, since a point in a name would pass for the start of its ending."""
    return portable_stem(f"{recording_name} {start * 1000:.0f}-{end * 1000:.0f} ms")


def ask_to_save_clip(context: Context, parent: QWidget, editor: Editor) -> None:
    recording = editor.recording
    start, end = selected_times(editor)
    suggested = f"{_suggested_name(recording.name, start, end)}.wav"
    if chosen := choose_new_file(parent, "Save the selection as a sound clip", suggested, "Sound (*.wav)"):

        def save(runner: Runner) -> None:
            source = library.source(context.project, recording)
            save_clip(source, start, end, chosen.path, runner, confirmed=chosen.confirmed)

        context.tasks.start("Saving the clip", save, lambda _: context.say(f"Saved {chosen.path.name}"))


def preview_figure(context: Context, parent: QWidget, editor: Editor) -> None:
    """The dialog starts with the choices of the last one, so that a paper's figures match."""
    excerpt = excerpt_of(editor)
    dialog = parent.findChild(FigureDialog) or FigureDialog(context, parent)
    dialog.show_excerpt(excerpt)
    dialog.open()


class _Preview(QWidget):
    """A picture, as large as fits."""

    image = QImage()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        ratio = self.devicePixelRatioF()
        # Scaling the image itself averages its pixels. The painter would skip some, and lose thin lines.
        smooth = Qt.TransformationMode.SmoothTransformation
        fitted = self.image.scaled(self.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth)
        place = QRectF(0, 0, fitted.width() / ratio, fitted.height() / ratio)
        place.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.drawImage(place, fitted)


class FigureDialog(QDialog):
    """The preview is the PNG file itself, and Save writes the very chart that it was drawn from."""

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self._excerpt: Excerpt | None = None
        self._shown: StackedChart | None = None
        self._ticked: dict[str, bool] = {}  # the user's own choices, by the tier's name
        self.preview = _Preview()
        self.note = label(role="warning")
        self.tiers = QListWidget()
        self.tiers.setAccessibleName("Tiers")
        self.tiers.itemChanged.connect(self._tier_ticked)
        self.intensity = self._option("Intensity", on=False)
        self._semitones = self._option("f0 in semitones", on=False)
        self._semitones.setToolTip("From the speaker's median")
        self._from_zero = self._option("Time starts at 0", on=True)
        self._guides = self._option("Lines at the first tier's edges", on=True)
        self._width = QComboBox()
        self._width.setAccessibleName("Width")
        self._width.addItems(list(WIDTHS_MM))
        self._width.activated.connect(self._draw)
        self.save_button = button("Save…", self._save, primary=True)

        options = (self.intensity, self._semitones, self._from_zero, self._guides)
        side = holder(column(label("Tiers", "heading"), (self.tiers, 1), *options, self._width))
        side.setFixedWidth(_SIDE_WIDTH)
        commands = row((self.note, 1), button("Close", self.reject), self.save_button)
        self.setLayout(column((row(side, (self.preview, 1)), 1), commands))
        self.save_button.setDefault(True)
        self.setWindowTitle("Figure of the selection")
        self.resize(1100, 560)

    def _option(self, text: str, *, on: bool) -> QCheckBox:
        box = QCheckBox(text)
        box.setChecked(on)
        box.toggled.connect(self._draw)
        return box

    def show_excerpt(self, excerpt: Excerpt) -> None:
        self._excerpt = excerpt
        self._show_image(QImage())
        self.tiers.clear()
        for tier in excerpt.tiers:
            item = QListWidgetItem(tier.name)
            ticked = self._ticked.get(tier.name, tier.usual)
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
            self.tiers.addItem(item)
        self._draw()

    def _tier_ticked(self, item: QListWidgetItem) -> None:
        self._ticked[item.text()] = _is_ticked(item)
        self._draw()

    def _draw(self) -> None:
        excerpt = self._excerpt
        if excerpt is None:
            return
        look = ExcerptLook(
            tiers=[place for place in range(self.tiers.count()) if _is_ticked(self.tiers.item(place))],
            intensity=self.intensity.isChecked(),
            in_semitones=self._semitones.isChecked(),
            from_zero=self._from_zero.isChecked(),
            guides=self._guides.isChecked(),
            width_mm=WIDTHS_MM[self._width.currentText()],
        )

        def draw(runner: Runner) -> tuple[StackedChart, QImage, int]:
            chart = excerpt_chart(self._context.project, excerpt, look, runner)
            picture = runner.call(render_stacked, chart, "png")
            return chart, QImage.fromData(picture.content), picture.unprinted

        self.save_button.setEnabled(False)
        self.note.setText("Drawing…")
        self._context.tasks.start("", draw, self._drawn, key=_DRAWING, failed=self._failed)

    def _drawn(self, drawn: tuple[StackedChart, QImage, int]) -> None:
        self._shown, image, unprinted = drawn
        self._show_image(image)
        self.save_button.setEnabled(True)
        advice = "Select less, or choose a greater width."
        self.note.setText(f"There is no room for {counted(unprinted, 'label')}. {advice}" if unprinted else "")

    def _failed(self, error: Exception) -> None:
        self._show_image(QImage())
        self.note.setText(str(error))
        if not isinstance(error, UserError):
            self._context.tasks.failed.emit(error)

    def _show_image(self, image: QImage) -> None:
        self.preview.image = image
        self.preview.update()

    def _save(self) -> None:
        excerpt, chart = self._excerpt, self._shown
        if excerpt is None or chart is None:
            return
        suggested = f"{_suggested_name(excerpt.recording_name, excerpt.start, excerpt.end)}.pdf"
        chosen = choose_new_file(self, "Save the figure as PDF, SVG or PNG", suggested, "Figures (*.pdf *.svg *.png)")
        if chosen:
            self._context.tasks.start(
                "Saving the figure",
                lambda runner: runner.call(save_stacked, chart, chosen.path, confirmed=chosen.confirmed),
                lambda _: self._saved(chosen.path.name),
            )

    def _saved(self, name: str) -> None:
        self._context.say(f"Saved {name}")
        self.accept()


def _is_ticked(item: QListWidgetItem) -> bool:
    return item.checkState() == Qt.CheckState.Checked
