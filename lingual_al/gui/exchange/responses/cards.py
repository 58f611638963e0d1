"""The four cards of the import dialog. Each shows its part of a reading, and asks for changes to it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QFrame,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from lingual_al.gui.widgets import Part, button, column, label, row
from lingual_al.workflows.exchange.responses.preview import ReadingPreview
from lingual_al.workflows.exchange.responses.reading import SOURCE_COLUMN, RowFilter
from lingual_al.workflows.exchange.responses.wording import ROLE_CAPTIONS, UNUSED_CAPTIONS, filter_phrase

ReadingChange = Callable[..., None]  # takes the fields of a Reading that are to change

_TICKED = Qt.CheckState.Checked
_KEY = Qt.ItemDataRole.UserRole
_NARROWEST_LIST = 210  # pixels
_LABEL = 2  # the column in which an answer is renamed


def _tick(ticked: bool) -> Qt.CheckState:
    return _TICKED if ticked else Qt.CheckState.Unchecked


def _choice(name: str) -> QComboBox:
    """A list whose long entries do not widen its card."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(6)
    return box


def _offer(box: QComboBox, entries: list[str], chosen: str) -> None:
    if entries != [box.itemText(index) for index in range(box.count())]:
        box.clear()
        box.addItems(entries)
    box.setCurrentIndex(entries.index(chosen) if chosen in entries else -1)


def _tree(name: str, header: list[str], wide: int) -> QTreeWidget:
    tree = QTreeWidget()
    tree.setAccessibleName(name)
    tree.setHeaderLabels(header)
    tree.setRootIsDecorated(False)
    tree.setMinimumWidth(_NARROWEST_LIST)
    tree.header().setStretchLastSection(False)
    tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    tree.header().setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)
    return tree


def _items(tree: QTreeWidget) -> list[QTreeWidgetItem]:
    return list(filter(None, map(tree.topLevelItem, range(tree.topLevelItemCount()))))


class ReadingCard(QFrame):
    """A heading above some controls."""

    def __init__(self, heading: str, change: ReadingChange, *parts: Part) -> None:
        super().__init__()
        self.change = change
        self.setProperty("role", "card")
        self.setLayout(column(label(heading, "heading"), *parts))

    def show_reading(self, preview: ReadingPreview) -> None:
        raise NotImplementedError


class RolesCard(ReadingCard):
    """Which column is the participant, the answer and so on, and the pattern of the sounds' names."""

    def __init__(self, change: ReadingChange) -> None:
        form = QFormLayout()
        super().__init__("Columns", change, form, None)
        self._boxes = {role: _choice(caption) for role, caption in ROLE_CAPTIONS.items()}
        self._chosen_cues: tuple[str, ...] | None = None
        self._unit = _choice("Unit of reaction times")
        self._unit.setMinimumContentsLength(2)
        self._unit.addItems(["s", "ms"])
        self._unit.textActivated.connect(lambda unit: change(rt_unit=unit))
        for role, box in self._boxes.items():
            box.textActivated.connect(partial(self._choose, role))
            form.addRow(ROLE_CAPTIONS[role], row((box, 1), self._unit) if role == "rt" else row(box))
        self._pattern = QLineEdit(placeholderText="{item}_{}_{vot}")
        self._pattern.setAccessibleName("Pattern")
        self._pattern.setToolTip("Name each part of a sound's name in braces. {} skips a part.")
        self._pattern.editingFinished.connect(self._set_pattern)
        form.addRow("Pattern", self._pattern)

    def show_reading(self, preview: ReadingPreview) -> None:
        draft = preview.understanding.draft
        for role, box in self._boxes.items():
            _offer(box, ["", *preview.values], getattr(draft, role))
        self._chosen_cues = draft.given.factors
        self._unit.setCurrentText(draft.rt_unit)
        self._unit.setEnabled(bool(draft.rt))
        if not self._pattern.isModified():
            self._pattern.setText(draft.given.pattern or draft.pattern)

    def _choose(self, role: str, name: str) -> None:
        if role == "answer":  # what was said of the old column's answers no longer applies
            self.change(answer=name, rename={}, timeouts=(), response=None, reference=None, scale=())
        elif role in ("block", "visit") and self._chosen_cues:  # it may have been ticked as a cue
            self.change(**{role: name}, factors=tuple(cue for cue in self._chosen_cues if cue != name))
        else:
            self.change(**{role: name})

    def _set_pattern(self) -> None:
        if self._pattern.isModified():
            self._pattern.setModified(False)
            self.change(pattern=self._pattern.text().strip(), factors=None)


