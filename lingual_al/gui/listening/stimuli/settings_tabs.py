"""Every setting of a study, as forms."""

from functools import partial

from PySide6.QtWidgets import QWidget

from lingual_al.cues.methods import LearnerMethod
from lingual_al.gui.listening.stimuli.form import Form
from lingual_al.gui.widgets import button, choose_table, column, holder, label, row, scrolled
from lingual_al.project.settings.blocks import MAX_TRIALS
from lingual_al.project.settings.listening import NAMED_KEYS, ListeningSettings
from lingual_al.workflows.listening.stimuli.settings import (
    Stopping,
    change_setting,
    rename_label,
    set_covariates,
    set_participant_fields,
    set_reference,
    set_stopping,
    stopping_of,
    swap_labels,
)

_METHOD_CHOICES: dict[str, str] = {
    LearnerMethod.BAYES: "Adaptive (recommended)",
    LearnerMethod.BALANCED: "Balanced, of fixed length",
    LearnerMethod.PAPER: "Adaptive, as in the paper",
}
_STOPPING_CHOICES: dict[str, str] = {
    Stopping.OWN_RULE: "By the method's own rule (recommended)",
    Stopping.TARGET: "At a target error of the probabilities",
    Stopping.NEVER: "After the most trials",
}
_ABOUT_METHOD = {
    LearnerMethod.BAYES: (
        "Plays what tells most about this listener's own cue weights. By its own rule, a session ends once they are "
        "known about as well as a balanced session of the most trials would make them."
    ),
    LearnerMethod.BALANCED: (
        "Every condition equally often, with items in a Latin square. No trial depends on an answer."
    ),
    LearnerMethod.PAPER: (
        "Least squares with the 5% stopping rule, as published. Its estimates freeze early: use it to replicate."
    ),
}


def _two_columns(left: list[QWidget], right: list[QWidget]) -> QWidget:
    left_column = column(*left, None)
    right_column = column(*right, None)
    return scrolled(holder(row((left_column, 1), (right_column, 1))))


def task_tab(form: Form) -> QWidget:
    return _two_columns([_answers(form), _keys(form)], [_method(form)])


def _answers(form: Form) -> QWidget:
    project = form.project
    card = form.card(
        "Answers", "Labels go into the data; stored answers follow a new name. Weights are positive towards the first."
    )

    def label_of(index: int, settings: ListeningSettings) -> str:
        return settings.labels[index]

    def button_of(index: int, settings: ListeningSettings) -> str:
        return settings.button(settings.labels[index])

    def set_button(index: int, text: str) -> None:
        settings = form.settings
        change_setting(project, "buttons", settings.buttons | {settings.labels[index]: text})

    for index, ordinal in enumerate(("First", "Second")):
        form.line(f"{ordinal} label", partial(label_of, index), partial(rename_label, project, index))
        form.line(f"{ordinal} button reads", partial(button_of, index), partial(set_button, index))
    swap = button("Swap first and second", lambda: form.apply(partial(swap_labels, project)))
    form.note(_left_aligned(swap))
    return card


def _keys(form: Form) -> QWidget:
    card = form.card("Keys", f"One character, or one of {', '.join(NAMED_KEYS)}.")

    def set_key(side: int, key: str) -> None:
        keys = list(form.settings.keys)
        keys[side] = key.title()
        change_setting(form.project, "keys", keys)

    form.line("Left button's key", lambda settings: settings.keys[0], partial(set_key, 0))
    form.line("Right button's key", lambda settings: settings.keys[1], partial(set_key, 1))
    form.text("Replay key", "replay_key")
    form.check("Swap the buttons' sides for every other participant", "counterbalance_sides")
    return card


def _method(form: Form) -> QWidget:
    card = form.card("Method and stopping")
    set_method = partial(change_setting, form.project, "method")
    form.choice("Method", _METHOD_CHOICES, lambda settings: settings.method, set_method)
    about = label(role="hint")
    form.note(about)
    stopping = form.choice(
        "A session ends", _STOPPING_CHOICES, stopping_of, lambda chosen: set_stopping(form.project, Stopping(chosen))
    )
    target = form.number("Target error (RMSE)", "target_rmse", 0.5, least=0.01, step=0.01)
    least = form.number("At least", "min_trials", MAX_TRIALS, unit="trials")
    form.number("At most", "max_trials", MAX_TRIALS, least=1, unit="trials")
    earlier = form.check("Start each listener from what earlier listeners showed", "use_earlier_listeners")
    form.check("Allow for lapses of attention in the results", "lapses")

    def choose() -> None:
        if path := choose_table(card, "Reference scenario"):
            form.apply_in_task("Reading the scenario", partial(set_reference, form.project, path))

    reference = label()
    remove = button("Remove", partial(form.set, "reference_scenario", ""))
    form.add("Reference scenario", reference, None, button("Choose…", choose), remove)
    form.note(label("Expected probabilities of the first label, for the results to be compared with.", "hint"))

    def show(settings: ListeningSettings) -> None:
        about.setText(_ABOUT_METHOD[settings.method])
        stopping.setEnabled(settings.method != LearnerMethod.BALANCED)
        form.show_row(target, stopping_of(settings) is Stopping.TARGET)
        least.setEnabled(settings.method != LearnerMethod.BALANCED)
        earlier.setEnabled(settings.method == LearnerMethod.BAYES)
        reference.setText(settings.reference_scenario or "None")
        remove.setEnabled(bool(settings.reference_scenario))

    form.on_show(show)
    return card


