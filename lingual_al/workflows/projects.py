"""Making, opening, closing and restoring projects."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from lingual_al.errors import UserError
from lingual_al.formats.portable import portable_path
from lingual_al.jobs import Runner
from lingual_al.locations import bundled
from lingual_al.project import backups, conflicted, other_files, recordings, sessions, stimuli
from lingual_al.project.backups import back_up
from lingual_al.project.database import DamagedDatabase
from lingual_al.project.folder import Project, project_folder
from lingual_al.project.layout import BEFORE_RESTORE, backup_files
from lingual_al.project.place import Displaced
from lingual_al.project.settings import KindOfWork, Settings
from lingual_al.project.swapping import note_as_written
from lingual_al.workflows.pages import PageName
from lingual_al.workflows.samples import SAMPLES


@dataclass(frozen=True)
class Backup:
    """One saved copy of a project's database."""

    file: Path
    made: datetime
    before_restore: bool  # it holds the database that a restore replaced


@dataclass(frozen=True)
class FolderNews:
    """What other programs and computers have done to an open project's folder."""

    displaced: Displaced | None = None
    other_computers: list[str] = field(default_factory=list)  # on which it is open too
    conflicted_copies: list[Path] = field(default_factory=list)  # not yet merged


def create(
    path: Path, sample: str | None = None, runner: Runner | None = None, *, started_as: KindOfWork | None = None
) -> Project:
    """Make a project in a new or empty folder, which is left as it was if anything fails."""
    if sample is not None and sample not in SAMPLES:
        raise UserError(f"{sample}: there is no such sample. Choose {' or '.join(SAMPLES)}.")
    if path.exists() and not _is_empty_folder(path):
        raise UserError(f"{path}: this already exists and is not an empty folder. Choose another name.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        if sample:
            _copy_sample(bundled("sample_projects") / sample, path, runner or Runner())
            return Project.open(path)
        return Project.create(path, Settings(started_as=started_as))
    except BaseException:
        shutil.rmtree(path, ignore_errors=True)
        raise


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _copy_sample(sample: Path, path: Path, runner: Runner) -> None:
    """A sample has no database: its recordings and marks are imported as a user's would be, and the rest is copied."""
    from lingual_al.workflows.exchange.importing import import_files

    to_import = [part for part in (sample / "recordings", sample / "segments.csv") if part.exists()]
    for file in sample.rglob("*"):
        is_imported = any(file.is_relative_to(part) for part in to_import)
        if file.is_file() and not is_imported:
            copy = path / file.relative_to(sample)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)  # without its permissions, since an installation may be read-only
    made = [file.relative_to(path).as_posix() for file in [*path.glob("stimuli*.csv"), *path.glob("stimuli/*")]]
    if made:
        note_as_written(path, made)
    with Project.create(path) as project:
        problems = import_files(project, to_import, runner).problems
    if problems:
        raise UserError(problems[0])


def open_project(path: Path, runner: Runner, *, anyway: bool = False) -> Project:
    """Open a project to work on, or the pack that a rater was sent; `anyway`, even if another computer has it open."""
    if path.is_file() and path.suffix.lower() == ".zip":
        from lingual_al.workflows.exchange.rater_pack import unpack

        path = unpack(path, runner)
    project = Project(path, anyway=anyway)
    if any(recording.file != portable_path(recording.file) for recording in recordings.read(project)):
        from lingual_al.workflows.annotation.recordings.library import relink_renamed

        with suppress(OSError, UserError):  # a recording that stays missing is reported where it is used
            relink_renamed(project)
    return project


def look_at_folder(project: Project) -> FolderNews:
    try:
        project.check_in_place()
    except Displaced as displaced:
        return FolderNews(displaced)
    computers = project.presence.other_computers() if project.presence else []
    return FolderNews(other_computers=computers, conflicted_copies=conflicted.unmerged_copies(project))


def back_up_if_in_place(project: Project) -> None:
    """For backups that nobody asked for. A project that has been moved says so in other ways."""
    with suppress(Displaced):
        back_up(project)


def erasure_leftovers(project: Project, *, restored: bool) -> list[Path]:
    """The files that may hold erased answers, if opening finished an erasure or a restore may have set one aside."""
    on_opening = project.erasure_on_opening
    if on_opening.had_work or (restored and sessions.count_erased(project)):
        return other_files.that_may_hold_answers(project, on_opening.unreached)
    return []


@contextmanager
def editing(path: Path) -> Iterator[Project]:
    """A project for one command to change, backed up before and after."""
    with Project.open(path) as project:
        back_up(project)
        yield project
        back_up(project)


def first_page(project: Project) -> PageName:
    """The page where work on this project most likely goes on."""
    if project.settings.annotation.rater:
        return "raters"
    if (project.path / stimuli.TABLE).exists():
        return "sessions"
    started_as = project.settings.started_as
    if any(project.path.glob("recordings/*")):
        return "maker" if started_as == "listening" else "editor"
    if sessions.count_answers(project):
        return "results"
    return "editor" if started_as == "annotation" else "stimuli"


def backups_of(path: Path) -> list[Backup]:
    """A project's backups, newest first."""
    available = backup_files(project_folder(path))
    return [Backup(file, made, before_restore=file.stem.endswith(BEFORE_RESTORE)) for file, made in available.items()]


def backups_after(error: Exception, path: Path) -> list[Backup]:
    """The backups that would cure an error in opening a project."""
    if isinstance(error, DamagedDatabase):
        return backups_of(path)
    return []


def restore(path: Path, backup: Path) -> Project:
    """Put a backup in the place of a closed project's database, and open the project."""
    backups.restore(project_folder(path), backup)
    return Project.open(path)