class CuesCard(ReadingCard):
    """Which of the other columns are cues, and which are covariates."""

    def __init__(self, change: ReadingChange) -> None:
        self._tree = _tree("Cues", ["Cue", "Covariate"], wide=0)
        self._about = label("A covariate is a listener's own, such as age.", "hint")
        super().__init__("Cues", change, self._tree, self._about)
        self._tree.itemChanged.connect(self._ticked)
        self._tree.currentItemChanged.connect(self._describe)

    def show_reading(self, preview: ReadingPreview) -> None:
        draft = preview.understanding.draft
        reasons = list(UNUSED_CAPTIONS)
        unused = sorted(draft.unused, key=lambda name: reasons.index(draft.unused[name]))
        taken = (draft.answer, draft.participant, draft.rt, draft.block, draft.visit)
        others = [name for name in [*draft.own_columns, SOURCE_COLUMN] if name not in taken]
        names = list(dict.fromkeys([*draft.cues, *draft.covariates, *unused, *others]))
        self._tree.blockSignals(True)
        if set(names) != {item.text(0) for item in _items(self._tree)}:  # or a row would jump when it is ticked
            self._tree.clear()
            self._tree.addTopLevelItems([QTreeWidgetItem([name]) for name in names])
        for item in _items(self._tree):
            name = item.text(0)
            item.setCheckState(0, _tick(name in draft.cues))
            item.setCheckState(1, _tick(name in draft.covariates))
            about = ", ".join(preview.values[name][:4])[:40]
            if name in draft.unused:
                about = UNUSED_CAPTIONS[draft.unused[name]]
            item.setData(1, _KEY, f"{name[:30]}: {about}")
        self._tree.blockSignals(False)

    def _describe(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._about.setText(item.data(1, _KEY))

    def _ticked(self, changed: QTreeWidgetItem, side: int) -> None:
        if changed.checkState(side) == _TICKED:
            changed.setCheckState(1 - side, Qt.CheckState.Unchecked)
        items = _items(self._tree)
        cues = tuple(item.text(0) for item in items if item.checkState(0) == _TICKED)
        covariates = tuple(item.text(0) for item in items if item.checkState(1) == _TICKED)
        self.change(factors=cues, covariates=covariates)


class AnswersCard(ReadingCard):
    """What kind the answers are, what each is called, which mean a time-out, and which way the weights point."""

    def __init__(self, change: ReadingChange) -> None:
        self._kind = _choice("Kind of answer")
        self._kind.addItems(["Choices or categories", "Ratings"])
        self._tree = _tree("Answers", ["Answer", "Trials", "Label"], wide=_LABEL)
        self._modelled = _choice("Weights are towards")
        self._scale = QLineEdit(placeholderText="1, 7  or  never, often, always")
        self._scale.setAccessibleName("Scale")
        self._scale.setToolTip("The two ends as numbers, or all the words from the lowest up.")
        self._caption = label(wrap=False)
        hint = label("Click a label to rename it. An answer without a tick is a time-out.", "hint")
        last_line = row(self._caption, (self._modelled, 1), (self._scale, 1))
        super().__init__("Answers", change, self._kind, self._tree, hint, last_line)
        self._scale.hide()
        self._kind.activated.connect(lambda index: change(ratings=index == 1, scale=(), response=None, reference=None))
        self._scale.editingFinished.connect(self._set_scale)
        self._shown: ReadingPreview | None = None
        self._tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self._tree.itemClicked.connect(self._clicked)
        self._tree.itemActivated.connect(lambda item: self._tree.editItem(item, _LABEL))
        self._tree.itemChanged.connect(self._edited)
        self._modelled.textActivated.connect(self._model)

    def show_reading(self, preview: ReadingPreview) -> None:
        self._shown = preview
        draft = preview.understanding.draft
        self._tree.blockSignals(True)
        if list(preview.answers) != [item.data(0, _KEY) for item in _items(self._tree)]:
            self._tree.clear()
            for cell in preview.answers:
                item = QTreeWidgetItem(self._tree, [" ".join(cell[:14].split()) or "(empty)"])
                item.setData(0, _KEY, cell)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        for item in _items(self._tree):
            cell = item.data(0, _KEY)
            name = draft.label_of.get(cell, cell)
            if name and draft.has_ratings:  # a word that was typed for an end names it, and the number is stored
                name = draft.given.rename.get(cell, name)
            item.setCheckState(0, _tick(bool(name)))
            item.setText(1, f"{preview.answers[cell]:,}")
            item.setText(_LABEL, name or "")
        self._tree.blockSignals(False)
        self._show_kind(preview)

    def _show_kind(self, preview: ReadingPreview) -> None:
        draft = preview.understanding.draft
        scale = draft.scale
        self._kind.setCurrentIndex(int(draft.has_ratings))
        self._scale.setVisible(draft.has_ratings)
        self._modelled.setVisible(not draft.has_ratings)
        if draft.has_ratings:
            self._caption.setText("Scale")
            ends = (scale.lowest, scale.highest) if scale else ()
            if not self._scale.isModified():
                self._scale.setText(", ".join(map(str, draft.given.scale or ends)))
        elif scale and scale.has_categories:
            self._caption.setText("Weights are against")
            _offer(self._modelled, list(scale.labels), scale.reference)
        else:
            self._caption.setText("Weights are towards")
            first = scale.labels[0] if scale and not preview.understanding.asks_response else ""
            _offer(self._modelled, sorted(scale.labels) if scale else [], first)
        self._modelled.setAccessibleName(self._caption.text() if not draft.has_ratings else "Weights are towards")

    def _set_scale(self) -> None:
        if self._scale.isModified():
            self._scale.setModified(False)
            self.change(ratings=True, scale=tuple(filter(None, map(str.strip, self._scale.text().split(",")))))

    def _clicked(self, item: QTreeWidgetItem, side: int) -> None:
        if side == _LABEL:
            self._tree.editItem(item, _LABEL)

    def _model(self, name: str) -> None:
        assert self._shown
        # The answer as the files have it stays the modelled one when it is renamed.
        draft = self._shown.understanding.draft
        cell = next((cell for cell, label in draft.label_of.items() if label == name), name)
        if draft.scale and draft.scale.has_categories:
            self.change(reference=cell, response=None)
        else:
            self.change(response=cell, reference=None)

    def _edited(self, item: QTreeWidgetItem, side: int) -> None:
        assert self._shown
        given = self._shown.understanding.draft.given
        cell = item.data(0, _KEY)
        rename = {old: new for old, new in given.rename.items() if old != cell}
        timeouts = tuple(other for other in given.timeouts if other != cell)
        if side == 0 and item.checkState(0) != _TICKED:
            timeouts += (cell,)
        elif name := item.text(_LABEL).strip() or cell:
            rename[cell] = name
        # With fewer answers left, the reference may be gone, or there may be only two.
        is_dropped = len(timeouts) > len(given.timeouts)
        self.change(rename=rename, timeouts=timeouts, reference=None if is_dropped else given.reference)


class RowsCard(ReadingCard):
    """Which sheets are read, and which rows are trials."""

    def __init__(self, change: ReadingChange) -> None:
        self._list = QListWidget()
        self._list.setAccessibleName("Filters")
        self._list.setWordWrap(True)
        self._column = _choice("Filter's column")
        self._test = _choice("Filter's test")
        self._value = _choice("Filter's value")
        first_line = row((self._column, 2), (self._test, 1))
        second_line = row((self._value, 1), button("Add filter", self._add))
        super().__init__("Trials are the rows where", change, self._list, first_line, second_line)
        self._shown: ReadingPreview | None = None
        self._filters: list[RowFilter] = []  # all that were ever shown, so that one can be ticked again
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._test.addItems(["is", "is not"])
        self._value.setEditable(True)
        if line := self._value.lineEdit():
            line.setPlaceholderText("filled in")
        self._column.textActivated.connect(self._offer_values)
        self._list.itemChanged.connect(self._ticked)

    def show_reading(self, preview: ReadingPreview) -> None:
        self._shown = preview
        draft = preview.understanding.draft
        active = draft.filters or list(draft.given.where)
        self._filters = list(dict.fromkeys(self._filters + active))
        read = {draft.rows.tables[index].part for index in draft.rows.present()}
        entries = [(f"the sheet is “{sheet}”", sheet in read) for sheet in draft.files.sheets]
        entries += [(filter_phrase(row_filter), row_filter in active) for row_filter in self._filters]
        self._list.blockSignals(True)
        for index, (text, ticked) in enumerate(entries):
            item = self._list.item(index) or QListWidgetItem(text, self._list)
            item.setCheckState(_tick(ticked))
        self._list.blockSignals(False)
        _offer(self._column, list(preview.values), self._column.currentText())

    def _offer_values(self, name: str) -> None:
        assert self._shown
        _offer(self._value, ["", *self._shown.values[name]], "")

    def _add(self) -> None:
        if self._shown and self._column.currentText():
            added = RowFilter(self._column.currentText(), self._value.currentText(), self._test.currentIndex() == 1)
            self.change(where=(*self._shown.understanding.draft.given.where, added))

    def _ticked(self, changed: QListWidgetItem) -> None:
        assert self._shown
        sheets = self._shown.understanding.draft.files.sheets
        ticks = [self._list.item(index).checkState() == _TICKED for index in range(self._list.count())]
        if self._list.row(changed) < len(sheets):
            self.change(sheets=tuple(sheet for sheet, ticked in zip(sheets, ticks, strict=False) if ticked))
        else:
            pairs = zip(self._filters, ticks[len(sheets) :], strict=True)
            self.change(where=tuple(row_filter for row_filter, ticked in pairs if ticked), all_rows=True)