def session_tab(form: Form) -> QWidget:
    course = form.card(
        "Course of a session",
        "Give sounds the role practice, filler or catch with Edit stimuli. Practice sounds are each played once; "
        "if there are none, test sounds can stand in.",
    )
    form.check("Begin with a volume check", "volume_check")
    form.number("Practice on test sounds", "practice_trials", MAX_TRIALS, unit="trials", zero="none")
    form.number("A filler after every", "filler_every", MAX_TRIALS, unit="trials", zero="no fillers")
    form.number("A catch trial after every", "catch_every", MAX_TRIALS, unit="trials", zero="no catch trials")
    form.number("A break after every", "break_every", MAX_TRIALS, unit="trials", zero="no breaks")
    form.check("Show participants their progress", "show_progress")
    trial = form.card("Each trial")
    form.number("Pause before the sound", "pause_before", 600, unit="s", step=0.1)
    form.number("Pause after the answer", "pause_after", 600, unit="s", step=0.1)
    form.number("Replays allowed", "replay_limit", 99, zero="none")
    form.number("Time-out, from the sound's end", "timeout", 600, unit="s", step=0.5, zero="none")
    form.check("Accept answers before the sound has ended", "early_answers")
    return _two_columns([course], [trial])


def texts_tab(form: Form) -> QWidget:
    screens = form.card("Screens", "In any language. The response buttons are under Task.")
    form.paragraph("Volume check", "texts.volume", 2)
    form.paragraph("Instructions", "texts.instructions", 9)
    form.paragraph("Before practice", "texts.practice", 2)
    form.paragraph("After practice", "texts.start", 2)
    form.paragraph("End", "texts.end", 3)
    trials = form.card("Between and during trials")
    form.paragraph("Question", "texts.question", 2)
    form.paragraph("After a time-out", "texts.timeout", 2)
    form.paragraph("Break", "texts.rest", 2)
    form.paragraph("Paused", "texts.paused", 2)
    form.paragraph("Sound muted", "texts.muted", 2)
    buttons = form.card("Buttons")
    form.text("Play", "texts.play")
    form.text("Replay", "texts.replay")
    form.text("Continue", "texts.proceed")
    return _two_columns([screens], [trials, buttons])


def participants_tab(form: Form) -> QWidget:
    fields = form.card(
        "Participant fields",
        "Filled in when a session starts. Separate them with commas. Each value of “group” gets its own weights.",
    )
    form.line(
        "Fields",
        lambda settings: ", ".join(settings.participant_fields),
        lambda text: set_participant_fields(form.project, text.split(",")),
    )
    form.line(
        "Covariates",
        lambda settings: ", ".join(settings.covariates),
        lambda text: set_covariates(form.project, text.split(",")),
    )
    form.note(label("Fields such as age or proficiency. The results show how each shifts every cue's weight.", "hint"))
    criteria = form.card(
        "Exclusion criteria", "They apply to every session, past and future. Loosening one takes its exclusions back."
    )
    form.number("Catch trials right, at least", "exclusion.min_catch_correct", 100, unit="%", step=5, zero="any")
    form.number("Time-outs, at most", "exclusion.max_timeouts", 100, unit="%", step=5)
    form.number("The same answer, at most", "exclusion.max_same_answer", 100, least=50, unit="%", step=5)
    form.number("Median reaction time, at least", "exclusion.min_median_rt", 600, unit="s", step=0.1, zero="any")
    form.check("Exclude sessions that are not finished", "exclusion.unfinished")
    return _two_columns([fields], [criteria])


def _left_aligned(widget: QWidget) -> QWidget:
    layout = row(widget, None)
    layout.setContentsMargins(0, 0, 0, 0)
    return holder(layout)
