"""Changing several of a project's files at once: all of them or none, even if the process is killed.

New files wait in a hidden folder. Once its journal is written, they are moved into place, and whoever opens the
project next finishes the moves. Only a move that fails, or a file that was edited meanwhile, undoes them.
"""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath

import msgspec
from filelock import FileLock, Timeout

from lingual_al.audio.reading import content_hash
from lingual_al.errors import UserError
from lingual_al.formats.files import flush_to_disk, move_over, replacing
from lingual_al.formats.folders import make_folder
from lingual_al.formats.written import Writing, add_writing, forget, read_writings

_KIND = "stimuli"  # in the project's list of written files
_PREFIX = ".swap-"
_FORWARD = "forward.json"
_BACK = "back.json"
_LONGEST_WAIT_S = 20


@dataclass(frozen=True)
class _Move:
    """The journal's entry for one file."""

    number: int  # of its old and new version in the swap's folder
    file: str  # relative to the project
    before: str | None  # the file's hash, or None where there is no file
    after: str | None


class Swap:
    """Collects the changes. Files are named relative to the project, with slashes."""

    def __init__(self, project_folder: Path) -> None:
        self._project = project_folder
        self._written = _read_written(project_folder)
        self._before: dict[str, str | None] = {}
        self._copies: list[str] = []
        # Not a TemporaryDirectory: on Windows, files moved out of one can be read by their owner alone.
        self.folder = project_folder / f"{_PREFIX}{uuid.uuid4().hex[:12]}"
        make_folder(self.folder)

    def is_ours(self, file: str) -> bool:
        """Whether a swap wrote the file, and nobody has changed it since."""
        return (file, _hash(self._project / file)) in self._written

    def new_version(self, file: str) -> Path:
        """Where to write what the file will become. If nothing is written there, the file is deleted."""
        self._before[file] = _hash(self._project / file)
        return self.folder / f"new{len(self._before) - 1}"

    def delete(self, file: str) -> None:
        self.new_version(file)

    def keep_copy(self, file: str) -> str:
        """Keep the file's present content beside it, under the name that is returned."""
        path = PurePosixPath(file)
        names = (str(path.with_stem(f"{path.stem} (kept {number})")) for number in count(1))
        name = next(name for name in names if not (self._project / name).exists())
        shutil.copyfile(self._project / file, self.new_version(name))
        self._copies.append(name)
        return name

    def commit(self) -> None:
        moves = [self._move(number, file) for number, file in enumerate(self._before)]
        flush_to_disk([self.folder / f"new{move.number}" for move in moves if move.after])
        # Sounds arrive before the tables that list them, and leave after.
        moves.sort(key=lambda move: (move.after is None, "/" not in move.file))
        if edited := _edited(self.folder, moves):
            raise UserError(f"{self._project / edited}: it was changed meanwhile, so nothing was saved. Try again.")
        versions = {(move.file, move.after) for move in moves if move.after and move.file not in self._copies}
        if new_versions := versions - self._written:
            add_writing(self._project, Writing(dict(new_versions), _KIND))
        with replacing(self.folder / _FORWARD) as scratch:
            scratch.write_bytes(msgspec.json.encode(moves))
        _forward_or_back(self.folder, moves)
        gone = [(move.file, move.before) for move in moves if move.before and move.before != move.after]
        with suppress(OSError):  # this only keeps the list short
            forget(self._project, gone)

    def _move(self, number: int, file: str) -> _Move:
        return _Move(number, file, self._before[file], _hash(self.folder / f"new{number}"))


@contextmanager
def swapping(project_folder: Path) -> Iterator[Swap]:
    """Carry out the swap's changes at the end of the block, unless that ends in an error."""
    swap = Swap(project_folder)
    try:
        yield swap
        swap.commit()
    finally:
        if not _journal(swap.folder):
            shutil.rmtree(swap.folder, ignore_errors=True)


def is_as_written(project_folder: Path, file: str) -> bool:
    """As `Swap.is_ours`."""
    return (file, _hash(project_folder / file)) in _read_written(project_folder)


