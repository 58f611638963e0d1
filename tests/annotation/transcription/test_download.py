"""Downloads that go wrong, from a server of the test's own."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

import lingual_al as al
from lingual_al.jobs import Cancelled, Runner
from lingual_al.speech.models import ModelNotDownloaded, find_model
from lingual_al.workflows.speech_models import obtain_model


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Answers every request with `status`, and 600 kB of the `promised` bytes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.heard.append(self.headers)
            self.send_response(server.status)
            self.send_header("Content-Length", str(server.promised))
            self.end_headers()
            self.wfile.write(bytes(600_000))

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.status, server.promised, server.heard = 200, 600_000, []
    server.handle_error = lambda *_: None
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("LINGUAL_AL_HOME", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: f"http://127.0.0.1:{server.server_port}/")
    yield server
    server.shutdown()
    server.server_close()


def assert_nothing_is_left(home):
    assert [file for file in home.glob("data/models/*") if file.is_dir()] == []
    with pytest.raises(ModelNotDownloaded, match="293 MB"):
        find_model()


@pytest.mark.parametrize(
    ("status", "promised", "cause"),
    [(403, 600_000, "answered 403"), (200, 900_000, "closed connection"), (200, 600_000, "not the published file")],
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(hub, tmp_path, status, promised, cause):
    hub.status, hub.promised = status, promised
    with pytest.raises(al.UserError, match=f"whisper-base could not be downloaded .*{cause}.*try again"):
        al.download_model()
    assert_nothing_is_left(tmp_path)
    assert not any("authorization" in headers for headers in hub.heard)


def test_a_cancelled_download_leaves_nothing(hub, tmp_path):
    runner = Runner(progress=lambda label, done, total: total > 1 and runner.cancel())
    with pytest.raises(Cancelled):
        obtain_model(None, runner)
    assert_nothing_is_left(tmp_path)


def test_only_download_model_uses_the_network(hub, tmp_path):
    (tmp_path / "talk.wav").touch()
    with pytest.raises(ModelNotDownloaded):
        al.transcribe(tmp_path / "talk.wav", tmp_path / "out")
    assert hub.heard == []
