"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import shutil
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from lingual_al.formats.folders import make_folder

_FLUSHES_AT_ONCE = 16
_WAITS_FOR_A_READER = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5, 1.0)  # in seconds


def move_over(source: Path, target: Path) -> None:
    """Rename a file, in place of any that has the new name.

    Windows refuses while anyone has either file open, as another of our threads or a virus scanner may for a moment.
    """
    if sys.platform == "win32":
        for seconds in _WAITS_FOR_A_READER:
            try:
                source.replace(target)
            except PermissionError:
                time.sleep(seconds)
            else:
                return
    source.replace(target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix; what is written there becomes `path` in one step."""
    make_folder(path.parent)
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.part{path.suffix}")
    try:
        yield scratch
        flush_to_disk([scratch])
        move_over(scratch, path)
    except OSError as error:
        # The user knows the file by its real name.
        if error.filename is None or str(scratch) in (str(error.filename), str(error.filename2)):
            error.filename = str(path)
            error.filename2 = None
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a hidden folder in `parent`, to prepare things in and move them out of. It is deleted afterwards.

    What is moved out of a TemporaryDirectory stays private to one account on Windows.
    """
    folder = parent / f".{uuid.uuid4().hex[:12]}.part"
    make_folder(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def flush_to_disk(files: Sequence[Path]) -> None:
    """Make the contents of these files, which are on one disk, survive a power cut."""
    if len(files) > 1:
        # Flushes that wait together are served together, which for hundreds of sounds is many times as quick.
        with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as threads:
            list(threads.map(_flush, files[:-1]))
    if files:
        _flush(files[-1], whole_drive=True)


def _flush(path: Path, *, whole_drive: bool = False) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
        # On macOS, fsync reaches only the drive's own cache. Emptying that is slow, and serves all files.
        if whole_drive and sys.platform == "darwin":
            import fcntl

            with suppress(OSError):  # network drives do not offer it
                fcntl.fcntl(file, fcntl.F_FULLFSYNC)
