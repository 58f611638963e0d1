"""Which of the app's two jobs a project is used for, so that the window can leave out the other's pages."""

from msgspec.structs import replace

from lingual_al.project import marks, recordings, sessions, stimuli
from lingual_al.project.folder import Project
from lingual_al.project.settings import KindOfWork
from lingual_al.workflows.annotation.detector import saved
from lingual_al.workflows.listening.planning import inputs


def kinds_of(project: Project) -> set[KindOfWork]:
    """The kind that the project was started as, and each kind of which it holds work. An empty one may have none."""
    started_as = project.settings.started_as
    kinds: set[KindOfWork] = {started_as} if started_as else set()
    makers_sources = {span.recording for span in marks.read(project, kind="landmark")}
    if makers_sources or _holds_a_study(project):
        kinds.add("listening")
    other_recordings = {recording.id for recording in recordings.read(project)} - makers_sources
    # In a project started as a study, they are the stimulus maker's too, and still have to be marked for it.
    if _holds_judgements(project) or (other_recordings and started_as != "listening"):
        kinds.add("annotation")
    return kinds


def set_all_pages(project: Project, shown: bool) -> None:
    project.save_settings(replace(project.settings, all_pages=shown))


def _holds_a_study(project: Project) -> bool:
    has_tables = any((project.path / name).exists() for name in (stimuli.TABLE, inputs.EXPECTED))
    return has_tables or bool(sessions.read_sessions(project))


def _holds_judgements(project: Project) -> bool:
    is_pack = bool(project.settings.annotation.rater)
    return is_pack or bool(marks.rater_names(project)) or (project.path / saved.PROJECT_FILE).exists()
