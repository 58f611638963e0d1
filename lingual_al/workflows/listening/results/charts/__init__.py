"""Which figures a readout has, which of them its overview shows, and each as the researcher has edited it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.results import Summary, Weight
from lingual_al.figures import layout
from lingual_al.figures.chart import Chart
from lingual_al.project.settings.figures import Arrangement, FigureEdits, FigureSettings
from lingual_al.words import capitalised
from lingual_al.workflows.figures import ArrangedChart, EditedFigure, PlaceOptions, edited_figure
from lingual_al.workflows.listening.results import arrangement, wording
from lingual_al.workflows.listening.results.analysis import Analysis
from lingual_al.workflows.listening.results.arrangement import ANSWER, GROUP, OCCASION
from lingual_al.workflows.listening.results.categories import compared_summaries, covariate_trends
from lingual_al.workflows.listening.results.charts import heat_map, occasions, probabilities, trials
from lingual_al.workflows.listening.results.charts.conditions import place_options
from lingual_al.workflows.listening.results.charts.listeners import ListenerCharts
from lingual_al.workflows.listening.results.charts.style import StudyStyle
from lingual_al.workflows.listening.results.charts.weights import cue_weights_chart, group_weights_chart
from lingual_al.workflows.listening.results.readout import Readout, SessionReadout, SubjectKind
from lingual_al.workflows.listening.results.wording.answers import estimates_noun, occasion_noun

_FEWEST_FOR_A_SCATTER = 5  # listeners, in the overview
_MOST_ROWS_IN_HALF = 7  # more weights need the overview's whole height


class FigureKind(StrEnum):
    """The values are the figures' names in project.toml."""

    WEIGHTS = "weights"
    PROBABILITIES = "probabilities"
    HEAT_MAP = "heat_map"
    OCCASION_WEIGHTS = "occasion_weights"
    OCCASION_PROBABILITIES = "occasion_probabilities"
    BOUNDARY_CHANGES = "boundary_changes"
    RMSE = "rmse"
    GAIN = "gain"
    LENGTHS = "lengths"
    # The rest describe the whole study, whoever the subject is.
    GROUP_WEIGHTS = "group_weights"
    GROUP_PROBABILITIES = "group_probabilities"
    LISTENER_SCATTER = "listener_scatter"
    LISTENER_WEIGHTS = "listener_weights"
    LISTENER_CURVES = "listener_curves"
    COVARIATE = "covariate"
    REACTION_TIMES = "reaction_times"


_CAPTIONS = {
    FigureKind.WEIGHTS: "Cue weights",
    FigureKind.PROBABILITIES: "{estimates}",
    FigureKind.HEAT_MAP: "Heat map",
    FigureKind.OCCASION_WEIGHTS: "Weights by {occasion}",
    FigureKind.OCCASION_PROBABILITIES: "{estimates} by {occasion}",
    FigureKind.BOUNDARY_CHANGES: "Change in the boundary",
    FigureKind.RMSE: "RMSE over trials",
    FigureKind.GAIN: "The paper's gains",
    FigureKind.LENGTHS: "Where sessions stopped",
    FigureKind.GROUP_WEIGHTS: "Groups' weights",
    FigureKind.GROUP_PROBABILITIES: "Groups' {estimates}",
    FigureKind.LISTENER_SCATTER: "Listeners as a scatter",
    FigureKind.LISTENER_WEIGHTS: "Listeners side by side",
    FigureKind.LISTENER_CURVES: "Listeners' curves",
    FigureKind.COVARIATE: "Weights by covariate",
    FigureKind.REACTION_TIMES: "Reaction times",
}
OF_OCCASIONS = (FigureKind.OCCASION_WEIGHTS, FigureKind.OCCASION_PROBABILITIES, FigureKind.BOUNDARY_CHANGES)
_OF_THE_SUBJECT = (FigureKind.WEIGHTS, FigureKind.PROBABILITIES, FigureKind.HEAT_MAP, *OF_OCCASIONS)


@dataclass(frozen=True, eq=False)
class OverviewFigures:
    weights: EditedFigure
    probabilities: EditedFigure
    further: list[EditedFigure]  # one or two


