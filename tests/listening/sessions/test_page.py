import pytest
import soundfile
from driving import messages, pick, press
from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox
from sound_server import holds
from studies import read_csv

from lingual_al.audio import loopback
from lingual_al.audio.outputs import Device
from lingual_al.gui.listening.sessions.loopback import LoopbackDialog
from lingual_al.gui.widgets.devices import new_player
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import SessionPlan
from lingual_al.workflows import projects
from lingual_al.workflows.listening.results.report import report_sections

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


def test_participant_and_experimenter_are_told_of_a_muted_output(set_up, user, qtbot, fake_sound):
    user.open(set_up())
    view = user.seat(user.seating.start_button)
    user.type(Qt.Key.Key_Space, "proceed")
    user.ready_for("answer")
    fake_sound.muted = True
    user.wait(lambda: "switched off" in texts(view) and "is muted" in texts(user.running))
    qtbot.keyClick(view, "f")
    fake_sound.muted = False
    user.type(Qt.Key.Key_Space, "proceed")
    assert "is muted" not in texts(user.running) and not any(user.answers().values())


def loopback_dialog(user):
    user.wait(lambda: user.seating.devices.ready)
    pick(user.window, "Measure the sound delay…")
    (dialog,) = [each for each in user.window.findChildren(LoopbackDialog) if each.isVisible()]
    user.wait(dialog.look_button.isEnabled)
    return dialog


def test_a_known_delay_is_measured_and_goes_with_a_session_to_the_exports(null_sink, set_up, user, command, tmp_path):
    null_sink.plug_booth(0.12)
    null_sink.pactl("set-default-sink", "Booth")
    user.open(set_up(max_trials=4, pause_before=0.0, early_answers=True))
    dialog = loopback_dialog(user)
    assert (dialog.output.text(), dialog.inputs.count(), dialog.inputs.currentText()) == ("Booth", 1, "Microphone")
    for _ in range(3):  # a busy test machine can make a test unsteady
        user.click(dialog.measure_button)
        user.wait(dialog.measure_button.isEnabled)
        if not dialog.problem.text():
            break
    assert "found a delay of" in dialog.outcome.text(), dialog.problem.text()
    press(dialog, "Close")

    user.seat(user.seating.start_button)
    user.type(Qt.Key.Key_Space, "proceed")
    for key in "fjfj":
        user.type(key, "answer")
    user.wait(lambda: user.running.procedure.over)
    user.window.close()
    assert command("export", user.project.path, "--out", tmp_path / "out", "--format", "csv").status == 0
    (exported,) = read_csv(tmp_path / "out/sessions.csv")
    delay = float(exported["loopback_delay"])
    assert delay == pytest.approx(0.12, abs=0.015)  # a null sink's monitor gets each block some 7 ms early
    with Project.open(user.project.path) as project:
        methods = " ".join(report_sections(project, Runner())[0].parts)
    assert f"In a loopback test, sound arrived {delay * 1000:.0f} ms after its logged onset" in methods


def test_a_loopback_test_says_when_there_is_no_input_or_no_sound(null_sink, set_up, user, monkeypatch):
    monkeypatch.setattr(loopback, "BURSTS", 1)
    user.open(set_up())
    dialog = loopback_dialog(user)
    assert "No sound input was found" in dialog.problem.text() and not dialog.measure_button.isEnabled()
    null_sink.plug_booth(0.0)  # whose microphone does not hear the headphones
    user.click(dialog.look_button)
    user.click(dialog.measure_button)
    user.wait(lambda: "Microphone recorded only silence" in dialog.problem.text())
    null_sink.pactl("set-sink-mute", "Headphones", "1")
    user.click(dialog.measure_button)
    user.wait(lambda: "Headphones is muted" in dialog.problem.text())
    assert dialog.outcome.text() == "This output has not been measured."
