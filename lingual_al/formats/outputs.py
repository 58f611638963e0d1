"""The one way to write a file for the user. It never replaces one that the app did not write, or one edited since."""

import hashlib
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from filelock import FileLock

from lingual_al.errors import UserError
from lingual_al.formats.files import flush_to_disk, move_over
from lingual_al.formats.folders import make_folder
from lingual_al.formats.written import Writing, add_writing, forget, read_writings
from lingual_al.locations import user_folder
from lingual_al.words import listed


class FileInTheWay(UserError):
    """A file that may be someone's work has the name of one that was to be written."""


class OutputFolder:
    """A folder to write files into, used in a `with` block.

    Write each file to its `draft`, then `publish` those that belong together. Drafts that are left over are deleted.
    Only files of the same `kind` are replaced: a detector's TextGrid must not take the place of an exported one.
    """

    def __init__(self, path: Path, kind: str = "") -> None:
        if path.exists() and not path.is_dir():
            raise UserError(f"{path}: this is a file, not a folder. Name a folder to write to.")
        self.path = path
        self._kind = kind
        self._drafts: dict[Path, Path] = {}  # the file that each is to become
        self._superseded: list[tuple[str, str]] = []  # the names and hashes of files that are no longer there
        self._known: dict[str, dict[str, Writing]] = defaultdict(dict)  # by name, then by hash
        for writing in read_writings(path):
            self._learn(writing)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        for draft in self._drafts:
            with suppress(OSError):
                draft.unlink()
        if self._superseded:
            with suppress(OSError), _lock():  # this only keeps the list short
                forget(self.path, self._superseded)
        if isinstance(error, OSError):
            self._use_real_name(error)

    def draft(self, name: str) -> Path:
        """Where to write what is to become the file `name`."""
        make_folder(self.path)
        draft = draft_of(self.path / name)
        self._drafts[draft] = self.path / name
        return draft

    def publish(self, names: Sequence[str], *, confirmed: bool = False, sources: Collection[str] = ()) -> list[Path]:
        """Give the drafts their names, or raise FileInTheWay before any file is changed.

        `confirmed` says that the user agreed to replace these very files. `sources` are kept for `remove`.
        """
        if not names:
            return []
        flush_to_disk([draft_of(self.path / name) for name in names])
        digests = {name: _digest(draft_of(self.path / name)) for name in names}
        files = [self.path / name for name in names]
        in_the_way = [file for file in files if not self._may_become(file, digests[file.name], confirmed)]
        if in_the_way:
            raise self._refusal(in_the_way, of_set=len(files) > 1)
        for file in filter(Path.exists, files):
            file.open("rb+").close()  # fails now, and not halfway, if the file is read-only or open in Excel
        writing = Writing({_key(name): digest for name, digest in digests.items()}, self._kind, frozenset(sources))
        with _lock():
            add_writing(self.path, writing)
            for file in files:
                move_over(draft_of(file), file)
        for name, digest in writing.digests.items():
            self._superseded += [(name, earlier) for earlier in self._known.pop(name, {}) if earlier != digest]
        self._learn(writing)
        return files

    def remove(
        self, is_outdated: Callable[[Writing], bool], sparing: Collection[Path]
    ) -> tuple[list[Path], list[Path]]:
        """Delete the app's files that are outdated. Gives those, and the ones that stay since they were edited."""
        removed, edited = [], []
        spared = {_key(file.name).casefold() for file in sparing}  # Windows and macOS may list other capitals
        for file in sorted(self.path.glob("*")):
            versions = self._known.get(_key(file.name), {})
            if _key(file.name).casefold() in spared or not file.is_file():
                continue
            if not any(map(is_outdated, versions.values())):
                continue
            writing = versions.get(_digest(file))
            if writing is None:
                edited.append(file)
            elif is_outdated(writing):
                file.unlink()
                removed.append(file)
                self._superseded += [(_key(file.name), digest) for digest in versions]
        return removed, edited

    def has_written(self, name: str) -> bool:
        """Whether the app is known to have written a file of this name here, whatever became of it."""
        return _key(name) in self._known

    def _learn(self, writing: Writing) -> None:
        for name, digest in writing.digests.items():
            self._known[name][digest] = writing

    def _may_become(self, file: Path, new_digest: str, confirmed: bool) -> bool:
        """Nothing is lost with an empty file, or with one that holds just what is about to be written."""
        if file.is_dir():
            return False
        if confirmed or not file.exists() or file.stat().st_size == 0:
            return True
        digest = _digest(file)
        writing = self._known.get(_key(file.name), {}).get(digest)
        return digest == new_digest or (writing is not None and writing.kind == self._kind)

    def _refusal(self, files: list[Path], *, of_set: bool) -> FileInTheWay:
        first, *others = files
        if first.is_dir():
            cause = "this is a folder"
        elif _digest(first) in self._known.get(_key(first.name), {}):
            cause = "Lingual AL wrote this file for another purpose"
        elif self.has_written(first.name):
            cause = "this file was changed after Lingual AL wrote it"
        else:
            cause = "Lingual AL has no record of writing this file (it may be yours, or an earlier version's)"
        message = f"{first}: {cause}, so it was kept."
        if others:
            message += f" Also in the way: {listed([file.name for file in others], most=12)}."
        message += f" Move, rename or delete {'them' if others else 'it'}, or write somewhere else."
        if of_set:
            message += " Nothing was written."
        return FileInTheWay(message)

    def _use_real_name(self, error: OSError) -> None:
        """The user knows a file by its real name, and not by its draft's."""
        if error.filename is None:
            error.filename = str(next(reversed(self._drafts.values()), self.path))
        elif file := self._drafts.get(Path(error.filename)):
            error.filename = str(file)


@contextmanager
def output_file(path: Path, *, confirmed: bool = False, sources: Collection[str] = ()) -> Iterator[Path]:
    """Yield a draft that then becomes `path`, as `OutputFolder.publish` allows."""
    with OutputFolder(path.parent) as folder:
        yield folder.draft(path.name)
        folder.publish([path.name], confirmed=confirmed, sources=sources)


def draft_of(path: Path) -> Path:
    """A hidden file beside `path`. Its name is always the same, so the next writing clears away what a crash left."""
    tag = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]
    return path.with_name(f".{tag}.part{path.suffix}")


def _key(name: str) -> str:
    """Copying a folder to a Mac may spell accents apart. JSON cannot hold a name that is not valid Unicode."""
    return unicodedata.normalize("NFC", name).encode(errors="backslashreplace").decode()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _lock() -> FileLock:
    """Scripts run several commands on one folder at once. The lock is kept out of that folder, to leave no clutter."""
    return FileLock(user_folder("cache") / "outputs.lock")
