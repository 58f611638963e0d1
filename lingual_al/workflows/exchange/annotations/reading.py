"""Reading an annotation file, and finding the recording that it belongs to."""

from pathlib import Path

from lingual_al.audio.reading import SUFFIXES
from lingual_al.errors import UserError
from lingual_al.formats.audacity import is_label_file, read_labels
from lingual_al.formats.elan import Document, read_elan
from lingual_al.formats.portable import portable_stem
from lingual_al.formats.subtitles import SUBTITLE_SUFFIXES, read_subtitles
from lingual_al.formats.textgrid import read_textgrid
from lingual_al.jobs import Runner
from lingual_al.parsing import name_key
from lingual_al.project import recordings
from lingual_al.project.folder import Project
from lingual_al.project.recordings import Recording
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.exchange.annotations.file_names import original_name, split_language, without_copy_marks

ANNOTATION_SUFFIXES = (".textgrid", ".eaf", *SUBTITLE_SUFFIXES)  # Audacity's .txt is told from a table by its content
ANNOTATION_ENDINGS = (".TextGrid", ".eaf", *SUBTITLE_SUFFIXES, ".txt")  # as a file dialog offers them
MAX_BYTES = 100_000_000


def is_annotation_file(path: Path) -> bool:
    return path.suffix.lower() in ANNOTATION_SUFFIXES or is_label_file(path)


def read_annotation_file(path: Path) -> Document | UserError:
    """The file's tiers and linked media. This runs in a worker, and returns its error so that the rest are read."""
    try:
        _check_size(path)
        suffix = path.suffix.lower()
        if suffix == ".eaf":
            return read_elan(path)
        if suffix in SUBTITLE_SUFFIXES:
            return Document([read_subtitles(path, _tier_name("subtitles", path))], media=[])
        if suffix == ".txt":
            return Document([read_labels(path, _tier_name("labels", path))], media=[])
        return Document(read_textgrid(path), media=[])
    except UserError as problem:
        return problem


def recordings_by_name(project: Project) -> dict[str, Recording]:
    """The project's recordings, by the `name_key` of their names, and of those that their files are given."""
    listed = recordings.read(project)
    by_file_name = {name_key(portable_stem(recording.name)): recording for recording in listed}
    return by_file_name | {name_key(recording.name): recording for recording in listed}


def recording_for(
    project: Project, path: Path, media: list[str], by_name: dict[str, Recording], runner: Runner
) -> Recording:
    """The recording that has the name of the annotation file, or else of one of its linked `media`.

    Failing that, the name counts without a copy's or a version's mark, or a language, as in `talk.en (1).srt`.
    A sound that lies beside the file says which is meant where several had that name, and is added if none has it.
    """
    stems = [path.stem] + [Path(name).stem for name in media if name]
    for stem in (without_copy_marks(path.stem), original_name(path.stem)):
        without_language, _ = split_language(stem)
        stems += [stem, without_language, original_name(without_language)]
    for stem in dict.fromkeys(stems):
        sounds = _sounds_named(path.parent, stem)
        if same_sound := _recording_of_sounds(project, sounds):
            return same_sound
        if same_name := by_name.get(name_key(stem)):
            return same_name
        if sounds:
            added = library.add(project, [sounds[0]], runner)
            if added.problems:
                raise UserError(added.problems[0])
            return added.recordings[0]
    raise UserError(f"{path}: the project has no recording named “{path.stem}”. Add it first, or rename this file.")


def _tier_name(kind: str, path: Path) -> str:
    """Such as “subtitles en”, so that one language does not replace another."""
    _, language = split_language(original_name(path.stem))
    return f"{kind} {language}".strip()


def _check_size(path: Path) -> None:
    if not path.is_file():
        raise UserError(f"{path}: there is no such file.")
    size = path.stat().st_size
    if size == 0:
        raise UserError(f"{path}: the file is empty. Save or copy it again.")
    if size > MAX_BYTES:
        raise UserError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB for an annotation file.")


def _sounds_named(folder: Path, stem: str) -> list[Path]:
    candidates = []
    for suffix in SUFFIXES:
        candidates += [folder / f"{stem}{suffix.lower()}", folder / f"{stem}{suffix.upper()}"]
    return [file for file in candidates if file.is_file()]


def _recording_of_sounds(project: Project, sounds: list[Path]) -> Recording | None:
    if not sounds:
        return None
    by_hash = {recording.id: recording for recording in recordings.read(project)}
    for sound in sounds:
        if recording := by_hash.get(library.hash_of(sound)):
            return recording
    return None