def note_as_written(project_folder: Path, files: list[str]) -> None:
    """Let swaps replace files that the app has put in a new project."""
    add_writing(project_folder, Writing({file: content_hash(project_folder / file) for file in files}, _KIND))


def finish_swaps(project_folder: Path, *, is_writer: bool) -> None:
    """Finish what a killed process left half done. A reader first waits for a writer that is still at it."""
    if is_writer:
        _finish_all(project_folder)
        return
    deadline = time.monotonic() + _LONGEST_WAIT_S
    while any(_journal(folder) for folder in project_folder.glob(f"{_PREFIX}*")):
        try:
            with FileLock(project_folder / ".lock", timeout=0.1):
                _finish_all(project_folder)
        except Timeout:
            if time.monotonic() > deadline:
                raise UserError(f"{project_folder}: its stimuli are being replaced. Try again shortly.") from None


def _finish_all(project_folder: Path) -> None:
    for folder in project_folder.glob(f"{_PREFIX}*"):
        if journal := _journal(folder):
            moves = _read_journal(journal)
            if journal.name == _BACK or _edited(folder, moves):
                _back(folder, moves)
            else:
                _forward_or_back(folder, moves)
        shutil.rmtree(folder, ignore_errors=True)


def _read_journal(journal: Path) -> list[_Move]:
    """A project may come from anyone, so its journal must not reach beyond it."""
    project_folder = journal.parent.parent
    try:
        moves = msgspec.json.decode(journal.read_bytes(), type=list[_Move])
    except msgspec.DecodeError:
        moves = None
    if moves is None or not all(
        (project_folder / move.file).resolve().is_relative_to(project_folder) for move in moves
    ):
        raise UserError(f"{journal}: this note of unfinished work is damaged. Move its folder out of the project.")
    return moves


def _forward_or_back(folder: Path, moves: list[_Move]) -> None:
    try:
        for move in moves:
            if _is_waiting(folder, move):
                _put_in_place(folder, move)
    except OSError:  # such as a table that is open in Excel
        _back(folder, moves)
        raise
    (folder / _FORWARD).unlink()


def _put_in_place(folder: Path, move: _Move) -> None:
    target = folder.parent / move.file
    old = folder / f"old{move.number}"
    make_folder(target.parent)
    if move.after is None:
        move_over(target, old)
        return
    if target.exists():
        shutil.copyfile(target, old)  # not a move, since project.toml must never be absent
    move_over(folder / f"new{move.number}", target)


def _back(folder: Path, moves: list[_Move]) -> None:
    if (folder / _FORWARD).exists():
        (folder / _FORWARD).replace(folder / _BACK)
    for move in moves:
        target = folder.parent / move.file
        old = folder / f"old{move.number}"
        if _is_waiting(folder, move) or _hash(target) != move.after:
            continue  # not moved, put back already, or edited since
        if old.exists():
            move_over(old, target)
        elif move.before is None:
            target.unlink(missing_ok=True)
    (folder / _BACK).unlink()


def _is_waiting(folder: Path, move: _Move) -> bool:
    if move.after is None:
        return (folder.parent / move.file).exists()
    return (folder / f"new{move.number}").exists()


def _edited(folder: Path, moves: list[_Move]) -> str | None:
    """A file that is still to be replaced, and is no longer what it was."""
    for move in moves:
        if _is_waiting(folder, move) and _hash(folder.parent / move.file) != move.before:
            return move.file
    return None


def _journal(folder: Path) -> Path | None:
    return next((folder / name for name in (_FORWARD, _BACK) if (folder / name).exists()), None)


def _read_written(project_folder: Path) -> set[tuple[str, str]]:
    """The name and hash of each version of a file that a swap wrote."""
    writings = [writing for writing in read_writings(project_folder) if writing.kind == _KIND]
    return {version for writing in writings for version in writing.digests.items()}


def _hash(path: Path) -> str | None:
    return content_hash(path) if path.is_file() else None
