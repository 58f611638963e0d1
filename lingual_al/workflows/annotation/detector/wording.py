"""The detector's captions, sentences and text tables, for the window, the commands and the report.

The notes on a training set come from `sufficiency`, whose errors end with them. Its `description` is its own, because
a saved detector stores it.
"""

from collections.abc import Iterable, Sequence

from lingual_al.figures.report import TextTable
from lingual_al.formats.tables import format_table
from lingual_al.project.marks import BACKGROUND, NUCLEUS
from lingual_al.prosody.classifiers import DEFAULT, DetectorMethod
from lingual_al.prosody.detector import FEWEST, THRESHOLD
from lingual_al.prosody.evaluation import ENOUGH_SPEAKERS, REPEATS
from lingual_al.prosody.metrics import AucGain, Scores
from lingual_al.workflows.annotation.detector.detect import ScoredSegments
from lingual_al.workflows.annotation.detector.evaluate import Misjudged, NoSpeakerFolds, Result
from lingual_al.workflows.annotation.detector.overview import DetectorOverview
from lingual_al.workflows.annotation.detector.review import Review
from lingual_al.workflows.annotation.detector.saved import SavedDetector
from lingual_al.workflows.annotation.detector.speech_model import ModelLabel
from lingual_al.workflows.annotation.detector.sufficiency import caveat_notes, refusal_to_train, skipped_notes
from lingual_al.workflows.annotation.detector.training_set import UNIT_NOUNS, TrainingSet
from lingual_al.workflows.annotation.raters.wording import figure

METHOD_CAPTIONS = {
    DetectorMethod.KNN: "Speaker-relative k-NN",
    DetectorMethod.PAPER: "The paper's k-NN",
    DetectorMethod.RULE: "Untrained rule",
    DetectorMethod.F0: "k-NN on f0 alone",
    DetectorMethod.LOGISTIC: "Logistic regression",
    DetectorMethod.SVM: "Support vector machine",
    DetectorMethod.TREES: "Boosted trees",
    DetectorMethod.SPEECH: "Prosody and speech model",
}
HEARS_WORDS = "The speech model also hears words, so a score that uses it is no evidence about prosody alone."
_SPEECH = METHOD_CAPTIONS[DetectorMethod.SPEECH]
TPR = "True positive rate"
FPR = "False positive rate"
_BALANCED_ACCURACY = "Balanced accuracy"
_MISSING_CAPTIONS = {
    NoSpeakerFolds.ONE_SPEAKER: (
        "There is only one speaker, so folds by speaker are missing, and the five folds say nothing of new voices. "
        "Mark a second speaker's recording."
    ),
    NoSpeakerFolds.TOO_FEW_LEFT: (
        f"Folds by speaker are missing: without one of the speakers, fewer than {FEWEST} nuclei or {FEWEST} "
        "background stretches are left to train on. Mark both kinds for more speakers."
    ),
}
_ADDED_COLUMNS = ("probability", "predicted")


def about_marks(training: TrainingSet) -> str:
    """What the training set holds, what it leaves out, and what was skipped."""
    return " ".join([training.description, *caveat_notes(training), *skipped_notes(training)])


def method_caption(method: DetectorMethod, model: ModelLabel | None) -> str:
    return f"{METHOD_CAPTIONS[method]} ({model.name})" if model else METHOD_CAPTIONS[method]


def saved_description(saved: SavedDetector) -> str:
    return f"{method_caption(saved.method, saved.speech_model)}. {saved.trained_on}"


def about_speech(overview: DetectorOverview, chosen: DetectorMethod) -> str:
    """The page's line about the speech method: its caveat, that it does better, or that it is there to be tried."""
    gain = overview.speech_gain
    if gain and (gain.beyond_noise or chosen == DetectorMethod.SPEECH):
        return f"{gain_text(gain)} {HEARS_WORDS}"
    if chosen == DetectorMethod.SPEECH:
        return HEARS_WORDS
    if overview.training.speech_model is None:
        return f"A speech model may find more nuclei. To try one, choose the method “{_SPEECH}”."
    return ""