class ReadoutFigures:
    """Makes a readout's figures on demand, which is too slow for the window's thread."""

    def __init__(self, readout: Readout, settings: FigureSettings) -> None:
        self._readout, self._settings = readout, settings
        self._kind = SubjectKind.SESSION if isinstance(readout, SessionReadout) else readout.subject.kind
        fit = readout.analysis.fit if readout.analysis else None
        self._style = StudyStyle(readout.design, readout.scale, fit, readout.units, settings)
        self._groups = fit.groups if fit and len(fit.groups) > 1 else {}
        # A running session's own weights would rearrange its figures with each answer.
        self._everyone = fit.population if fit else None
        self._ranked = arrangement.strongest_first(readout.design, None if self._is_running else self._everyone)
        self.own_kinds = self._own_kinds()
        self.study_kinds = self._study_kinds() if readout.analysis else []

    @cached_property
    def weights(self) -> list[Weight]:
        """The subject's, with their directions in the names that its figures use."""
        readout = self._readout
        if isinstance(readout, SessionReadout) or self._kind is not SubjectKind.DIFFERENCE:
            return self._style.reworded(readout.summary.weights)
        return self._style.reworded(readout.summary.weights, readout.subject.names)

    def overview(self) -> OverviewFigures:
        """The weights, the probabilities, and what else suits the design."""
        is_by_block = self._is_running and FigureKind.OCCASION_WEIGHTS in self.own_kinds
        of_weights = self.figure(FigureKind.OCCASION_WEIGHTS if is_by_block else FigureKind.WEIGHTS)
        further = [FigureKind.RMSE, FigureKind.GAIN]
        if self._kind is not SubjectKind.SESSION:
            further = self._suited()
            if len(of_weights.chart.y.categories) > _MOST_ROWS_IN_HALF:
                further = further[:1]
        figures = [self.figure(kind) for kind in further if kind in self.own_kinds + self.study_kinds]
        of_conditions = self.figure(FigureKind.PROBABILITIES)
        rows, _ = layout.grid_of(of_conditions.chart)
        if rows > 1 and FigureKind.OCCASION_PROBABILITIES in self.own_kinds:  # it needs no panel for each occasion
            of_conditions = self.figure(FigureKind.OCCASION_PROBABILITIES)
        return OverviewFigures(of_weights, of_conditions, figures)

    def caption(self, kind: FigureKind) -> str:
        """A figure's short name in a list."""
        names = {"estimates": estimates_noun(self._readout.scale), "occasion": occasion_noun(self._readout.design)}
        return capitalised(_CAPTIONS[kind].format(**names))

    def figure(self, kind: FigureKind) -> EditedFigure:
        """One of `own_kinds` or `study_kinds`. A subject's figure says whose it is, because a saved figure has to."""
        edits = self._settings.edits.get(kind, FigureEdits())
        original = self._arranged(kind, edits.arrangement)
        figure = edited_figure(kind.value, original, edits)
        title = figure.chart.title
        is_own_title = title != original.chart.title
        if kind not in _OF_THE_SUBJECT or (is_own_title and self._kind is SubjectKind.EVERYONE):
            return figure
        whose = self._whose(kind)
        title = f"{whose}: {title}" if is_own_title else wording.after_colon(whose, title)
        return replace(figure, chart=replace(figure.chart, title=title))

    @property
    def _is_running(self) -> bool:
        """Whether the estimates are a session's own, and not the joint fit's."""
        return isinstance(self._readout, SessionReadout) and not self._readout.from_joint_fit

    def _whose(self, kind: FigureKind) -> str:
        if isinstance(self._readout, SessionReadout):
            if self._is_running:
                return wording.running_caption(self._readout, with_block=kind is FigureKind.WEIGHTS)
            return self._readout.session.participant
        subject = self._readout.subject
        if subject.kind in (SubjectKind.GROUP, SubjectKind.DIFFERENCE):
            subject = replace(subject, names=tuple(self._style.level(GROUP, name) for name in subject.names))
        return wording.subject_caption(subject)

    def _own_kinds(self) -> list[FigureKind]:
        readout = self._readout
        kinds = [FigureKind.WEIGHTS, FigureKind.PROBABILITIES]
        has_regression = all(part.intercept for part in compared_summaries(readout.summary).values())
        if len(heat_map.continua_of(readout.design)) > 1 and has_regression and self._kind != SubjectKind.DIFFERENCE:
            kinds.append(FigureKind.HEAT_MAP)
        if readout.summary.occasions:
            if not arrangement.from_paper(readout.summary.weights):
                kinds.append(FigureKind.OCCASION_WEIGHTS)
            kinds.append(FigureKind.OCCASION_PROBABILITIES)
            if occasions.shifted_cues(readout.summary):
                kinds.append(FigureKind.BOUNDARY_CHANGES)
        if not isinstance(readout, SessionReadout):
            return [*kinds, FigureKind.LENGTHS]
        kinds.append(FigureKind.RMSE)
        if readout.method == LearnerMethod.PAPER:
            kinds.append(FigureKind.GAIN)
        return kinds

    def _study_kinds(self) -> list[FigureKind]:
        analysis, listeners = self._analysis, self._listeners
        several = len(analysis.listeners) > 1
        possible = {
            FigureKind.GROUP_WEIGHTS: self._groups,
            FigureKind.GROUP_PROBABILITIES: self._groups,
            FigureKind.LISTENER_SCATTER: several and listeners.has_pairs,
            FigureKind.LISTENER_WEIGHTS: listeners.weights,
            FigureKind.LISTENER_CURVES: several,
            FigureKind.COVARIATE: covariate_trends(analysis.fit) and listeners.weights,
            FigureKind.REACTION_TIMES: analysis.reaction_times,
        }
        return [kind for kind, is_possible in possible.items() if is_possible]

    def _suited(self) -> list[FigureKind]:
        """For several listeners: a wide figure if one suits, and then those that can do with a narrow place."""
        wide: list[FigureKind] = []
        narrow = [FigureKind.BOUNDARY_CHANGES, FigureKind.HEAT_MAP]
        if self._kind is SubjectKind.DIFFERENCE:
            wide = [FigureKind.GROUP_PROBABILITIES]
        elif self._kind is not SubjectKind.GROUP:
            wide = [FigureKind.GROUP_PROBABILITIES, FigureKind.COVARIATE]
            if len(self._analysis.listeners) >= _FEWEST_FOR_A_SCATTER:
                narrow.append(FigureKind.LISTENER_SCATTER)
            if len(self._readout.summary.weights) == 1:  # a lone weight needs little room
                narrow.append(FigureKind.LISTENER_WEIGHTS)
        wide = [kind for kind in [FigureKind.OCCASION_WEIGHTS, *wide] if kind in self.own_kinds + self.study_kinds]
        narrow = [kind for kind in narrow if kind in self.own_kinds + self.study_kinds]
        return (wide[:1] + narrow)[:2] or [FigureKind.LENGTHS]

    @property
    def _analysis(self) -> Analysis:
        assert self._readout.analysis, "only a readout with a joint fit has figures of the study"
        return self._readout.analysis

    @cached_property
    def _study_style(self) -> StudyStyle:
        """A session of the paper's method keeps its own design and labels, which may not be the study's."""
        analysis = self._analysis
        return StudyStyle(analysis.design, analysis.scale, analysis.fit, self._readout.units, self._settings)

    @cached_property
    def _listeners(self) -> ListenerCharts:
        return ListenerCharts(self._study_style, self._analysis)

    def _arranged(self, kind: FigureKind, wanted: Arrangement | None) -> ArrangedChart:
        match kind:
            case FigureKind.PROBABILITIES | FigureKind.HEAT_MAP | FigureKind.OCCASION_PROBABILITIES:
                return self._of_own_conditions(kind, wanted)
            case FigureKind.GROUP_PROBABILITIES | FigureKind.LISTENER_CURVES | FigureKind.REACTION_TIMES:
                return self._of_the_studys_conditions(kind, wanted)
            case FigureKind.LISTENER_SCATTER:
                return self._listeners.scatter(wanted)
            case FigureKind.BOUNDARY_CHANGES:
                return occasions.boundary_changes(self._style, wanted, self._readout.summary, self._members())
            case FigureKind.COVARIATE:
                return self._listeners.against_covariate(wanted)
        return ArrangedChart(self._fixed_chart(kind))

    def _members(self) -> list[Summary]:
        """The listeners whose average the subject is."""
        readout = self._readout
        if isinstance(readout, SessionReadout) or self._kind is SubjectKind.DIFFERENCE:
            return []
        return [readout.analysis.fit.listeners[name] for name in readout.listeners]

    def _fixed_chart(self, kind: FigureKind) -> Chart:
        readout = self._readout
        if kind is FigureKind.OCCASION_WEIGHTS:
            return occasions.weights_by_occasion(self._style, readout.summary, self._members())
        if kind is FigureKind.WEIGHTS:
            return cue_weights_chart(self._style, self.weights, averaged=not self._is_running)
        if kind is FigureKind.GROUP_WEIGHTS:
            return group_weights_chart(self._study_style, self._analysis.fit)
        if kind is FigureKind.LISTENER_WEIGHTS:
            return self._listeners.side_by_side()
        if not isinstance(readout, SessionReadout):
            return trials.lengths_chart(readout.analysis, readout.sessions)
        if kind is FigureKind.GAIN:
            return trials.gain_chart(readout.curves[readout.block])
        agent = readout.session.kind == "agent"
        return trials.rmse_chart(readout.curves, readout.scale, readout.target_rmse, agent=agent)

    def _of_own_conditions(self, kind: FigureKind, wanted: Arrangement | None) -> ArrangedChart:
        style, summary = self._style, self._readout.summary
        groups = self._groups if self._kind is SubjectKind.EVERYONE else {}
        if kind is FigureKind.HEAT_MAP:
            options = heat_map.heat_map_options(style, groups=bool(groups))
            settled = options.settle(wanted, arrangement.for_heat_map(style.design, self._ranked))
            return ArrangedChart(heat_map.heat_map(style, settled, summary, groups), settled, options)
        categories = style.scale.has_categories
        options = place_options(style, groups=bool(groups), answers=categories)
        if kind is FigureKind.OCCASION_PROBABILITIES:
            usual = arrangement.for_comparison(style.design, self._ranked, OCCASION, categories=categories)
        elif categories:
            usual = arrangement.for_categories(style.design, self._ranked)
        else:
            usual = arrangement.for_conditions(style.design, self._ranked)
        settled = _with_answers(style, options.settle(wanted, usual))
        difference = self._kind is SubjectKind.DIFFERENCE
        chart = probabilities.probability_chart(style, settled, summary, groups, difference=difference)
        return ArrangedChart(chart, settled, options)

    def _of_the_studys_conditions(self, kind: FigureKind, wanted: Arrangement | None) -> ArrangedChart:
        style, analysis = self._study_style, self._analysis
        ranked = arrangement.strongest_first(analysis.design, self._everyone)
        categories = style.scale.has_categories and kind is not FigureKind.REACTION_TIMES
        options = place_options(style, groups=kind is FigureKind.GROUP_PROBABILITIES, answers=categories)
        usual = arrangement.for_conditions(style.design, ranked)
        if kind is FigureKind.GROUP_PROBABILITIES:
            usual = arrangement.for_comparison(style.design, ranked, GROUP, categories=categories)
            settled = _with_answers(style, options.settle(wanted, usual))
            chart = probabilities.probability_chart(style, settled, analysis.fit.population, self._groups)
        elif kind is FigureKind.REACTION_TIMES and analysis.reaction_times:
            settled = options.settle(wanted, usual)
            chart = probabilities.reaction_times_chart(style, settled, analysis.reaction_times)
        else:
            # The listeners take the panels, which leaves categories only the colours.
            options = PlaceOptions(x=options.x, colour={} if categories else options.colour)
            colour = ANSWER if categories else next(iter(style.design.occasions), usual.colour)
            settled = _with_answers(style, options.settle(wanted, Arrangement(usual.x, colour=colour)))
            chart = probabilities.listener_curves_chart(style, settled, analysis)
        return ArrangedChart(chart, settled, options)


def _with_answers(style: StudyStyle, settled: Arrangement) -> Arrangement:
    return arrangement.with_answers(settled) if style.scale.has_categories else settled
