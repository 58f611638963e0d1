"""Nuclei before a silence that is too short for a pause."""

import json

import numpy as np
import pytest
import soundfile
from driving import settle
from editor_driving import key
from phrases import ENDS, RATE, phrase, times
from voices import silence

import lingual_al
from lingual_al.formats.textgrid import read_textgrid
from lingual_al.jobs import Runner
from lingual_al.project import marks
from lingual_al.project.marks import Change, Span
from lingual_al.prosody.contours import measure
from lingual_al.prosody.pauses import prepausal_stretches
from lingual_al.prosody.rises import rises_before_short_silences
from lingual_al.workflows.annotation.detector.candidates import FollowedBy
from lingual_al.workflows.annotation.detector.detect import suggestions
from lingual_al.workflows.annotation.detector.evaluate import evaluate
from lingual_al.workflows.annotation.detector.overview import train_project
from lingual_al.workflows.annotation.detector.training import from_project
from lingual_al.workflows.annotation.recordings import library

RISE = [0, -1], [-1, 7]
FALL = [0, -1], [-2, -5]


def hurried(ending, gap=0.13):
    """A phrase that ends at ENDS, a silence of `gap` seconds, and a falling phrase."""
    first = phrase(150, *ending)[: round(ENDS * RATE)]
    return np.concatenate([first, silence(gap - 0.05, RATE), phrase(150, *FALL)])


@pytest.fixture
def hurried_recording(project, voices, tmp_path):
    """A recording with one such rise, in a project whose other recordings are marked."""
    marked = [Span("mark", r.id, *times(n), "bcg" if n % 2 else "ant", "Ann") for r in voices for n in range(8)]
    marks.apply(project, Change(put=marked))
    soundfile.write(tmp_path / "a hurry.wav", hurried(RISE), RATE)
    (recording,) = library.add(project, [tmp_path / "a hurry.wav"], Runner()).recordings
    library.ensure_stretches(project, [recording], Runner())
    return recording


@pytest.mark.parametrize("gap", [0.1, 0.13, 0.16, 0.19, 0.2, 0.21, 0.3])
def test_a_rise_is_a_candidate_once_however_long_its_silence(gap):
    contours = measure(hurried(RISE, gap), RATE)
    ends = sorted(stretch.end for stretch in prepausal_stretches(contours) + rises_before_short_silences(contours))
    assert ends == pytest.approx([ENDS, 2 * ENDS + gap - 0.05], abs=0.03)


@pytest.mark.parametrize(("ending", "gap"), [(FALL, 0.13), (RISE, 0.05)])
def test_a_fall_or_a_stops_closure_is_no_candidate(ending, gap):
    assert not rises_before_short_silences(measure(hurried(ending, gap), RATE))


def test_detect_finds_it_but_a_detector_of_the_first_format_finds_what_it_did(corpus, tmp_path):
    soundfile.write(sound := tmp_path / "hurry.wav", hurried(RISE), RATE)
    lingual_al.train(corpus.table, detector := tmp_path / "mine.json")
    (detected,) = lingual_al.detect(detector, sound, tmp_path).done
    ((entry,),) = (tier.annotations for tier in read_textgrid(detected.textgrid))
    assert entry.end == pytest.approx(ENDS, abs=0.03) and float(entry.label.removeprefix("ant ")) > 0.5
    detector.write_text(json.dumps(json.loads(detector.read_bytes()) | {"detector_format": 1}))
    assert not lingual_al.detect(detector, sound, tmp_path).done[0].suggestions


def test_it_is_suggested_and_counts_in_precision_only_once_judged(project, hurried_recording):
    def events():
        found = evaluate(from_project(project, Runner()), "knn", Runner()).events
        return found.recordings, found.suggestions, found.correct

    train_project(project, "knn", Runner())
    (rise,) = suggestions(project, hurried_recording, Runner())
    assert rise.followed_by == FollowedBy.SHORT_SILENCE and rise.neighbours[0].label == "ant"
    (last,) = marks.read(project, hurried_recording.id, "stretch")
    marks.apply(project, Change(put=[Span("mark", last.recording, last.start, last.end, "bcg", "Ann")]))
    assert events() == (4, 12, 12)
    place = last.recording, rise.start, rise.end
    marks.apply(project, Change(put=[Span("stretch", *place), Span("mark", *place, "bcg", "Ann")]))
    assert events() == (4, 13, 12)
    assert len(suggestions(project, hurried_recording, Runner())) == 1


def test_the_editor_offers_it_and_a_verdict_puts_it_on_the_list(
    project, hurried_recording, open_window, qtbot, fake_sound
):
    def stored(kind):
        return marks.read(page.context.project, hurried_recording.id, kind)

    project.close()
    window = open_window(project.path, "editor")
    page = window.page
    page.context.go("editor", recording=hurried_recording.id)
    settle(qtbot, window)
    assert "Other rises" in page.canvas.lanes.names.values()
    key(page, "Shift+D", "A")
    (mark,) = stored("mark")
    assert mark.end == pytest.approx(ENDS, abs=0.03) and mark.blind
    assert len(stored("stretch")) == 2 and not page.editor.flagged
    key(page, "Ctrl+Z")
    assert len(stored("stretch")) == 1 and not stored("mark")
