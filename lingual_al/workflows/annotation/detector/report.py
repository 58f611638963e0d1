"""The detector's section of the report."""

from lingual_al.errors import UserError
from lingual_al.figures.chart import Chart
from lingual_al.figures.report import Section, TextTable
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.prosody.classifiers import DEFAULT, DetectorMethod
from lingual_al.workflows.annotation.detector import charts, wording
from lingual_al.workflows.annotation.detector.evaluate import misjudged, speech_gain
from lingual_al.workflows.annotation.detector.remembered import Evaluations
from lingual_al.workflows.annotation.detector.saved import project_detector
from lingual_al.workflows.annotation.detector.speech_model import DetectorModelMissing, model_at_hand
from lingual_al.workflows.annotation.detector.sufficiency import caveat_notes
from lingual_al.workflows.annotation.detector.training import from_project

_REPORTED_ERRORS = 30


def report_sections(project: Project, runner: Runner) -> list[Section]:
    """The saved detector's method in full, or else the default, beside all the others.

    The speech method is slow, so it is there only if it is the saved detector's, or has been evaluated on the page.
    """
    training = from_project(project, runner)
    if not training.examples and not training.problems:
        return []
    title = "Nucleus detector (synthetic speech)" if training.synthetic else "Nucleus detector"
    saved = project_detector(project)
    featured = saved.method if saved else DEFAULT
    about_model = []
    try:
        training.speech_model = (saved.model() if saved else None) or model_at_hand()
    except DetectorModelMissing as missing:
        featured = DEFAULT
        about_model.append(f"Its speech model, {missing.name}, is not on this computer, so it is not evaluated here.")
    evaluations = Evaluations(training)
    try:
        list(evaluations.work_out_all(featured, runner))
    except UserError as error:
        return [Section(title, [training.description, str(error)])]

    opening = [" ".join([training.description, *caveat_notes(training)]), *training.problems]
    if saved:
        if saved.speech_model:
            about_model.append(wording.HEARS_WORDS)
        opening.append(" ".join([f"The saved detector: {wording.saved_description(saved)}", *about_model]))
    else:
        opening.append("No detector is saved.")
    return [Section(title, [*opening, *_findings(evaluations, featured)])]


def _findings(evaluations: Evaluations, featured: DetectorMethod) -> list[str | TextTable | Chart]:
    training = evaluations.training
    result = evaluations.results[featured]
    parts: list[str | TextTable | Chart] = [*wording.missing_notes(result), wording.scores_table(training, result)]
    if result.events:
        parts.append(wording.events_text(result))
    parts += charts.confusion_charts(training, result)
    parts.append(charts.roc_chart(training, result))
    parts.append(wording.comparison_table(evaluations.results.values()))
    if gain := speech_gain(training, evaluations.results):
        parts.append(wording.gain_text(gain))
    if result.speakers:
        parts.append(wording.speakers_table(result))
    if learning_curve := charts.learning_chart(training, result):
        parts.append(learning_curve)
    if errors := misjudged(training, result):
        parts.append(wording.errors_table(errors[:_REPORTED_ERRORS], "The most confident errors"))
    return parts
