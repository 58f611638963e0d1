"""Downloading a speech model, which is the app's only use of the network, and the model that this user chose."""

import hashlib
import shutil
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.locations import user_folder
from lingual_al.speech.catalogue import KnownModel, known_model
from lingual_al.speech.converting import SETTINGS_FILES, WEIGHTS_FILE, convert
from lingual_al.speech.models import DEFAULT_MODEL, ModelNotDownloaded, SpeechModel, find_model

_MEGABYTE = 1_000_000
_PATIENCE_S = 30  # for a server that says nothing
_ROOM_FACTOR = 1.6  # the download and the converted model lie side by side for a moment


def obtain_model(choice: str | Path | None, runner: Runner) -> SpeechModel:
    """The model, downloaded first if need be. Call this only once the user has agreed to the download."""
    try:
        return find_model(choice)
    except ModelNotDownloaded as absent:
        known = known_model(absent.name)
        assert known
    with _alone_with(known, runner):
        with suppress(ModelNotDownloaded):
            return find_model(known.name)  # another window or command has just downloaded it
        _download(known, runner)
    return find_model(known.name)


def chosen_model() -> str:
    """The name or the folder of the model that the window uses. It belongs to the computer, not to a project."""
    try:
        return _choice_file().read_text(encoding="utf-8", errors="replace").strip() or DEFAULT_MODEL
    except OSError:
        return DEFAULT_MODEL


def remember_model(choice: str) -> None:
    _choice_file().write_text(choice, encoding="utf-8")


def _choice_file() -> Path:
    return user_folder("config") / "speech-model.txt"


@contextmanager
def _alone_with(known: KnownModel, runner: Runner) -> Iterator[None]:
    lock = FileLock(known.folder.with_name(f".{known.name}.lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            runner.report(f"Waiting for another download of {known.name}", 0, 1)
    try:
        yield
    finally:
        lock.release()


def _download(known: KnownModel, runner: Runner) -> None:
    """The model's folder gets its name only once it is whole."""
    scratch = known.folder.with_name(f".{known.name}.part")
    shutil.rmtree(scratch, ignore_errors=True)  # what a crash left
    needed = known.weights_bytes * _ROOM_FACTOR
    if shutil.disk_usage(scratch.parent).free < needed:
        raise UserError(
            f"{scratch.parent}: {known.name} needs {needed / _MEGABYTE:,.0f} MB of free disk while it is downloaded. "
            "Free some space and try again."
        )
    scratch.mkdir()
    try:
        for name in SETTINGS_FILES:
            runner.report(f"Downloading {known.name}", 0, 1)
            (scratch / name).write_bytes(b"".join(_blocks(known, name)))
        _download_weights(known, scratch / WEIGHTS_FILE, runner)
        runner.report(f"Preparing {known.name}", 0, 1)
        with runner.own_workers(1):
            runner.call(convert, scratch, scratch / "converted")
        (scratch / "converted").rename(known.folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _download_weights(known: KnownModel, target: Path, runner: Runner) -> None:
    digest = hashlib.sha256()
    with target.open("wb") as file, closing(_blocks(known, WEIGHTS_FILE)) as blocks:
        for block in blocks:
            file.write(block)
            digest.update(block)
            if file.tell() > known.weights_bytes:
                break
            runner.report(f"Downloading {known.name}", file.tell() // _MEGABYTE, known.weights_bytes // _MEGABYTE)
    if digest.hexdigest() != known.weights_sha256:
        raise _failure(known, "what arrived is not the published file")


def _blocks(known: KnownModel, name: str) -> Generator[bytes, None, None]:
    """A plain request through the hub's client, which knows proxies and HF_ENDPOINT. It carries no account's token."""
    from huggingface_hub import get_session, hf_hub_url

    address = hf_hub_url(known.repository, name, revision=known.revision)
    try:
        with get_session().stream("GET", address, follow_redirects=True, timeout=_PATIENCE_S) as response:
            if response.is_success:
                yield from response.iter_bytes(_MEGABYTE // 4)
                return
            cause = f"{response.url.host} answered {response.status_code} {response.reason_phrase}"
    except Exception as error:  # their classes differ between versions of the hub's client
        cause = " ".join(str(error).split()) or type(error).__name__
    raise _failure(known, cause)


def _failure(known: KnownModel, cause: str) -> UserError:
    return UserError(
        f"The speech model {known.name} could not be downloaded ({cause.rstrip('.')}). Check the network and try "
        "again, or choose the folder of a model that was copied from another computer."
    )
