import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

from lingual_al import cli
from lingual_al.errors import UserError
from lingual_al.project.folder import Project

pytest_plugins = ["judging", "sound_server"]


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    os.environ["LINGUAL_AL_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "speech").is_dir():
        pytest.skip("the reference data that developers keep beside the checkout is absent")
    return folder


@pytest.fixture(scope="session")
def speech_model():
    """The real default model. It is downloaded once, and kept in the user's cache folder between runs."""
    from lingual_al.api.speech_models import download_model

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINGUAL_AL_HOME", str(platformdirs.user_cache_path("lingual-al-tests")))
        return download_model()


@pytest.fixture
def downloaded_model(speech_model, tmp_path, monkeypatch):
    """The same model, as a user who has downloaded it finds it without naming it."""
    from lingual_al.locations import user_folder

    monkeypatch.setenv("LINGUAL_AL_HOME", str(tmp_path / "home"))
    shutil.copytree(speech_model.folder, user_folder("data", "models") / speech_model.name)  # Windows has no links
    return speech_model


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "Étude 1") as made:
        yield made


@pytest.fixture
def command(capsys):
    """Runs `lingual-al ...` in this process, and returns its status, out and err."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.run(lambda project: 0, [str(arg) for arg in args])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def prepared_app(qapp):
    from lingual_al.gui.shell.app import prepare

    prepare(qapp)
    return qapp


@pytest.fixture
def open_window(prepared_app, qtbot, monkeypatch):
    """Opens the real window, on a closed project's folder if one is given. `window.page` is the visible page."""
    from PySide6.QtCore import QEvent

    from lingual_al.gui.shell.window import MainWindow

    windows = []
    fail_the_test = sys.excepthook

    def on_error(kind, error, trace):
        if isinstance(error, UserError):
            windows[-1].show_error(error)
        else:
            fail_the_test(kind, error, trace)

    def on_task_error(error):
        if not isinstance(error, UserError | OSError):
            raise error

    monkeypatch.setattr(sys, "excepthook", on_error)

    def open_(path=None, page=None):
        window = MainWindow()
        windows.append(window)
        window.tasks.failed.connect(on_task_error)
        window.resize(1366, 740)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        if path:
            window.open_project(Path(path), page)
            qtbot.waitUntil(lambda: window.tasks.idle, timeout=120_000)
        return window

    yield open_
    for window in windows:
        window.close()
        window.deleteLater()
    prepared_app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
