"""Every setting of a study, as forms."""

from functools import partial

from PySide6.QtWidgets import QWidget

from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.scale import AnswerKind
from lingual_al.gui.listening.stimuli.answer_cards import answers_card, keys_card
from lingual_al.gui.listening.stimuli.form import Form
from lingual_al.gui.widgets import button, choose_table, column, holder, label, row, scrolled
from lingual_al.project.settings.blocks import MAX_TRIALS
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.workflows.listening.stimuli.settings import (
    Stopping,
    set_covariates,
    set_participant_fields,
    set_reference,
    set_stopping,
    stopping_of,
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


def task_tab(form: Form, length: QWidget) -> QWidget:
    """`length` shows how many trials a session will have."""
    return _two_columns([answers_card(form), keys_card(form)], [_method(form, length)])


def method_choices(settings: ListeningSettings) -> dict[str, str]:
    unsuited = None if settings.scale.is_two_choice else LearnerMethod.PAPER
    return {method: caption for method, caption in _METHOD_CHOICES.items() if method != unsuited}


def _is_balanced(settings: ListeningSettings) -> bool:
    return settings.method == LearnerMethod.BALANCED


def _method(form: Form, length: QWidget) -> QWidget:
    card = form.card("Method and stopping")
    form.choice("Method", method_choices, lambda settings: settings.method, partial(form.write, "method"))
    form.hint(lambda settings: _ABOUT_METHOD[settings.method])

    def methods(settings: ListeningSettings) -> set[LearnerMethod]:
        return {settings.method, *(block.method for block in settings.blocks if block.method)}

    with form.only_when(lambda settings: methods(settings) != {LearnerMethod.BALANCED}):
        form.choice(
            "A session ends",
            _STOPPING_CHOICES,
            stopping_of,
            lambda chosen: set_stopping(form.project, Stopping(chosen)),
        )
    with form.only_when(lambda settings: stopping_of(settings) is Stopping.TARGET):
        form.number("Target error (RMSE)", "target_rmse", 0.5, least=0.01, step=0.01)
    with form.only_when(lambda settings: methods(settings) != {LearnerMethod.BALANCED}):
        form.number("At least", "min_trials", MAX_TRIALS, unit="trials")
    with form.only_when(lambda settings: LearnerMethod.BALANCED in methods(settings)):
        form.number("Repetitions", "repetitions", MAX_TRIALS, zero="as many as fit")
    with form.only_when(lambda settings: methods(settings) != {LearnerMethod.BALANCED} or not settings.repetitions):
        form.number("At most", "max_trials", MAX_TRIALS, least=1, unit="trials")
    with form.only_when(lambda settings: _is_balanced(settings) and not settings.blocks):
        form.note(length)
    with form.only_when(lambda settings: LearnerMethod.BAYES in methods(settings)):
        form.check("Start each listener from what earlier listeners showed", "use_earlier_listeners")
    with form.only_when(lambda settings: settings.scale.is_two_choice):
        form.check("Allow for lapses of attention in the results", "lapses")

    def choose() -> None:
        if path := choose_table(card, "Reference scenario"):
            form.apply_in_task("Reading the scenario", partial(set_reference, form.project, path))

    reference = label()
    remove = button("Remove", partial(form.set, "reference_scenario", ""))
    form.add("Reference scenario", reference, None, button("Choose…", choose), remove)
    form.note(label("The answers that you expect in each condition, for the results to be compared with.", "hint"))

    def show(settings: ListeningSettings) -> None:
        reference.setText(settings.reference_scenario or "None")
        remove.setEnabled(bool(settings.reference_scenario))

    form.on_show(show)
    return card


def session_tab(form: Form) -> QWidget:
    course = form.card(
        "Course of a session",
        "Give sounds the role practice, filler or catch with Edit stimuli. Practice sounds are each played once; "
        "if there are none, test sounds can stand in. Fillers and catch trials come at random places.",
    )
    form.check("Begin with a volume check", "volume_check")
    form.number("Practice on test sounds", "practice_trials", MAX_TRIALS, unit="trials", zero="none")
    form.number("One filler for every", "filler_every", MAX_TRIALS, unit="trials", zero="no fillers")
    form.number("One catch trial for every", "catch_every", MAX_TRIALS, unit="trials", zero="no catch trials")
    form.number("A break after every", "break_every", MAX_TRIALS, unit="trials", zero="no breaks")
    form.check("Show participants their progress", "show_progress")
    with form.only_when(lambda settings: settings.allow_level_differences):
        form.check("Allow other sounds to be louder or softer than the test sounds", "allow_level_differences")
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
    form.paragraph("Instructions", "texts.instructions", 7)
    form.paragraph("Before practice", "texts.practice", 2)
    form.paragraph("After practice", "texts.start", 2)
    with form.only_when(lambda settings: settings.blocks):
        form.paragraph("Before a block", "texts.next_block", 2)
    form.paragraph("On resuming", "texts.resumed", 2)
    form.paragraph("End", "texts.end", 2)
    trials = form.card("Between and during trials")
    form.paragraph("Question", "texts.question", 2)
    form.paragraph("After a time-out", "texts.timeout", 2)
    form.paragraph("Break", "texts.rest", 2)
    form.paragraph("Paused", "texts.paused", 2)
    form.paragraph("Sound muted", "texts.muted", 2)
    with form.only_when(lambda settings: settings.blocks):
        form.text("During exposure", "texts.listen")
        form.text("After a right answer", "texts.right")
        form.text("After a wrong answer", "texts.wrong")
    buttons = form.card("Buttons")
    form.text("Play", "texts.play")
    form.text("Replay", "texts.replay")
    form.text("Continue", "texts.proceed")
    with form.only_when(lambda settings: settings.answer_kind == AnswerKind.SLIDER):
        form.text("Confirm", "texts.confirm")
    form.text("The space bar's name", "texts.space_key")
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
    form.note(label("Time-outs are left out, and one wrong answer alone excludes nobody.", "hint"))
    form.number("Time-outs, at most", "exclusion.max_timeouts", 100, unit="%", step=5)
    form.number("The same answer, at most", "exclusion.max_same_answer", 100, least=50, unit="%", step=5)
    form.number("Median reaction time, at least", "exclusion.min_median_rt", 600, unit="s", step=0.1, zero="any")
    form.check("Exclude sessions that are not finished", "exclusion.unfinished")
    return _two_columns([fields], [criteria])
