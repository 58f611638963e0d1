"""Where each sound that is added goes in the project. That place, relative to the project, is its home."""

import filecmp
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from os.path import commonpath
from pathlib import Path, PurePosixPath

from lingual_al.audio.reading import content_hash
from lingual_al.errors import UserError
from lingual_al.formats.portable import portable_path
from lingual_al.project import heard
from lingual_al.project.folder import Project
from lingual_al.project.stimuli import FOLDER, Stimulus, read_stimuli
from lingual_al.project.swapping import Swap


@dataclass(frozen=True)
class Homes:
    by_source: dict[str, str]
    outdated: set[str]  # the project's files whose rows give way to a new version under another name
    spared: list[str]  # files that were in the way, and that the app did not write or someone has edited


def find_homes(
    project: Project, swap: Swap, stimuli: Sequence[Stimulus], kept: Sequence[Stimulus], answered_files: set[str]
) -> Homes:
    """A home for the file of each of `stimuli`, beside the project's rows that are `kept`.

    A sound takes over a file only as a new version of the same stimulus, only if nobody has heard that file, and only
    if the file is as the app wrote it.
    """
    by_source = {stimulus.file: stimulus for stimulus in stimuli}
    paths = {source: Path(source).resolve() for source in by_source}
    homes = _already_at_home(project, paths)
    outside = {source: path for source, path in paths.items() if source not in homes}
    root = _common_folder(list(outside.values()))
    finder = _HomeFinder(project, swap, kept, answered_files, list(homes.values()))
    for source, path in outside.items():
        homes[source] = finder.take(by_source[source], path, _wanted_home(path, root))
    return Homes(homes, finder.outdated, finder.spared)


def needs_copying(source: Path, target: Path) -> bool:
    """Whether there is a source, and the target does not hold the same bytes yet."""
    if not source.is_file():
        return False
    return not target.is_file() or not filecmp.cmp(source, target, shallow=False)


class _HomeFinder:
    """Gives out homes one at a time. Paths are compared in one case, as Windows and macOS compare them."""

    def __init__(
        self, project: Project, swap: Swap, kept: Sequence[Stimulus], answered_files: set[str], taken: list[str]
    ) -> None:
        self._folder = project.path
        self._swap = swap
        self._rows = {portable_path(stimulus.file).casefold(): stimulus for stimulus in kept}
        self._taken = {home.casefold() for home in taken}
        self._answered_files = answered_files
        self._played_files = heard.played_files(project)  # also to pilots
        self._hashes = heard.sound_hashes(project)
        self.outdated: set[str] = set()
        self.spared: list[str] = []

    def take(self, stimulus: Stimulus, path: Path, wanted: PurePosixPath) -> str:
        """The first home that the sound at `path` may have: the one `wanted`, or that with a number."""
        for home in numbered(wanted):
            row = self._rows.get(home.casefold())
            if row:
                home = row.file
            if home.casefold() in self._taken:
                continue
            if self._is_free_or_same(home, path):
                break
            if row and (row.item, row.levels) != (stimulus.item, stimulus.levels):
                continue  # another stimulus that only has the same name
            if home in self._answered_files:
                raise UserError(
                    f"{path.name}: participants have answered another sound of this name, so it cannot be replaced. "
                    "Add the new one under another name, and give the old one the role “unused”."
                )
            if home not in self._played_files:
                if self._swap.is_ours(home):
                    break
                self.spared.append(home)
            self.outdated.add(home)
        self._taken.add(home.casefold())
        return home

    def _is_free_or_same(self, home: str, path: Path) -> bool:
        if home in self._answered_files and home in self._hashes and path.is_file():
            # Compare with what people heard, even if the project has lost that since.
            return content_hash(path) == self._hashes[home]
        target = self._folder / home
        return not target.exists() or not needs_copying(path, target)


def _already_at_home(project: Project, paths: dict[str, Path]) -> dict[str, str]:
    """The sounds that stay where they are: in the folder of stimuli, or elsewhere in the project and listed."""
    listed = {(project.path / stimulus.file).as_posix() for stimulus in read_stimuli(project.path)}
    homes = {}
    for source, path in paths.items():
        if path.is_relative_to(project.path / FOLDER) or (source in listed and path.is_relative_to(project.path)):
            homes[source] = path.relative_to(project.path).as_posix()
    return homes


def _common_folder(paths: list[Path]) -> Path | None:
    """The folder that holds all the files that exist. There is none if they are on several drives."""
    folders = [path.parent for path in paths if path.is_file()]
    drives = {folder.anchor for folder in folders}
    if len(drives) != 1:
        return None
    return Path(commonpath(folders))


def _wanted_home(path: Path, root: Path | None) -> PurePosixPath:
    """Sounds keep the folders that they have below `root`."""
    name = path.name
    if root and path.is_relative_to(root):
        name = path.relative_to(root).as_posix()
    return PurePosixPath(FOLDER, portable_path(unicodedata.normalize("NFC", name)))


def numbered(wanted: PurePosixPath) -> Iterator[str]:
    """The home that is wanted, and then that with each number."""
    yield str(wanted)
    for number in count(2):
        yield str(wanted.with_stem(f"{wanted.stem} ({number})"))
