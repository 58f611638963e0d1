"""Typing does no harm unseen, and blindness ends only where something was shown."""

import pytest
import soundfile
from driving import pick, press, settle
from editor_driving import click, key, type_text
from keyboards import type_on
from voices import talk

from lingual_al.gui.annotation.editor import typing_guard
from lingual_al.jobs import Runner
from lingual_al.project import marks
from lingual_al.project.marks import Change, Span
from lingual_al.workflows.annotation.detector import detect
from lingual_al.workflows.annotation.raters.agreement import blind_judgements
from lingual_al.workflows.annotation.recordings import library


@pytest.fixture
def clock(monkeypatch):
    """The time between letters, which a busy computer must not lengthen."""

    class Clock:
        now = 0.0

    monkeypatch.setattr(typing_guard, "monotonic", lambda: Clock.now)
    return Clock


@pytest.mark.parametrize("word", ["aux", "bcg", "ant", "une", "jusque", "nous", "Sans doute", "1er", "banane"])
def test_a_word_typed_on_a_mark_becomes_its_note(speech, annotate, clock, word):
    window, page = annotate()
    key(page, "N", "2")
    before = marks.read(page.context.project)
    click(page, 1.2, "Ann")
    type_text(page, word)
    assert "note of this mark" in window.statusBar().currentMessage()
    key(page, "Return")
    assert marks.read(page.context.project) == [
        span.edited(note=word) if span.kind == "mark" else span for span in before
    ]


@pytest.mark.parametrize(("layout", "commands", "word"), [("Russian", "тф", "иногда"), ("Greek", "να", "βουλη")])
def test_another_alphabet_gives_commands_and_its_words_stay_words(speech, annotate, clock, layout, commands, word):
    _, page = annotate()
    type_on(layout, commands)
    (mark,) = marks.read(page.context.project, kind="mark")
    assert mark.label == "ant"
    click(page, 1.2, "Ann")
    type_on(layout, word)
    key(page, "Return")
    assert marks.read(page.context.project, kind="mark") == [mark.edited(note=word)]


def test_a_word_typed_on_a_stretch_changes_nothing(speech, annotate, clock):
    window, page = annotate()
    before = marks.read(page.context.project)
    click(page, 1.2, "Stretches")
    type_text(page, "aux bas")
    assert marks.read(page.context.project) == before
    assert "“au” is no command" in window.statusBar().currentMessage()
    clock.now += 1
    key(page, "A")
    assert len(marks.read(page.context.project, kind="mark")) == 1


@pytest.mark.parametrize("last_key", ["x", "q"])
def test_quick_judging_is_not_taken_back_by_another_letter(speech, annotate, clock, last_key):
    _, page = annotate()
    type_text(page, "nbnan2n" + last_key)
    assert [mark.label for mark in marks.read(page.context.project, kind="mark")] == ["bcg", "ant", "ant"]
    assert len(marks.read(page.context.project, kind="left_out")) == (last_key == "x")


def test_slow_letters_are_commands_and_each_says_what_it_did(speech, annotate, clock):
    window, page = annotate()
    key(page, "N", "A")
    click(page, 1.2, "Ann")
    for letter in "buxn":
        clock.now += 1
        type_text(page, letter)
    assert window.statusBar().currentMessage() == (
        "Changed your mark from nucleus to background. "
        "Took back your judgement of this stretch, and deleted 1 of your marks. "
        "Left the selection out of grades, agreement and training."
    )


@pytest.mark.parametrize("name", ["Del", "Shift+Del", "Ctrl+U", "Ctrl+Up", "Shift+Right", "2", "J", "Shift+A"])
def test_a_key_that_replaces_or_removes_says_so(speech, annotate, name):
    window, page = annotate()
    key(page, "N", "1")
    click(page, 1.2, "Ann")
    window.statusBar().clearMessage()
    key(page, name)
    assert len(page.editor.history.done) == 2 and window.statusBar().currentMessage()


@pytest.fixture
def later(project, speech, tmp_path):
    """A second recording, of which only the first 10 s are in view when it opens."""
    soundfile.write(tmp_path / "talk.wav", talk(24, f0=160), 16_000)
    (recording,) = library.add(project, [tmp_path / "talk.wav"], Runner()).recordings
    return recording


@pytest.mark.parametrize("option", ["The detector's suggestions", "Other raters and the grade"])
def test_blindness_ends_only_where_something_was_shown(project, later, annotate, qtbot, monkeypatch, option):
    found = [detect.Suggestion(20.8, 21.6, 0.9, [])]
    monkeypatch.setattr(detect, "suggestions", lambda _, recording, __: found if recording.id == later.id else [])
    marks.apply(project, Change(put=[Span("mark", later.id, 20.8, 21.6, "ant", "Bea")]))
    window, page = annotate()
    project = page.context.project
    pick(window, option)
    press(window, "Show")
    for step in ("Next recording", "Previous recording", "Next recording"):
        pick(window, step)
        settle(qtbot, window)
    assert marks.read(project, kind="seen") == []
    assert page.controls.blindness.text().startswith("You are judging blind.")

    pick(window, "Go to the end")
    pick(window, option)
    assert "but for the 10 s that were shown" in page.controls.blindness.text()
    for step in ("Show all", "Select the window", "Judge the unmarked stretches as background"):
        pick(window, step)
    assert [(seen.start, seen.end) for seen in marks.read(project, kind="seen")] == [(14, 24)]
    judged = [each.stretch.end for each in blind_judgements(project, marks.read(project)) if "Ann" in each.votes]
    assert judged == pytest.approx([1.6, 3.6, 5.6, 7.6, 9.6, 11.6, 13.6], abs=0.05)
