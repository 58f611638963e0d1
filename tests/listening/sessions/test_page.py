import soundfile
from driving import messages, press
from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox
from sound_server import holds

from lingual_al.audio.outputs import Device
from lingual_al.gui.widgets.devices import new_player
from lingual_al.project import sessions
from lingual_al.project.session_plans import SessionPlan
from lingual_al.workflows import projects

LEFT = Qt.MouseButton.LeftButton


def texts(widget):
    return " ".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


def test_64_trials_by_key_and_mouse_are_there_after_reopening(tmp_path, user, qtbot, fake_sound):
    project = projects.create(tmp_path / "study", "rhetorical_questions")
    listening = replace(project.settings.listening, method="paper", target_rmse=0.0, max_trials=64)
    project.save_settings(replace(project.settings, listening=listening))
    user.open(project)
    fake_sound.speed = 60
    qtbot.keyClicks(user.seating.fields["group"], "L2")
    view = user.seat(user.seating.start_button)
    assert view.isFullScreen()
    user.type("r", "play")
    user.type(Qt.Key.Key_Space, "proceed")
    user.type(Qt.Key.Key_Return, "proceed")
    given = []
    for number in range(64):
        user.ready_for("answer")
        stimulus = user.running.procedure.trial.stimulus
        shown = texts(view) + texts(user.running)
        assert not any(word in shown for word in ["flac", "RMSE", *stimulus.levels, *stimulus.levels.values()])
        late = stimulus.levels["accent"] == "late"
        if number % 2:
            qtbot.keyClick(view, "f" if late else "J")
        else:
            user.click(view.answers.buttons["RQ" if late else "ISQ"])
        given.append((stimulus.file, "RQ" if late else "ISQ"))
    user.wait(lambda: "Thank you" in texts(view))
    qtbot.keyClick(view, Qt.Key.Key_Escape)
    assert not user.running.panel.isVisible()
    user.click(user.running.reveal_button)
    user.wait(lambda: "64 answers" in user.running.panel.headline.text())
    user.window.close()

    user.open(project)
    (session,) = sessions.read_sessions(user.project)
    assert (session.participant, session.kind, session.fields) == ("P001", "person", {"group": "L2"})
    assert (session.device, session.driver, session.latency) == ("Headphones", "Stand-in", 0.05) and session.ended
    assert [(answer.file, answer.label) for answer in user.answers()[session.id]] == given
    assert user.seating.participant.text() == "P002"


def test_a_real_server_receives_a_sessions_stimuli_whole_and_sample_exact(null_sink, set_up, user):
    with null_sink.record() as heard:
        user.open(set_up(max_trials=4, pause_before=0.0, early_answers=True))
        user.seat(user.seating.start_button)
        user.type(Qt.Key.Key_Space, "proceed")
        for _ in range(4):
            user.type("f", "answer")
        user.wait(lambda: user.running.procedure.over)
        (answers,) = user.answers().values()
        clean = [answer for answer in answers if not answer.dropouts]  # a busy test machine can cause one
        sent = [soundfile.read(user.project.path / answer.file)[0] for answer in clean]
        user.wait(lambda: all(holds(heard, sound) for sound in sent))
    assert len(clean) >= 2
    assert sessions.read_sessions(user.project)[0].driver == "PulseAudio"


def test_after_esc_the_used_id_offers_to_resume_with_the_same_sides(set_up, user, qtbot, fake_sound):
    buttons = {"RQ": "<b>R & Q</b>"}
    project = set_up(keys=("Left", "Right"), buttons=buttons)
    sessions.add_session(
        project,
        sessions.Session(
            participant="A", kind="person", labels=("RQ", "ISQ"), ended=sessions.Ending.MAXIMUM, fields={"group": ""}
        ),
        sessions.SessionPlan(),
    )
    user.open(project)
    view = user.seat(user.seating.start_button)
    user.type(Qt.Key.Key_Space, "proceed")
    user.type(Qt.Key.Key_Left, "answer")
    qtbot.keyClick(view, Qt.Key.Key_Escape)
    user.click(user.running.next_button)
    user.wait(lambda: user.seating.unfinished.rows)
    user.seating.participant.selectAll()
    qtbot.keyClicks(user.seating.participant, "p001")
    user.click(user.seating.start_button)
    user.wait(lambda: user.window.findChild(QMessageBox))
    view = user.seat(next(b for b in user.window.findChild(QMessageBox).buttons() if b.text() == "Resume"))
    user.type(Qt.Key.Key_Space, "proceed")
    user.type(Qt.Key.Key_Right, "answer")
    assert "<b>R & Q</b>" in texts(view.answers.buttons["RQ"])
    user.running.stop()
    _, answers = user.answers().values()
    assert [(answer.trial, answer.label) for answer in answers] == [(1, "ISQ"), (2, "RQ")]


