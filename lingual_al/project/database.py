"""One SQLite file: transactions, format versions and clear errors."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from lingual_al.errors import UserError
from lingual_al.formats.files import replacing
from lingual_al.project import digests

FORMAT = 3
_SCHEMA = Path(__file__).with_name("schema")  # N_*.sql takes format N - 1 to N

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Everything stored before is safe; free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk could not be written or read; it may be full or disconnected",
    sqlite3.SQLITE_READONLY: "it is read-only. Copy the project to a folder that you can write to",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check that its folder is still there and can be written to",
    sqlite3.SQLITE_BUSY: "another program is using it. Close that program and try again",
}


class DamagedDatabase(UserError):
    """A database that only a backup can mend."""

    def __init__(self, file: Path, state: str = "damaged") -> None:
        super().__init__(f"{file}: the database is {state}. Open the project in the window to restore a backup.")


class Database:
    """An open database, brought up to the present format. Threads may share it. Its rows are `sqlite3.Row`s."""

    def __init__(self, file: Path, *, write: bool = True) -> None:
        self.file = file
        self._lock = threading.RLock()
        if not file.is_file():
            raise DamagedDatabase(file, "missing")
        with self._guarded():
            self._db = _connect(file)
        try:
            self._prepare(write)
        except BaseException:
            self._db.close()
            raise

    def _prepare(self, write: bool) -> None:
        version = self.query("PRAGMA user_version")[0][0]
        if version > FORMAT:
            raise UserError(
                f"{self.file}: a newer version of Lingual AL saved this project. Update the app to open it."
            )
        if version < 1 or self.query("PRAGMA quick_check(1)")[0][0] != "ok":
            raise DamagedDatabase(self.file)
        with self._guarded():
            if version < FORMAT and not write:  # a reader migrates a copy, and leaves the file alone
                with closing(self._db) as stored:
                    self._db = _connect(":memory:")
                    stored.backup(self._db)
            # People copy open projects, and a copied WAL database loses rows. Erased rows are overwritten.
            self._db.executescript("PRAGMA journal_mode=DELETE; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON")
            _migrate(self._db, version)
            self._db.execute("PRAGMA foreign_keys=ON")
            if not write:
                self._db.execute("PRAGMA query_only=ON")

    @staticmethod
    def create_file(file: Path) -> None:
        """Write an empty database of the present format."""
        with replacing(file) as scratch, _explained(file), closing(_connect(scratch)) as db:
            _migrate(db, 0)

    @property
    def change_count(self) -> int:
        """It rises whenever a row is stored or deleted, so a reader can tell whether to read again."""
        return self._db.total_changes

    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[sqlite3.Row]:
        with self._guarded():
            return self._db.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, on disk when the outermost block ends."""
        with self._guarded():
            if self._db.in_transaction:
                begin, commit, roll_back = "SAVEPOINT inner", "RELEASE inner", ["ROLLBACK TO inner", "RELEASE inner"]
            else:
                begin, commit, roll_back = "BEGIN IMMEDIATE", "COMMIT", ["ROLLBACK"]
            self._db.execute(begin)
            try:
                yield self._db
                self._db.execute(commit)
            except BaseException:
                if self._db.in_transaction:  # a full disk rolls back by itself
                    for statement in roll_back:
                        self._db.execute(statement)
                raise

    def copy_to(self, file: Path) -> None:
        """A consistent copy, even while the database is in use."""
        with replacing(file) as scratch, self._lock, _explained(file), closing(_connect(scratch)) as copy:
            copy.execute("PRAGMA synchronous=OFF")  # `replacing` syncs it, without holding the lock
            self._db.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock, _explained(self.file):
            yield


def _connect(file: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA fullfsync=ON")  # or on macOS a commit gets no further than the drive's cache
    return db


def _migrate(db: sqlite3.Connection, version: int) -> None:
    """Take a database from `version` to FORMAT. Each format's files run in one transaction, in order of name."""
    db.create_function("salted", 2, digests.salted)
    db.create_function("format_1_salt", 1, digests.format_1_salt)
    for step in range(version + 1, FORMAT + 1):
        files = sorted(_SCHEMA.glob(f"{step}_*.sql"))
        script = "\n".join(file.read_text(encoding="utf-8") for file in files)
        db.executescript(f"BEGIN; {script}\n; PRAGMA user_version={step}; COMMIT")


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    """Turn the SQLite errors that a user can do something about into UserErrors."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        # Only errors from SQLite itself have a code. Its low byte is the kind of error.
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedDatabase(file) from error
        if code in _CAUSES:
            raise UserError(f"{file}: {_CAUSES[code]}.") from error
        raise
