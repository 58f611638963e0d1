"""The Detector page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLayout, QStackedWidget, QWidget

from lingual_al.audio.reading import SUFFIXES, Source
from lingual_al.errors import UserError
from lingual_al.gui.annotation.detector.results import ResultTabs
from lingual_al.gui.annotation.detector.review import TASK, ReviewDialog
from lingual_al.gui.annotation.raters.name import with_rater
from lingual_al.gui.annotation.recordings.sound_dialog import ask_about_files
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.widgets import (
    button,
    choose_file,
    choose_files,
    choose_folder,
    choose_new_file,
    column,
    confirm,
    empty_view,
    label,
    row,
    tell,
)
from lingual_al.gui.widgets.devices import output_action
from lingual_al.gui.widgets.speech_model import with_speech_model
from lingual_al.jobs import Runner
from lingual_al.prosody.classifiers import DEFAULT, DetectorMethod
from lingual_al.workflows.annotation.detector import wording
from lingual_al.workflows.annotation.detector.detect import Detected, detect_sounds
from lingual_al.workflows.annotation.detector.overview import (
    DetectorOverview,
    evaluate_project,
    learn_from,
    overview,
    prepare_evaluation,
    train_project,
)
from lingual_al.workflows.annotation.detector.review import Review, start_review
from lingual_al.workflows.annotation.detector.saved import PROJECT_FILE, SavedDetector, read_detector
from lingual_al.workflows.annotation.detector.sufficiency import refusal_to_evaluate
from lingual_al.workflows.annotation.detector.training_set import TrainingSet

_DETECTORS = "Detectors (*.json)"
_EVALUATING = "evaluating"


class DetectorPage(Page):
    """Chooses what the detector learns from, and evaluates, trains and uses it."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.overview: DetectorOverview | None = None
        self.review: ReviewDialog | None = None
        self._prepared = False
        layout = column(self._make_choices(), self._make_commands(), self._make_status(), (self._make_views(), 1))
        layout.setContentsMargins(13, 9, 13, 9)
        self.setLayout(layout)

    def _make_choices(self) -> QLayout:
        self.rater = QComboBox()
        self.rater.setAccessibleName("Learn from")
        self.rater.setMinimumWidth(170)
        self._list_raters([])
        self.rater.activated.connect(self._learn_from)

        self.grade = QDoubleSpinBox(minimum=0.01, maximum=1, singleStep=0.1)
        self.grade.setKeyboardTracking(False)
        self.grade.setAccessibleName("Least grade")
        self.grade.setToolTip("The share of those who judged a stretch that must have marked it as a nucleus")
        self.grade.setValue(self.context.project.settings.detector.grade)
        self.grade.valueChanged.connect(self._learn_from)

        self.method = QComboBox()
        self.method.setAccessibleName("Method")
        for method in DetectorMethod:
            self.method.addItem(wording.METHOD_CAPTIONS[method], method.value)
        self.method.activated.connect(self._method_chosen)

        choices = row(label("Detector", "title", wrap=False), None)
        for box in (self.rater, self.grade, self.method):
            choices.addWidget(label(box.accessibleName(), wrap=False))
            choices.addWidget(box)
        return choices

    def _make_commands(self) -> QLayout:
        return row(
            button("Evaluate", self._evaluate, primary=True),
            button("Train", self._train),
            button("Active review…", self._review),
            None,
            button("Detect in files…", self._detect),
            button("Save detector as…", self._save_as),
        )

    def _make_status(self) -> QLayout:
        self.marks = label("Reading the marks…")
        self.saved = label(role="hint")
        self.about_speech = label(role="hint")
        self.about_speech.hide()
        name_speakers = partial(self.context.go, "editor", recording="", speakers=True)
        self.name_speakers = button("Name the speakers…", name_speakers)
        self.name_speakers.hide()
        return row((column(self.marks, self.saved, self.about_speech), 1), self.name_speakers)

    def _make_views(self) -> QWidget:
        self.tabs = ResultTabs(self.context, self._choose_method)
        self._too_few = empty_view(
            "Too few marks to evaluate",
            "On the Annotate page, tag pre-pausal stretches as nucleus (A) or background (B): at least 5 of each, "
            "and better 30, from several speakers. Or let active review play them to you.",
            button("Go to Annotate", lambda: self.context.go("editor"), primary=True),
        )
        self._unevaluated = empty_view(
            "Not evaluated on these marks yet",
            "Evaluate tests every method on speakers that it has not heard. Train makes the chosen method the "
            "project's detector, which then suggests nuclei on the Annotate page.",
        )
        while_reading = QWidget()
        self._views = QStackedWidget()
        for view in (while_reading, self._unevaluated, self._too_few, self.tabs):
            self._views.addWidget(view)
        return self._views

    def action_table(self) -> list[Action]:
        item = partial(Action, "Detector")
        return [
            item("Evaluate", self._evaluate, ["Ctrl+E"], id="evaluate"),
            item("Train", self._train, ["Ctrl+T"], id="train"),
            item("Active review…", self._review, ["Ctrl+R"]),
            item("Detect in files…", self._detect, ["Ctrl+D"]),
            item("Save detector as…", self._save_as),
            item("Use a saved detector…", self._use_saved),
            item("Speech model…", self._choose_speech_model),
            output_action("Detector", self.context, self),
        ]

    def refresh(self) -> None:
        self.tabs.cover.cover_if_unseen()
        work = partial(overview, self.context.project)
        self.context.tasks.start("Reading the marks", work, self._show, key=TASK, supersede=False)

    @property
    def _chosen_method(self) -> DetectorMethod:
        return DetectorMethod(self.method.currentData())

    def _select_method(self, method: DetectorMethod) -> None:
        self.method.setCurrentIndex(self.method.findData(method.value))

    def _show(self, shown: DetectorOverview) -> None:
        if self.overview is None:
            self._select_method(_first_method(shown))
        self.overview = shown
        training = shown.training
        self._list_raters(training.raters)
        self.grade.setEnabled(not self.rater.currentData())
        self.marks.setText(wording.about_marks(training))
        self.saved.setText(wording.about_saved(shown))
        self.about_speech.setText(wording.about_speech(shown, self._chosen_method))
        self.about_speech.setVisible(bool(self.about_speech.text()))
        self.name_speakers.setVisible(bool(training.unnamed))
        if self._chosen_method in shown.results:
            self.tabs.show_result(shown, self._chosen_method)
            self._views.setCurrentWidget(self.tabs)
        elif refusal_to_evaluate(training):
            self._views.setCurrentWidget(self._too_few)
        else:
            self._views.setCurrentWidget(self._unevaluated)
            self._prepare(training)

    def _prepare(self, training: TrainingSet) -> None:
        if not self._prepared:
            self._prepared = True
            # An evaluation has the same key, and so takes over from where this has got to.
            self.context.tasks.start("", partial(prepare_evaluation, training), key=_EVALUATING)

    def _list_raters(self, raters: list[str]) -> None:
        chosen = self.context.project.settings.detector.rater
        self.rater.clear()
        for name in dict.fromkeys(["", *raters, chosen]):
            self.rater.addItem(name or "The consensus", name)
        self.rater.setCurrentIndex(self.rater.findData(chosen))

    def _learn_from(self) -> None:
        learn_from(self.context.project, self.rater.currentData(), round(self.grade.value(), 2))
        self.refresh()

    def _choose_method(self, method: DetectorMethod) -> None:
        self._select_method(method)
        self._method_chosen()

    def _method_chosen(self) -> None:
        if self.overview:
            self._show(self.overview)
            if self.overview.results:
                self._evaluate()  # for its learning curve; the rest is remembered

    def _choose_speech_model(self) -> None:
        with_speech_model(self, self.context.tasks, lambda _: self.refresh(), choose=True)

    def _with_method(self, then: Callable[[DetectorMethod], None]) -> None:
        """Go on with the chosen method, once the user has the speech model if it needs one."""
        method = self._chosen_method
        if method == DetectorMethod.SPEECH:
            with_speech_model(self, self.context.tasks, lambda _: then(method), gave_up=self._leave_speech_method)
        else:
            then(method)

    def _leave_speech_method(self) -> None:
        self._select_method(DEFAULT)
        self.refresh()

    def _evaluate(self) -> None:
        self._with_method(self._evaluate_with)

    def _evaluate_with(self, method: DetectorMethod) -> None:
        project = self.context.project
        tasks = self.context.tasks
        self._prepared = True  # preparing would now cancel the evaluation

        def work(runner: Runner) -> DetectorOverview | None:
            step = None
            for step in evaluate_project(project, method, runner):
                tasks.post(partial(self._show_step, step))
            return step

        tasks.start("Evaluating", work, self._evaluated, key=_EVALUATING)

    def _show_step(self, step: DetectorOverview) -> None:
        if self.overview and self.overview.digest == step.digest:  # or else the marks have changed meanwhile
            self._show(step)

    def _evaluated(self, last_step: DetectorOverview | None) -> None:
        if last_step is not self.overview:
            self.refresh()

    def _train(self) -> None:
        self._with_method(self._train_with)

    def _train_with(self, method: DetectorMethod) -> None:
        def train(confirmed: bool) -> None:
            work = partial(train_project, self.context.project, method, confirmed=confirmed)
            self.context.tasks.start("Training", work, self._trained, key="training")

        self._replace_detector(train)

    def _replace_detector(self, write: Callable[[bool], None]) -> None:
        """A file that cannot be read as a detector is replaced only if the user agrees, which `write` is told."""
        if self.overview and self.overview.saved_error:
            question = f"The project's {PROJECT_FILE} cannot be read as a detector. Replace that file?"
            confirm(self, question, "Replace", partial(write, True))
        else:
            write(False)

    def _trained(self, _: None) -> None:
        self.context.say("Trained. On the Annotate page, tick Show suggestions.")
        self.refresh()

    def _review(self) -> None:
        with_rater(self, self.context, self._review_as)

    def _review_as(self, rater: str) -> None:
        if self.overview and self.overview.saved:
            self._start_review(rater, self.overview.saved.method)  # reviewing retrains it, and keeps its method
        else:
            self._with_method(partial(self._start_review, rater))

    def _start_review(self, rater: str, method: DetectorMethod) -> None:
        project = self.context.project
        saved = self.overview.saved if self.overview else None

        def prepare(runner: Runner) -> Review:
            review = start_review(project, rater, method, saved, runner)
            self.context.player.open()
            return review

        def show(review: Review) -> None:
            if self.isVisible():
                self.review = ReviewDialog(self.context, review, self)
                self.review.finished.connect(self.refresh)
                self.review.open()

        self.context.tasks.start("Preparing the review", prepare, show, key="review")

    def _saved_detector(self) -> SavedDetector:
        if not (self.overview and self.overview.saved):
            raise UserError("This project has no detector yet. Press Train first.")
        return self.overview.saved

    def _save_as(self) -> None:
        saved = self._saved_detector()
        if chosen := choose_new_file(self, "Save the detector", PROJECT_FILE, _DETECTORS):
            self.context.tasks.start(
                "Saving",
                lambda _: saved.save(chosen.path, confirmed=chosen.confirmed),
                lambda _: self.context.say(f"Saved {chosen.path.name}"),
            )

    def _use_saved(self) -> None:
        def copy(path: Path, confirmed: bool) -> None:
            target = self.context.project.path / PROJECT_FILE
            self.context.tasks.start(
                "Copying", lambda _: read_detector(path).save(target, confirmed=confirmed), lambda _: self.refresh()
            )

        if path := choose_file(self, "Use a saved detector in this project", _DETECTORS):
            self._replace_detector(partial(copy, path))

    def _detect(self) -> None:
        saved = self._saved_detector()
        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        files = choose_files(self, "Recordings to find nuclei in", f"Sound and video ({patterns})")
        if not files:
            return
        if out := choose_folder(self, "Folder for the TextGrids"):
            ask_about_files(self, self.context, files, partial(self._detect_in, saved, files, out))

    def _detect_in(self, saved: SavedDetector, files: list[Path], out: Path, chosen: dict[Path, Source]) -> None:
        sources = [chosen.get(file, Source(file)) for file in files]
        self.context.tasks.start(
            "Detecting", lambda runner: list(detect_sounds(saved, sources, out, runner)), partial(self._detected, out)
        )

    def _detected(self, out: Path, results: list[Detected | UserError]) -> None:
        done = [result for result in results if isinstance(result, Detected)]
        problems = [str(result) for result in results if isinstance(result, UserError)]
        count = sum(len(result.suggestions) for result in done)
        lines = [f"TextGrids written to {out}: {len(done)}. Nuclei suggested: {count}."]
        if problems:
            lines += [f"Files skipped: {len(problems)}.", *problems]
        tell(self, "\n".join(lines), problem=bool(problems))


def _first_method(shown: DetectorOverview) -> DetectorMethod:
    """The method that the page opens on: the saved detector's, or else the one that was evaluated first."""
    if shown.saved:
        return shown.saved.method
    return next(iter(shown.results), DEFAULT)