def test_a_held_key_or_a_double_click_answers_once(set_up, user, qtbot, fake_sound):
    user.open(set_up(pause_before=0.0, pause_after=0.0, early_answers=True))
    view = user.seat(user.seating.start_button)
    user.type(Qt.Key.Key_Space, "proceed")
    user.ready_for("answer")
    fake_sound.speed = 0
    qtbot.mouseClick(view.answers.buttons["ISQ"], LEFT)
    qtbot.mouseDClick(view.answers.buttons["ISQ"], LEFT)
    fake_sound.speed = 20
    user.type("f", "answer")
    user.ready_for("answer")
    for flagged in (True, False):  # X11 sends both kinds
        for kind in (QEvent.Type.KeyRelease, QEvent.Type.KeyPress):
            event = QKeyEvent(kind, Qt.Key.Key_F, Qt.KeyboardModifier.NoModifier, "f", flagged)
            event.setTimestamp(5000 + flagged)
            QApplication.sendEvent(view, event)
    user.running.stop()
    assert [[answer.label for answer in answers] for answers in user.answers().values()] == [["ISQ", "RQ"]]


def test_a_pilot_can_watch_the_estimates_and_recover_a_lost_device(set_up, user, qtbot, fake_sound):
    fake_sound.devices.append(Device("Spare", "Stand-in", 48000, 2))
    user.open(set_up())
    qtbot.keyClick(user.seating.screens, Qt.Key.Key_End)
    view = user.seat(user.seating.start_button)
    user.type(Qt.Key.Key_Space, "proceed")
    user.type("f", "answer")
    user.wait(lambda: "Pilot P1, 1 answer" in user.running.panel.headline.text())
    assert view.window() is user.window and user.window.page.busy()
    del fake_sound.devices[0]
    user.wait(lambda: user.running.devices.outputs.count() and user.running.devices.isVisible())
    assert "Headphones was lost" in texts(user.running) and "Headphones" not in texts(view)
    qtbot.keyClick(user.running.devices.outputs, Qt.Key.Key_Down)
    user.click(user.running.pause_button)
    user.type(Qt.Key.Key_Space, "proceed")
    user.type("j", "answer")
    user.click(user.running.stop_button)
    assert [[answer.device for answer in answers] for answers in user.answers().values()] == [["Headphones", "Spare"]]
    assert [session.kind for session in sessions.read_sessions(user.project)] == ["pilot"]
    assert new_player().device_name == "Spare"


def test_the_participant_after_a_pilot_is_no_pilot(set_up, user, fake_sound):
    user.open(set_up())
    user.seating.pilot.setChecked(True)
    for _ in range(2):
        user.seat(user.seating.start_button)
        user.running.stop()
        user.click(user.running.next_button)
        user.wait(user.seating.participant.text)
    assert [(s.participant, s.kind) for s in sessions.read_sessions(user.project)] == [
        ("Pilot P1", "pilot"),
        ("P001", "person"),
    ]


def test_with_no_sound_device_only_an_agent_can_take_the_seat(set_up, user, qtbot, fake_sound):
    fake_sound.devices = []
    project = set_up()
    (project.path / "scenario.csv").write_text(
        "context,accent,probability\nI,early,0\nI,late,1\nII,late,1\n", encoding="utf-8"
    )
    user.open(project)
    assert "No sound device" in texts(user.seating) and not user.seating.start_button.isEnabled()
    qtbot.keyClick(user.seating.participant, Qt.Key.Key_Return)
    user.click(user.seating.agent_button)
    user.wait(lambda: "8 answers. Ended" in user.running.panel.headline.text())
    (session,) = sessions.read_sessions(user.project)
    assert session.kind == "agent" and not session.counts
    assert {(a.levels["accent"], a.label) for a in user.answers()[session.id]} == {("early", "ISQ"), ("late", "RQ")}


def test_an_empty_group_is_asked_about_once_others_have_one(set_up, user, fake_sound):
    project = set_up()
    earlier = sessions.Session(participant="P001", kind="person", labels=("RQ", "ISQ"), fields={"group": "L2"})
    sessions.add_session(project, earlier, SessionPlan())
    user.open(project)
    user.click(user.seating.start_button)
    assert messages(user.window) == ["P002 has no group. You can fill that in later, under Participants."]
    press(user.window, "Cancel")
    assert len(sessions.read_sessions(user.project)) == 1
    user.click(user.seating.start_button)
    press(user.window, "Start without")
    user.wait(lambda: user.running.view)
    assert sessions.read_sessions(user.project)[1].fields == {"group": ""}


def test_a_session_pauses_when_its_project_is_moved_and_keeps_what_it_showed(set_up, user, fake_sound, tmp_path):
    user.open(set_up())
    fake_sound.speed = 20
    user.seat(user.seating.start_button)
    user.type(Qt.Key.Key_Space, "proceed")
    user.type("f", "answer")
    user.ready_for("answer")
    moved = user.project.path.rename(tmp_path / "moved")
    user.type("f", "answer")
    user.wait(lambda: "moved, renamed" in user.running.problem.text())
    assert user.running.procedure.trials.progress.answers == 1
    user.window.close()
    assert not user.project.path.exists()
    with projects.editing(moved) as reopened:
        assert list(sessions.count_answers(reopened).values()) == [1]
