"""The names and units that the researcher gives to what figures show."""

from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from lingual_al.errors import UserError
from lingual_al.project.folder import Project
from lingual_al.workflows.listening.results.arrangement import ANSWER, GROUP, is_measured
from lingual_al.workflows.listening.results.categories import covariate_trends
from lingual_al.workflows.listening.results.readout import Readout


@dataclass(frozen=True)
class NamedVariable:
    """A factor, a covariate, the groups or the answers."""

    key: str
    levels: list[str]  # those that figures name one by one
    is_numeric: bool  # and so can have a unit


def variables_of(readout: Readout) -> list[NamedVariable]:
    design = readout.design
    variables = [NamedVariable(ANSWER, list(readout.scale.labels), is_numeric=False)]
    for factor in design.factors:
        levels = [] if is_measured(design, factor) else [str(level) for level in design.levels[factor]]
        variables.append(NamedVariable(factor, levels, design.values(factor) is not None))
    if readout.analysis is None:
        return variables
    fit = readout.analysis.fit
    if fit.groups:
        variables.append(NamedVariable(GROUP, list(fit.groups), is_numeric=False))
    for covariate, trend in covariate_trends(fit).items():
        levels = [] if trend.is_numeric else [str(level) for level in trend.levels]
        variables.append(NamedVariable(covariate, levels, trend.is_numeric))
    return variables


def save_names(
    project: Project, names: Mapping[str, str], units: Mapping[str, str], levels: Mapping[str, Mapping[str, str]]
) -> None:
    """Each is by a variable's key. An empty text restores the usual one; variables that are not given keep theirs."""
    _check_distinct(names)
    for by_level in levels.values():
        _check_distinct(by_level)
    settings = project.settings
    old_levels = settings.figures.levels
    new_levels = old_levels | {key: _merged(old_levels.get(key, {}), typed) for key, typed in levels.items()}
    figures = replace(
        settings.figures,
        names=_merged(settings.figures.names, names),
        levels={key: by_level for key, by_level in new_levels.items() if by_level},
    )
    listening = replace(settings.listening, units=_merged(settings.listening.units, units))
    project.save_settings(replace(settings, figures=figures, listening=listening))


def _merged(old: Mapping[str, str], typed: Mapping[str, str]) -> dict[str, str]:
    return {key: text.strip() for key, text in {**old, **typed}.items() if text.strip()}


def _check_distinct(typed: Mapping[str, str]) -> None:
    owners: dict[str, str] = {}
    for key, text in typed.items():
        shown = text.strip() or key
        if owners.setdefault(shown, key) != key:
            raise UserError(f"“{owners[shown]}” and “{key}” would both be called “{shown}”. Give each its own name.")
