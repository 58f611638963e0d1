"""Transcribing on the Annotate page, with the real model."""

import numpy as np
import pytest
import soundfile
from driving import press, settle
from editor_driving import click, drag, key, type_text
from PySide6.QtWidgets import QComboBox, QDialog

from lingual_al import jobs
from lingual_al.jobs import Runner
from lingual_al.project.tiers.text import read_tiers
from lingual_al.workflows.annotation.editor import steps
from lingual_al.workflows.annotation.editor.wording import footnote
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.annotation.transcription import passages


@pytest.fixture
def annotate(project, open_window, qtbot, fake_sound, tmp_path):
    def open_(samples, **choice):
        soundfile.write(tmp_path / "talk.wav", samples, 16_000)
        library.add(project, [tmp_path / "talk.wav"], Runner(), **choice)
        project.close()
        window = open_window(project.path, "editor")
        settle(qtbot, window)
        return window, window.page

    return open_


def in_this_process(function, waiting, *_):
    """Each worker would load the model anew."""
    yield from map(function, waiting)


@pytest.fixture
def no_workers(monkeypatch):
    monkeypatch.setattr(jobs, "_in_workers", in_this_process)


def dialog_of(page, qtbot, title):
    def shown():
        return [each for each in page.findChildren(QDialog) if each.isVisible() and each.windowTitle() == title]

    qtbot.waitUntil(lambda: bool(shown()))
    return shown()[0]


def transcribe(window, page, qtbot, **choices):
    key(page, "Ctrl+Shift+T")
    dialog = dialog_of(page, qtbot, "Transcribe")
    for field in dialog.findChildren(QComboBox):
        field.setCurrentText(choices.get(field.accessibleName(), field.currentText()))
    press(dialog, "Transcribe")
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)


def shown(page, row=0):
    boxes = page.editor.row(page.editor.text_rows[row]).boxes
    return " ".join(box.text.lower() if box.span.origin == "machine" else box.text for box in boxes if box.text)


def test_a_selection_is_transcribed_and_corrected_and_then_the_rest(
    downloaded_model, no_workers, say, annotate, qtbot, monkeypatch
):
    window, page = annotate(say())
    drag(page, 1.1, 3.0)
    transcribe(window, page, qtbot)
    settle(qtbot, window)
    assert shown(page) == "good morning ladies and gentlemen"
    assert window.statusBar().currentMessage() == "talk: 5 words in English, by whisper-base."
    click(page, 1.1, "words")
    assert footnote(page.editor).startswith("Machine-made by whisper-base")
    type_text(page, "S")
    key(page, "Alt+Right", "Ctrl+K")
    assert (page.editor.picked.text, page.editor.picked.span.origin) == ("morning", "typed")
    transcribe(window, page, qtbot, Language="English")
    settle(qtbot, window)
    assert shown(page) == "GoodS morning ladies and gentlemen thank you very much for your attention"
    assert "Left alone" in window.statusBar().currentMessage()
    key(page, "Ctrl+Z")
    settle(qtbot, window)
    assert shown(page) == "GoodS morning ladies and gentlemen"
    monkeypatch.setattr(steps, "_MOST_AT_ONCE", 1)
    drag(page, 1.1, 3.3)
    key(page, "Ctrl+K")
    settle(qtbot, window)
    (tier,) = read_tiers(page.context.project, page.editor.recording.id)
    assert len(tier.labelled) == 5 and not tier.machine_made


def test_the_other_channel_is_cancelled_and_goes_on_where_it_was(downloaded_model, say, annotate, qtbot, monkeypatch):
    monkeypatch.setattr(passages, "_FULL_S", 4)  # a passage for each sentence
    booth = say(["Thank you very much for your attention.", "The minister promised an answer."])
    window, page = annotate(np.column_stack([np.resize(say()[::-1], len(booth)), booth]), channel=0)
    transcribe(window, page, qtbot, Channel="Right")
    qtbot.waitUntil(lambda: bool(page.editor.text_rows), timeout=120_000)
    press(window, "Cancel")
    settle(qtbot, window)
    assert shown(page) == "thank you very much for your attention"
    assert "Kept: 7 words in English" in window.statusBar().currentMessage()
    monkeypatch.setattr(jobs, "_in_workers", in_this_process)
    transcribe(window, page, qtbot, Channel="Right")
    settle(qtbot, window)
    assert "5 words" in window.statusBar().currentMessage()
    (tier,) = read_tiers(page.context.project, page.editor.recording.id)
    assert (tier.name, tier.channel, len(tier.labelled)) == ("words", 1, 12)


def test_nothing_is_downloaded_until_the_user_agrees_to_the_size(say, annotate, qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("LINGUAL_AL_HOME", str(tmp_path / "home"))
    window, page = annotate(say())
    transcribe(window, page, qtbot)
    dialog = dialog_of(page, qtbot, "Speech model")
    assert "(293 MB to download)" in dialog.findChild(QComboBox).currentText()
    press(dialog, "Cancel")
    settle(qtbot, window)
    assert not list(tmp_path.glob("home/data/models/*")) and not page.editor.history.done
