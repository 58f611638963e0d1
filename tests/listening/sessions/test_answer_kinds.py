"""Categories, ratings, the slider, pictures and blocks in the participant's window."""

from dataclasses import replace

import pytest
from driving import messages, press
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage

from lingual_al.cues.scale import AnswerKind
from lingual_al.project import sessions
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.settings.listening import Texts
from lingual_al.project.stimuli import Stimulus, read_stimuli, write_stimuli

TEXTS = Texts()
SPACE = Qt.Key.Key_Space


@pytest.fixture
def begin(user, fake_sound):
    def begin(project):
        user.open(project)
        fake_sound.speed = 20
        view = user.seat(user.seating.start_button)
        user.type(SPACE, "proceed")
        return view

    return begin


def stored(user):
    user.running.stop()
    return [answer.label for answers in user.answers().values() for answer in answers]


def test_eight_long_categories_fit_and_answer_by_digit_and_mouse(set_up, user, begin):
    labels = tuple(f"Category {number}, which has a rather long description" for number in range(1, 9))
    view = begin(set_up(labels=labels))
    view.showNormal()
    view.resize(1366, 768)
    user.type("7", "answer")
    user.ready_for("answer")
    assert view.size().toTuple() == (1366, 768)
    for button in view.answers.buttons.values():
        caption = button.caption
        assert caption.font().pointSize() >= 11 and caption.heightForWidth(caption.width()) <= caption.height()
    user.click(view.answers.buttons[labels[2]])
    assert stored(user) == [labels[6], labels[2]]


def test_a_rating_is_stored_as_its_number(set_up, user, begin):
    view = begin(set_up(answer_kind=AnswerKind.RATING, lowest=1, highest=10))
    user.type("0", "answer")
    user.ready_for("answer")
    user.click(view.answers.buttons["3"])
    assert view.answers.buttons["1"].x() < view.answers.buttons["10"].x()
    assert stored(user) == ["10", "3"]


@pytest.mark.parametrize(("earlier", "given"), [(0, ["25", "52"]), (1, ["75", "48"])])
def test_a_slider_starts_empty_and_counts_once_confirmed(set_up, user, begin, qtbot, earlier, given):
    project = set_up(answer_kind=AnswerKind.SLIDER, use_earlier_listeners=False)
    if earlier:  # the second participant has the high end on the left
        first = sessions.Session(participant="A", kind="person", labels=("RQ", "ISQ"), fields={"group": ""})
        sessions.add_session(project, first, sessions.SessionPlan(settings=project.settings.listening))
    view = begin(project)
    track, trials = view.answers.track, user.running.procedure.trials
    user.type(SPACE, "answer")
    assert track.place is None and not view.answers.confirm.isEnabled()
    qtbot.mouseClick(track, Qt.MouseButton.LeftButton, pos=track.point_at(0.25).toPoint())
    user.type("r", "play")
    user.ready_for("answer")
    assert not trials.answers
    user.click(view.answers.confirm)
    user.ready_for("answer")
    assert track.place is None
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Return):
        qtbot.keyClick(view, key)
    assert list(map(float, stored(user))) == pytest.approx(list(map(float, given)), abs=0.15)


def test_buttons_change_with_the_item_and_a_lost_picture_pauses(set_up, user, begin):
    project = set_up(method="balanced")
    picture = QImage(40, 30, QImage.Format.Format_RGB32)
    picture.fill(QColor("red"))
    for name in ("pier", "tear"):
        picture.save(str(project.path / f"stimuli/{name}.png"))
    faces = {"lemon": {"RQ": "beer", "ISQ": "stimuli/pier.png"}, "lime": {"RQ": "deer", "ISQ": "stimuli/tear.png"}}
    write_stimuli(project.path, [replace(each, buttons=faces[each.item]) for each in read_stimuli(project.path)])
    view = begin(project)
    user.ready_for("answer")
    procedure, buttons = user.running.procedure, view.answers.buttons
    assert buttons["RQ"].caption.text() == faces[procedure.trial.stimulus.item]["RQ"]
    assert buttons["ISQ"].grab().toImage().pixelColor(buttons["ISQ"].rect().center()) == QColor("red")
    for name in ("pier", "tear"):
        (project.path / f"stimuli/{name}.png").unlink()
    user.click(buttons["ISQ"])
    user.wait(lambda: procedure.paused)
    assert "this picture cannot be shown" in procedure.problem
    assert stored(user) == ["ISQ"]


def test_blocks_feedback_resuming_and_a_return_visit(set_up, user, begin, qtbot, fake_sound):
    blocks = (
        Block("story", BlockKind.EXPOSURE, "Listen first.", visits=(1,)),
        Block("drill", BlockKind.TRAINING, "Now learn.", repetitions=2, feedback=True, visits=(1,)),
        Block("post", max_trials=1),
    )
    extras = [Stimulus("stimuli/story.wav", role="exposure"), Stimulus("stimuli/a.wav", role="training", expected="RQ")]
    view = begin(set_up(*extras, blocks=blocks))

    def read(text):
        user.ready_for("proceed")
        assert text in view.text.text() and view.proceed.hint.text() == "Space bar"
        qtbot.keyClick(view, SPACE)

    read("Listen first.")
    read("Now learn.")
    user.ready_for("answer")
    fake_sound.speed = 0
    qtbot.keyClick(view, "j")
    user.wait(lambda: view.question.text() == TEXTS.wrong)
    assert [label for label, button in view.answers.buttons.items() if button.marked] == ["RQ"]
    fake_sound.speed = 20
    qtbot.keyClick(view, Qt.Key.Key_Escape)
    user.click(user.running.next_button)
    view = user.seat(user.seating.resume_button)
    assert "Block 2 of 3: drill. Resumed after 2 trials." in user.running.state.text()
    read(TEXTS.resumed)
    read("Now learn.")
    user.type("f", "answer")
    read(TEXTS.next_block)
    user.type("f", "answer")
    user.wait(lambda: user.running.procedure.over)
    assert stored(user) == [None, "ISQ", "RQ", "RQ"]

    user.click(user.running.next_button)
    user.wait(user.seating.participant.text)
    user.seating.participant.setText("P001")
    user.click(user.seating.start_button)
    user.wait(lambda: messages(user.window))
    assert "back for visit 2? Its blocks: post." in messages(user.window)[0]
    press(user.window, "Start visit 2")
    user.wait(lambda: user.running.view)
    assert user.running.title.text() == "P001, visit 2"