def gain_text(gain: AucGain) -> str:
    verdict = "does better than" if gain.beyond_noise else "is not shown to do better than"
    gain_in_auc, lower, upper = (f"{value:+.3f}".replace("-", "−") for value in (gain.gain, gain.lower, gain.upper))
    return (
        f"On these marks, “{_SPEECH}” {verdict} “{METHOD_CAPTIONS[DEFAULT]}”: the difference in AUC is "
        f"{gain_in_auc} (95% interval {lower} to {upper})."
    )


def about_saved(overview: DetectorOverview) -> str:
    """Whether the project has a detector, and whether that learnt from today's marks."""
    if overview.saved_error:
        return str(overview.saved_error)
    if overview.saved is None:
        return "No detector is trained yet."
    if overview.saved_is_current:
        caption = method_caption(overview.saved.method, overview.saved.speech_model)
        return f"The project's detector: {caption}, trained on these marks."
    return f"The project's detector learnt from other marks: {saved_description(overview.saved)}"


def review_status(review: Review) -> str:
    learning = refusal_to_train(review.training) or review.training.description
    return f"Answered: {review.answered}. Not judged yet: {review.unjudged}. {learning}"


def missing_notes(result: Result) -> list[str]:
    """Why there are no folds by speaker, if there are none."""
    return [_MISSING_CAPTIONS[reason] for reason in result.missing]


def schemes(result: Result) -> list[tuple[str, Scores]]:
    """The caption and the scores of each way of cross-validating, the headline first."""
    five_fold = (f"Five folds × {REPEATS}", result.five_fold)
    if result.by_speaker:
        return [(f"By {UNIT_NOUNS[result.unit]}", result.by_speaker), five_fold]
    return [five_fold]


def scores_table(training: TrainingSet, result: Result) -> TextTable:
    rows = [_scores_row(caption, scores) for caption, scores in schemes(result)]
    if result.by_ear:
        rows.append(_scores_row("Marks made by ear", result.by_ear))
    speakers = {example.stretch.place.speaker for example in training.testable}
    if len(speakers) >= ENOUGH_SPEAKERS:
        resampled = f"{UNIT_NOUNS[result.unit]}s"
    else:
        resampled = "stretches, which hold for these speakers only"
    repeats = result.five_fold.repeats
    note = (
        f"In brackets, 95% intervals from resampling {resampled}. "
        f"The five folds test on voices that they trained on; their balanced accuracy ran from {min(repeats):.2f} "
        f"to {max(repeats):.2f} over the repeats."
    )
    return TextTable(
        method_caption(result.method, result.speech_model), ["Folds", _BALANCED_ACCURACY, TPR, FPR, "AUC"], rows, note
    )


def _scores_row(caption: str, scores: Scores) -> list[str]:
    return [
        caption,
        _with_interval(scores.balanced_accuracy, scores.intervals["balanced_accuracy"]),
        _with_interval(scores.tpr, scores.intervals["tpr"]),
        _with_interval(scores.fpr, scores.intervals["fpr"]),
        _with_interval(scores.auc, scores.intervals["auc"]),
    ]


def in_order(results: Iterable[Result]) -> list[Result]:
    """The results in the order in which the methods are always listed."""
    return sorted(results, key=lambda result: list(DetectorMethod).index(result.method))


def comparison_table(results: Iterable[Result]) -> TextTable:
    """A row for each result, as `in_order` sorts them."""
    results = in_order(results)
    unit = UNIT_NOUNS[results[0].unit]
    header = ["Method", f"AUC by {unit}", _BALANCED_ACCURACY, "AUC in five folds", _BALANCED_ACCURACY]
    rows = [
        [
            method_caption(result.method, result.speech_model),
            *_compared_cells(result.by_speaker),
            *_compared_cells(result.five_fold),
        ]
        for result in results
    ]
    note = "All on the same stretches and folds. The best of several is flattered by being picked: mind the intervals."
    if any(result.speech_model for result in results):
        note += f" {HEARS_WORDS}"
    return TextTable("Methods compared", header, rows, note)


