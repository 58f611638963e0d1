"""Raters on their own laptops: a pack of recordings goes out, and one small file of marks comes back."""

import gzip
import tempfile
import uuid
import zipfile
import zlib
from collections.abc import Collection
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from lingual_al.errors import UserError
from lingual_al.formats.files import scratch_folder
from lingual_al.formats.outputs import output_file
from lingual_al.formats.portable import portable_name
from lingual_al.jobs import Runner
from lingual_al.project import recordings
from lingual_al.project.database import FORMAT
from lingual_al.project.folder import Project
from lingual_al.project.layout import DATABASE_FILE, SETTINGS_FILE
from lingual_al.project.merge.marks import Ledger, MergedMarks, absorb, ledger, without_marks
from lingual_al.project.settings import Settings
from lingual_al.project.settings.annotation import PackTask
from lingual_al.workflows.annotation.raters.name import checked_name, current_rater, known_rater
from lingual_al.workflows.annotation.raters.stretch_list import bring_back_judged
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.exchange.pack_tiers import chosen_tiers

PACK_SUFFIX = ".zip"
REPLY_SUFFIX = ".marks"
_MAX_REPLY_BYTES = 500_000_000  # unpacked: over a million edits
_LETTER_FILE = "Read me.txt"
_LETTER = """\
Recordings for {rater} to judge in Lingual AL.

1. Start Lingual AL, choose "Open a rater's pack", and pick the zip file. If it is already unzipped, open this folder.
2. The pack opens on your task. You can stop at any time, and open it again to go on.
3. On the Raters page choose "Send back", and mail the small file that it writes.

Pack {id}
"""


class _Versioned(msgspec.Struct):
    """What a rater's file has in every format."""

    format: int


def suggested_pack(project: Project, rater: str) -> Path:
    """Where to offer to save a pack for this rater."""
    return _beside(project, f"{project.path.name} for {rater}{PACK_SUFFIX}")


def suggested_reply(project: Project) -> Path:
    """Where to offer to save the file that goes back."""
    rater = current_rater(project) or "a rater"
    return _beside(project, f"{_title(project)} from {rater}{REPLY_SUFFIX}")


def send_to_rater(
    project: Project,
    rater: str,
    pack: Path,
    runner: Runner,
    *,
    chosen: Collection[str] | None = None,
    task: PackTask = "listening",
    tiers: Collection[str] = (),
    confirmed: bool = False,
) -> None:
    """Zip a new project that has the recordings and stretches. Being new, it holds no trace of anyone's marks.

    `chosen` has the ids of the recordings to send, if not all. The pack opens on `task`, and carries the text
    tiers with the names in `tiers`.
    """
    rater = checked_name(known_rater(project, rater))
    listed = [recording for recording in recordings.read(project) if chosen is None or recording.id in chosen]
    if not listed:
        raise UserError("There are no recordings to send. Add some on the Annotate page.")
    library.ensure_stretches(project, listed, runner)
    sounds = {recording.id: library.source(project, recording).path for recording in listed}
    carried = chosen_tiers(project, sounds.keys(), tiers)
    settings = Settings(
        title=_title(project),
        synthetic=project.settings.synthetic,
        annotation=replace(project.settings.annotation, rater=rater, task=task),
    )
    with tempfile.TemporaryDirectory() as folder, output_file(pack, confirmed=confirmed) as draft:
        with Project.create(folder, settings) as fresh:
            absorb(fresh, without_marks(ledger(project), sounds.keys(), carried))
            packed = recordings.read(fresh)
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.writestr(_LETTER_FILE, _LETTER.format(rater=rater, id=uuid.uuid4()))
            for name in (SETTINGS_FILE, DATABASE_FILE):
                archive.write(Path(folder, name), name, zipfile.ZIP_DEFLATED)
            for recording in runner.track(packed, "Packing recordings"):
                archive.write(sounds[recording.id], recording.file)  # as it is, since sound hardly compresses


