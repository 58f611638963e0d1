"""Copies of a project for testing in several booths at once."""

import shutil
from pathlib import Path

from msgspec.structs import replace

from lingual_al.errors import UserError
from lingual_al.formats.files import scratch_folder
from lingual_al.formats.portable import portable_name
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.project.layout import BACKUPS, DATABASE_FILE, is_database_copy
from lingual_al.project.settings.listening import MAX_BOOTHS, Booth
from lingual_al.workflows.listening.stimuli.study import check_ready, load_study, save_listening


def make_booths(project: Project, folder: Path, count: int, runner: Runner) -> list[Path]:
    """Make `count` copies in `folder`, each with its own participant ids and its share of the counterbalancing."""
    if not 1 <= count <= MAX_BOOTHS:
        raise UserError(f"Choose between 1 and {MAX_BOOTHS} booths.")
    if folder.resolve().is_relative_to(project.path):
        raise UserError(f"{folder}: this is inside the project. Choose another folder for the copies.")
    copies = [folder / portable_name(f"{project.path.name} booth {number}") for number in range(1, count + 1)]
    for copy in copies:
        if copy.exists():
            raise UserError(f"{copy}: this exists already, and may hold answers. Choose another folder.")
    project.check_in_place()
    check_ready(project, load_study(project))

    files = _files_to_copy(project)
    # The copies get their names only once all are whole, so that a failure leaves none that is half made.
    with scratch_folder(folder) as scratch:
        for number, copy in enumerate(copies, 1):
            booth = Booth(number, of=count, prefix=f"B{number}-")
            _make_copy(project, files, scratch / copy.name, booth, runner)
        for copy in copies:
            (scratch / copy.name).rename(copy)
    return copies


def _files_to_copy(project: Project) -> list[Path]:
    """Paths within the project. The database is copied in its own way, and its backups and other versions stay behind.

    So do hidden files, among them the note that the project is open on this computer.
    """
    wanted = []
    for path in project.path.rglob("[!.]*"):
        file = path.relative_to(project.path)
        is_database = file.name.startswith(DATABASE_FILE) or is_database_copy(file.name)
        if path.is_file() and file.parts[0] != BACKUPS and not is_database:
            wanted.append(file)
    return wanted


def _make_copy(project: Project, files: list[Path], target: Path, booth: Booth, runner: Runner) -> None:
    for file in runner.track(files, f"Copying for booth {booth.number}"):
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(project.path / file, target / file)
    project.copy_to(target / DATABASE_FILE)
    with Project.open(target) as copy:
        save_listening(copy, replace(copy.settings.listening, booth=booth))