def _compared_cells(scores: Scores | None) -> list[str]:
    if scores is None:
        return ["–", "–"]
    return [
        _with_interval(scores.auc, scores.intervals["auc"]),
        _with_interval(scores.balanced_accuracy, scores.intervals["balanced_accuracy"]),
    ]


def _with_interval(value: float, interval: tuple[float, float]) -> str:
    lower, upper = interval
    return f"{value:.2f} [{lower:.2f}, {upper:.2f}]"


def confusion_title(scheme: str) -> str:
    return f"Confusion matrix, {scheme.lower()}"


def mean_count(count: float) -> str:
    """A cell of a confusion matrix, which is a mean over the repeats."""
    return f"{round(count, 1):g}"


def confusion_table(scores: Scores, scheme: str) -> TextTable:
    counts = scores.confusion
    rows = [
        [f"marked {NUCLEUS}", mean_count(counts.true_positives), mean_count(counts.false_negatives)],
        [f"marked {BACKGROUND}", mean_count(counts.false_positives), mean_count(counts.true_negatives)],
    ]
    return TextTable(confusion_title(scheme), ["", f"detected {NUCLEUS}", f"detected {BACKGROUND}"], rows)


def speakers_table(result: Result) -> TextTable:
    unit = UNIT_NOUNS[result.unit]
    rows = [
        [held.speaker, str(held.nuclei), str(held.background), figure(held.tpr), figure(held.fpr), figure(held.auc)]
        for held in result.speakers
    ]
    return TextTable(f"Each {unit}, held out", [unit.capitalize(), "Nuclei", "Background", TPR, FPR, "AUC"], rows)


def speakers_note(result: Result) -> str:
    if result.missing:
        return " ".join(missing_notes(result))
    return f"Each {UNIT_NOUNS[result.unit]} was held out of training."


def events_text(result: Result) -> str:
    """Precision and recall of detection, or "" if no recording is fully judged."""
    events = result.events
    if not events:
        return ""
    recordings = "recording" if events.recordings == 1 else "recordings"
    return (
        f"Detection in {events.recordings} fully judged {recordings}, each {UNIT_NOUNS[result.unit]} held out: "
        f"precision {figure(events.precision)} ({events.correct} of {events.suggestions} suggestions), "
        f"recall {figure(events.recall)} ({events.correct} of {events.nuclei} nuclei). "
        "Unjudged rises with no pause are not counted."
    )


def errors_table(errors: Sequence[Misjudged], title: str = "Errors") -> TextTable:
    rows = []
    for example, probability in errors:
        place = example.stretch.place
        kind = "Missed nucleus" if example.nucleus else "False alarm"
        rows.append([kind, figure(probability), place.name, f"{place.start:.2f} to {place.end:.2f}", place.speaker])
    return TextTable(title, ["Error", "Probability", "Recording", "Time (s)", "Speaker"], rows)


def error_text(error: Misjudged) -> str:
    marked_as = "a nucleus" if error.example.nucleus else "background"
    return f"Marked as {marked_as}; the detector gave {error.probability:.0%}."


def scored_csv(scored: ScoredSegments) -> str:
    """The table with `probability` and `predicted` added, in place of any columns that it had of those names."""
    headers = dict(zip(scored.table.columns, scored.table.headers, strict=True))
    kept = [column for column in headers if column not in _ADDED_COLUMNS]
    rows = []
    for segment, probability in zip(scored.segments, scored.probabilities, strict=True):
        cells: list[str | None] = [segment.row[column] for column in kept]
        if probability is None:
            cells += [None, None]
        else:
            cells += [f"{probability:.6f}", NUCLEUS if probability >= THRESHOLD else BACKGROUND]
        rows.append(cells)
    return format_table([headers[column] for column in kept] + list(_ADDED_COLUMNS), rows)
