"""A note in the folder that tells other computers that a project is open. A lock does not travel through syncing.

Each opening has a file of its own, so that a sync client never has two versions of one note to choose between.
"""

import socket
import threading
import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Self

import msgspec

from lingual_al.errors import UserError
from lingual_al.project.place import leads_to

REFRESH_SECONDS = 60.0
_STALE_MINUTES = 10  # leaves time for slow syncing, and for clocks that differ a little
_PREFIX = ".open-"


class PresenceNote(msgspec.Struct, frozen=True):
    computer: str
    refreshed: Annotated[datetime, msgspec.Meta(tz=True)]

    @property
    def fresh(self) -> bool:
        return datetime.now(UTC) - self.refreshed < timedelta(minutes=_STALE_MINUTES)


class OpenElsewhere(UserError):
    """Another computer's note is fresh."""

    def __init__(self, file: Path, note: PresenceNote) -> None:
        self.situation = (
            f"{file.parent}: this project was open on the computer {note.computer} at "
            f"{note.refreshed.astimezone():%H:%M}, and may still be. Close it there, and let the folder sync."
        )
        super().__init__(
            f"{self.situation} If that computer has crashed, or this is a copy of the folder, wait {_STALE_MINUTES} "
            f"minutes, choose “Open anyway” in the window, or delete the hidden file {file.name}."
        )


class Presence:
    """Keeps this computer's note fresh from entering to leaving. The caller holds the folder's lock."""

    def __init__(self, folder: Path, *, anyway: bool) -> None:
        self._file = folder / f"{_PREFIX}{uuid.uuid4().hex[:12]}.json"
        self._folder = folder.stat()
        self._anyway = anyway
        self._leaving = threading.Event()
        self._refresher = threading.Thread(target=self._keep_fresh, name="presence", daemon=True)

    def __enter__(self) -> Self:
        notes = self._other_notes()
        for file, note in notes.items():
            # The lock speaks for this computer, so a note of its own was left by a crash or came with a copy.
            if note.fresh and note.computer != socket.gethostname() and not self._anyway:
                raise OpenElsewhere(file, note)
        for file in notes:
            with suppress(OSError):  # Windows refuses while a sync client reads it
                file.unlink()  # a computer that does have the project open writes its note again
        self._write()
        self._refresher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._refresher.join()
        with suppress(OSError):
            self._file.unlink()

    def other_computers(self) -> list[str]:
        """The names of the computers whose notes have arrived since the project was opened here."""
        return sorted({note.computer for note in self._other_notes().values() if note.fresh})

    def _other_notes(self) -> dict[Path, PresenceNote]:
        notes = {}
        for file in self._file.parent.glob(f"{_PREFIX}*.json"):
            if file != self._file:
                with suppress(OSError, msgspec.DecodeError):  # it is being written or removed just now
                    notes[file] = msgspec.json.decode(file.read_bytes(), type=PresenceNote)
        return notes

    def _keep_fresh(self) -> None:
        while not self._leaving.wait(REFRESH_SECONDS):
            self._write()

    def _write(self) -> None:
        note = PresenceNote(socket.gethostname(), datetime.now(UTC))
        with suppress(OSError):  # a full disk or a moved folder is reported when something is to be stored
            if leads_to(self._file.parent, self._folder):
                self._file.write_bytes(msgspec.json.encode(note))
