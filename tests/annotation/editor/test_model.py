import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from lingual_al.project import marks
from lingual_al.project.marks import Change, Span
from lingual_al.workflows.annotation.editor import edits, steps
from lingual_al.workflows.annotation.editor.annotations import Annotations
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.options import EditorOptions
from lingual_al.workflows.annotation.editor.rows import TierBox, TierRow
from lingual_al.workflows.annotation.editor.steps import EditStep
from lingual_al.workflows.annotation.editor.timeline import Timeline
from lingual_al.workflows.annotation.editor.wording.edits import STEP_CAPTIONS


def drawn(annotations):
    return {key: set(row.boxes) for key, row in annotations.rows.items() if row}


@pytest.mark.parametrize("seed", range(3))
def test_rows_kept_in_step_equal_rows_read_afresh(project, speech, seed):
    rng = random.Random(seed)
    listed = [Span("stretch", speech.id, end - 0.8, end) for end in range(1, 30)]
    theirs = [Span("mark", speech.id, end - 0.5, end, "ant", "Bea") for end in range(1, 30, 3)]
    marks.apply(project, Change(put=listed + theirs))
    editor = Editor(replace(speech, duration=30), Annotations(project, speech.id, "Ann"), EditorOptions())
    untouched = drawn(editor.annotations)
    moves = [
        lambda e: edits.tag(e, rng.choice(["ant", "bcg"])),
        lambda e: edits.move(e, rng.choice(e.annotations.of_kind("stretch")), *e.timeline.selection),
        lambda e: e.history.done and e.history.undo(),
        *(edits.add_stretch, edits.delete, edits.judge_rest, edits.withdraw, edits.leave_out),
    ]
    for move in rng.choices(moves, [6, 1, 1, 1, 1, 1, 2, 0.3], k=60):
        editor.select(start := rng.uniform(0, 29), start + rng.choice([0.4, 0.9, 6]))
        with suppress(edits.NothingToEdit):
            move(editor)
        assert drawn(editor.annotations) == drawn(Annotations(project, speech.id, "Ann"))
    assert drawn(editor.annotations) != untouched
    while editor.history.done:
        editor.history.undo()
    assert drawn(editor.annotations) == untouched


def test_judgements_taken_back_in_parts_never_leave_a_nucleus_judged_as_background(project, speech, monkeypatch):
    def judged_and_marks():
        return len(marks.read(project, kind="judged")), len(marks.read(project, kind="mark"))

    def states():
        found = [judged_and_marks()]
        while editor.history.is_unfinished:
            editor.history.go_on()
            found.append(judged_and_marks())
        return found

    monkeypatch.setattr(steps, "_MOST_AT_ONCE", 2)
    listed = [Span("stretch", speech.id, end - 0.8, end) for end in range(1, 7)]
    own = [Span("mark", speech.id, end - 0.5, end, "ant", "Ann") for end in range(1, 7)]
    marks.apply(project, Change(put=[*listed, *own, Span("judged", speech.id, 0.5, 6, rater="Ann")]))
    editor = Editor(speech, Annotations(project, speech.id, "Ann"), EditorOptions())
    editor.select(0, 7)
    assert edits.withdraw(editor).marks == 6
    assert states() == [(0, 4), (0, 2), (0, 0)]
    editor.history.undo()
    assert states() == [(0, 2), (0, 4), (1, 6)]
    assert drawn(editor.annotations) == drawn(Annotations(project, speech.id, "Ann"))


def test_a_row_finds_what_a_plain_search_finds():
    rng = random.Random(0)
    row = TierRow(TierBox(start := rng.uniform(0, 100), start + rng.choice([0, 0.5, 30])) for _ in range(200))
    for _ in range(100):
        start, end = sorted([rng.uniform(-5, 140), rng.uniform(-5, 140)])
        assert row.between(start, end) == [box for box in row.boxes if box.start <= end and start <= box.end]


def test_the_window_never_leaves_the_recording():
    rng, timeline = random.Random(0), Timeline(90)
    for _ in range(500):
        time = rng.uniform(-50, 150)
        rng.choice([timeline.pan, timeline.centre])(time)
        timeline.zoom(rng.choice([0.01, 0.5, 2, 50]), rng.choice([None, timeline.clamp(time)]))
        assert 0 <= timeline.start < timeline.end <= 90


def test_every_undo_step_has_a_caption():
    assert set(STEP_CAPTIONS) == set(EditStep)
