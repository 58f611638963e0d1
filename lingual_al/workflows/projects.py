"""Making, opening, closing and restoring projects."""

import shutil
from datetime import datetime
from pathlib import Path

from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.locations import bundled
from lingual_al.project import backups
from lingual_al.project.backups import back_up
from lingual_al.project.database import DamagedDatabase
from lingual_al.project.folder import Project, project_folder
from lingual_al.workflows.samples import SAMPLES

_SAMPLE_MARKS = "segments.csv"


def create(path: Path, sample: str | None = None, runner: Runner | None = None) -> Project:
    """A new project in a new or empty folder, which is left as it was if anything fails."""
    if sample is not None and sample not in SAMPLES:
        raise UserError(f"{sample}: there is no such sample. Choose {' or '.join(SAMPLES)}.")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise UserError(f"{path}: this already exists and is not an empty folder. Choose another name.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        if sample:
            _copy_sample(bundled("sample_projects") / sample, path, runner or Runner())
            return Project.open(path)
        return Project.create(path)
    except BaseException:
        shutil.rmtree(path, ignore_errors=True)
        raise


def _copy_sample(sample: Path, path: Path, runner: Runner) -> None:
    marked = (sample / _SAMPLE_MARKS).exists()
    for file in sample.rglob("*"):
        part = file.relative_to(sample)
        # Recordings and marks come in by import. Only contents are copied, since an installation may be read-only.
        if file.is_file() and part.parts[0] not in ("recordings", _SAMPLE_MARKS):
            (path / part).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, path / part)
    with Project.create(path) as project:
        if marked:
            from lingual_al.workflows.exchange.importing import import_files

            import_files(project, [sample / _SAMPLE_MARKS, *sorted((sample / "recordings").iterdir())], runner)


def open_project(path: Path) -> Project:
    return Project.open(path)


def close(project: Project) -> None:
    with project:
        back_up(project)


def first_page(project: Project) -> str:
    """The page where work on this project most likely goes on."""
    if (project.path / "stimuli.csv").exists():
        return "labelling"
    return "prosody" if any(project.path.glob("recordings/*")) else "setup"


def backups_of(project: Project) -> dict[Path, datetime]:
    return backups.available(project.path)


def backups_after(error: Exception, path: Path) -> dict[Path, datetime]:
    """The backups that would cure an error in opening a project."""
    return backups.available(project_folder(path)) if isinstance(error, DamagedDatabase) else {}


def restore(path: Path, backup: Path) -> Project:
    backups.restore(project_folder(path), backup)
    return Project.open(path)
