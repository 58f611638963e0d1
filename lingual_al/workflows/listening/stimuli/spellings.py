"""Keeping an item or a level of the stimuli from splitting in two because it is spelled in two ways."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from lingual_al.errors import UserError
from lingual_al.formats.levels import settle_levels
from lingual_al.parsing import name_key
from lingual_al.project import heard
from lingual_al.project.folder import Project
from lingual_al.project.stimuli import TABLE, Stimulus, factors_of, read_stimuli, with_labels, with_role
from lingual_al.project.swapping import is_as_written


@dataclass(frozen=True)
class AlikeValues:
    column: str  # "item", or a factor
    spellings: tuple[str, ...]  # if they are joined, the first is kept

    @property
    def quoted(self) -> str:
        return " and ".join(f"“{spelling}”" for spelling in self.spellings)


@dataclass(frozen=True)
class SettledStimuli:
    stimuli: list[Stimulus]
    joined: list[AlikeValues]
    doubtful: list[AlikeValues]  # left apart, and only the researcher can say whether that is right


class DoubtfulStimulusSpellings(UserError):
    def __init__(self, doubtful: list[AlikeValues]) -> None:
        first = doubtful[0]
        super().__init__(
            f"{first.column} has {first.quoted}, which may or may not be the same. "
            "Add --spellings join if they are, or --spellings apart if not."
        )
        self.doubtful = doubtful


def project_stimuli(project: Project) -> list[Stimulus]:
    """The project's stimuli. In a table edited by hand, Early is early, unless people have answered both."""
    stimuli = with_labels(read_stimuli(project.path), project.settings.listening.labels)
    if not stimuli or is_as_written(project.path, TABLE):
        return stimuli
    ordered = project.settings.listening.levels.items()
    in_settings = [Stimulus("", levels={factor: level}) for factor, order in ordered for level in order]
    return settle_spellings(stimuli, heard.answered_stimuli(project) + in_settings).stimuli


def settle_spellings(
    stimuli: Sequence[Stimulus], known: Sequence[Stimulus], join: bool | None = None
) -> SettledStimuli:
    """Spell the test stimuli's items and levels in one way, which is that of the `known` if they have one.

    Two spellings that each have the whole design, as S and s would, are not joined unasked. `join` is the answer
    about the doubtful spellings. Where none is in doubt, False keeps all spellings apart.
    """
    tests = with_role(stimuli, "test")
    joined: list[AlikeValues] = []
    doubtful: list[AlikeValues] = []
    for column in ["item", *factors_of(tests)]:
        settled = settle_levels(_values(column, tests), known=_values(column, known))
        for spellings in settled.joined:
            if _each_has_whole_design(column, spellings, tests):
                doubtful.append(AlikeValues(column, spellings))
            else:
                joined.append(AlikeValues(column, spellings))
        for spellings in settled.doubtful:
            if join or not _each_has_whole_design(column, spellings, tests):
                doubtful.append(AlikeValues(column, spellings))
    if join:
        joined += doubtful
    elif join is False and not doubtful:
        joined = []
    kept_spelling = {(alike.column, each): alike.spellings[0] for alike in joined for each in alike.spellings}
    respelled = [_respelled(stimulus, kept_spelling) for stimulus in stimuli] if joined else list(stimuli)
    return SettledStimuli(respelled, joined, doubtful if join is None else [])


def _value(column: str, stimulus: Stimulus) -> str:
    return stimulus.item if column == "item" else stimulus.levels.get(column, "")


def _values(column: str, stimuli: Iterable[Stimulus]) -> list[str]:
    values = (_value(column, stimulus) for stimulus in stimuli)
    return [value for value in values if value]


def _each_has_whole_design(column: str, spellings: Sequence[str], tests: Sequence[Stimulus]) -> bool:
    """Whether each spelling comes with the same items and other levels, and as often."""
    others = [other for other in ["item", *tests[0].levels] if other != column]
    cells: dict[str, list[list[str]]] = {spelling: [] for spelling in spellings}
    for stimulus in tests:
        if (value := _value(column, stimulus)) in cells:
            cells[value].append([name_key(_value(other, stimulus)) for other in others])
    first, *rest = (sorted(rows) for rows in cells.values())
    return all(rows == first for rows in rest)


def _respelled(stimulus: Stimulus, kept_spelling: dict[tuple[str, str], str]) -> Stimulus:
    levels = {factor: kept_spelling.get((factor, level), level) for factor, level in stimulus.levels.items()}
    return replace(stimulus, item=kept_spelling.get(("item", stimulus.item), stimulus.item), levels=levels)