def unpack(pack: Path, runner: Runner) -> Path:
    """The pack's project, in a folder beside it. A pack that was opened before leads back to the work done in it."""
    try:
        with zipfile.ZipFile(pack) as archive:
            letter = archive.read(_LETTER_FILE)  # it holds the pack's id
            folder = pack.with_name(pack.stem)
            numbers = count(2)
            while folder.exists() and not _holds_letter(folder, letter):
                folder = pack.with_name(f"{pack.stem} {next(numbers)}")
            if not folder.exists():
                _extract(archive, folder, runner)
            return folder
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise UserError(f"{pack}: this is not a whole pack from “Send to rater”. Ask for it again.") from error


def send_back(project: Project, reply: Path, *, confirmed: bool = False) -> None:
    """Write every revision, so that the file is complete however many earlier ones were merged or lost."""
    content = msgspec.json.encode(ledger(project))
    with output_file(reply, confirmed=confirmed) as draft:
        draft.write_bytes(gzip.compress(content, compresslevel=6))


def merge_reply(project: Project, reply: Path) -> MergedMarks:
    """Add what is new in a file that a rater sent back."""
    theirs = _read_reply(reply)
    our_ids = {recording.id for recording in recordings.read(project, removed=True)}
    if our_ids.isdisjoint(recording.id for recording in theirs.recordings):
        raise UserError(f"{reply}: these marks were made on other recordings than this project's. Nothing was merged.")
    return merge_ledger(project, theirs, reply.name)


def merge_ledger(project: Project, theirs: Ledger, source: str) -> MergedMarks:
    """Add what is new in a rater's file or a copy. They may have judged stretches that were withdrawn here since."""
    stretches = [revision for revision in theirs.revisions if revision.kind == "stretch"]
    still_listed = {revision.span: not revision.deleted for revision in stretches}  # the last revision decides
    with project.transaction():
        merged = absorb(project, theirs, source)
        if merged.edits:
            stretch_ids = {span_id for span_id, is_listed in still_listed.items() if is_listed}
            bring_back_judged(project, stretch_ids, {revision.span for revision in theirs.revisions})
    return merged


def fetch_recordings(project: Project, other: Project, runner: Runner) -> None:
    """After a merge, copy in the sound files that only the other copy has."""
    theirs = {recording.id: recording for recording in recordings.read(other)}
    for recording in runner.track(recordings.read(project), "Copying recordings"):
        there = theirs.get(recording.id)
        if there and not library.intact(project, recording) and library.intact(other, there):
            library.relink(project, recording, other.path / there.file)


def _read_reply(reply: Path) -> Ledger:
    try:
        with gzip.open(reply) as file:
            content = file.read(_MAX_REPLY_BYTES)
        if msgspec.json.decode(content, type=_Versioned).format > FORMAT:
            raise UserError(f"{reply}: a newer version of Lingual AL wrote this file. Update the app to merge it.")
        return msgspec.json.decode(content, type=Ledger)
    except (gzip.BadGzipFile, zlib.error, EOFError, msgspec.DecodeError) as error:
        raise UserError(f"{reply}: this is not a whole file from “Send back”. Ask for it again.") from error


def _title(project: Project) -> str:
    return project.settings.title or project.path.name


def _beside(project: Project, name: str) -> Path:
    """A path beside the project's folder."""
    return project.path.with_name(portable_name(name))


def _holds_letter(folder: Path, letter: bytes) -> bool:
    file = folder / _LETTER_FILE
    return file.is_file() and file.read_bytes() == letter


def _extract(archive: zipfile.ZipFile, folder: Path, runner: Runner) -> None:
    """The folder gets its name last, so that half a pack is never taken for a whole one."""
    with scratch_folder(folder.parent) as scratch:
        for member in runner.track(archive.infolist(), "Unpacking"):
            archive.extract(member, scratch)
        scratch.rename(folder)
