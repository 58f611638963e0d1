"""The listening study's part of the report, with methods paragraphs from the settings that sessions ran with."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import compress
from statistics import median

from lingual_al.figures import layout
from lingual_al.figures.chart import Chart
from lingual_al.figures.report import Section, TextTable
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.settings.figures import FigureSettings
from lingual_al.project.stimuli import read_stimuli
from lingual_al.words import counted, listed
from lingual_al.workflows.listening.participants.counting import SessionRow, session_rows
from lingual_al.workflows.listening.participants.wording import criteria_in_force, exclusions_table, totals_table
from lingual_al.workflows.listening.results import wording
from lingual_al.workflows.listening.results.analysis import Analysis, analyse_project
from lingual_al.workflows.listening.results.charts import OF_OCCASIONS, FigureKind, ReadoutFigures
from lingual_al.workflows.listening.results.occasions import cue_factors
from lingual_al.workflows.listening.results.readout import PooledReadout, SubjectKind, pooled_readout, pooled_subjects
from lingual_al.workflows.listening.results.report.model import model_paragraphs
from lingual_al.workflows.listening.results.report.procedure import buttons_sentences, procedure_sentences
from lingual_al.workflows.listening.results.report.timing import loopback_sentences
from lingual_al.workflows.listening.results.wording.numbers import items_table, numbers_table, reaction_times_table
from lingual_al.workflows.listening.results.wording.occasions import occasions_table

_MOST_PAGES = 6  # of one chart
_MOST_LEVELS_NAMED = 21


def report_sections(project: Project, runner: Runner) -> list[Section]:
    """The methods, the counts, and the weights of everyone and of each group. There are none without sessions."""
    rows = session_rows(project)
    if not rows:
        return []
    counts = _counts_section(rows)
    analysis = analyse_project(project, runner)
    if analysis is None:
        return [Section("Cue weights", ["No session that counts has answers yet."]), counts]
    sections = [Section("Listening study: methods", methods_paragraphs(project, analysis, rows)), counts]
    for subject in pooled_subjects(analysis):
        is_only_group = subject.kind is SubjectKind.GROUP and len(analysis.fit.groups) == 1
        if not is_only_group:
            readout = pooled_readout(project, analysis, subject)
            sections.append(_weights_section(readout, project.settings.figures))
    return sections


def methods_paragraphs(project: Project, analysis: Analysis, rows: Sequence[SessionRow]) -> list[str]:
    """Who took part, what they did, and how their answers were modelled. Each helper returns whole sentences."""
    theirs = [row for row in rows if row.counts and row.session.participant in analysis.fit.listeners]
    people = _listeners(analysis)
    people += _visits(theirs)
    people += _exclusions(project, rows)
    procedure = _stimuli(analysis, synthetic=project.settings.synthetic)
    procedure += procedure_sentences(project, theirs)
    procedure += buttons_sentences(read_stimuli(project.path))
    procedure += loopback_sentences(analysis.sessions)
    model = model_paragraphs(analysis, had_training=any(row.conduct.training for row in theirs))
    return [" ".join(sentences) for sentences in (people, procedure, *model)]


def _counts_section(rows: Sequence[SessionRow]) -> Section:
    tables = [totals_table(rows)]
    if any(row.excluded for row in rows):
        tables.append(exclusions_table(rows))
    return Section("Participants and trials", tables)


def _weights_section(readout: PooledReadout, settings: FigureSettings) -> Section:
    subject = readout.subject
    whose = wording.subject_caption(subject)
    if subject.kind is SubjectKind.DIFFERENCE:  # a heading has more room than the window's list
        whose = f"Group {subject.names[0]} minus group {subject.names[1]}"
    figures = ReadoutFigures(readout, settings)
    parts: list[str | TextTable | Chart] = [
        wording.headline(readout),
        wording.readout_weights_table(readout, figures.weights),
        figures.figure(FigureKind.WEIGHTS).chart,
    ]
    by_occasion = occasions_table(readout.design, readout.scale, readout.summary, readout.units)
    if by_occasion.rows:
        parts.append(by_occasion)
    for kind in OF_OCCASIONS:
        if kind in figures.own_kinds:
            parts += _pages(figures.figure(kind).chart)
    parts.append(numbers_table(readout.numbers, readout.scale))
    kinds: list[FigureKind] = []
    if subject.kind is not SubjectKind.DIFFERENCE:
        kinds = [kind for kind in (FigureKind.PROBABILITIES, FigureKind.HEAT_MAP) if kind in figures.own_kinds]
    if subject.kind is SubjectKind.EVERYONE:
        kinds += [*figures.study_kinds, FigureKind.LENGTHS]
    for kind in kinds:
        parts += _pages(figures.figure(kind).chart)
    if subject.kind is SubjectKind.EVERYONE:
        tables = [items_table(readout.analysis), reaction_times_table(readout.analysis)]
        parts += [table for table in tables if table.rows]
    return Section(wording.after_colon("Cue weights", whose), parts)


def _pages(chart: Chart) -> Sequence[str | Chart]:
    pages = layout.pages(chart)
    if len(pages) > _MOST_PAGES:
        rest = f"The figure has {len(pages)} pages. The others can be saved from the Results page."
        return [*pages[:_MOST_PAGES], rest]
    return pages


def _listeners(analysis: Analysis) -> list[str]:
    lengths = [int(summary.answers.sum()) for summary in analysis.fit.listeners.values()]
    listeners = counted(len(lengths), "listener")
    groups = Counter(session.fields["group"] for session in analysis.listeners if session.fields.get("group"))
    if groups:
        sizes = [f"{size} in group {group}" for group, size in sorted(groups.items())]
        if groups.total() < len(lengths):
            sizes.append(f"{len(lengths) - groups.total()} in no group")
        listeners += f" ({listed(sizes)})"
    if min(lengths) == max(lengths):
        spread = f"{lengths[0]} each"
    else:
        spread = f"median {median(lengths):g} each, range {min(lengths)} to {max(lengths)}"
    sentences = [f"The analysis covers {listeners} and {counted(sum(lengths), 'answer')} ({spread})."]
    unfinished = {session.participant for session in analysis.sessions if not session.ended}
    if unfinished:
        sentences.append(f"{len(unfinished)} of them did not finish.")
    return sentences


def _visits(rows: Sequence[SessionRow]) -> list[str]:
    """How many came back, and when. An imported session is dated by its import, and so says nothing of that."""
    firsts = {row.session.participant: row.session for row in rows if row.session.visit == 1}
    sentences = []
    for visit in sorted({row.session.visit for row in rows} - {1}):
        returns = [row.session for row in rows if row.session.visit == visit]
        days = [
            (datetime.fromisoformat(session.started) - datetime.fromisoformat(first.started)) / timedelta(days=1)
            for session in returns
            if (first := firsts.get(session.participant)) and session.kind == first.kind == "person"
        ]
        when = ""
        if days:
            gap = counted(round(median(days)), "day") if median(days) >= 1 else "less than a day"
            when = f", a median of {gap} after their first"
        sentences.append(f"{len(returns)} of them came for visit {visit}{when}.")
    return sentences


def _exclusions(project: Project, rows: Sequence[SessionRow]) -> list[str]:
    excluded = [row for row in rows if row.excluded and row.session.of_participant]
    if excluded:
        verb = "was" if len(excluded) == 1 else "were"
        sentences = [f"{counted(len(excluded), 'further session')} {verb} excluded."]
    else:
        sentences = ["Nobody was excluded."]
    withdrawn = sessions.count_erased(project)
    if withdrawn:
        sentences.append(f"The data of {counted(withdrawn, 'further participant')} were erased.")
    criteria = criteria_in_force(project.settings.listening.exclusion)
    if criteria:
        sentences.append(f"The exclusion criteria were {listed(criteria)}.")
    return sentences


def _stimuli(analysis: Analysis, *, synthetic: bool) -> list[str]:
    design, cues = analysis.design, cue_factors(analysis.design)
    factors = [f"{cue} ({_levels(design.levels[cue])})" for cue in cues]
    answered = compress(design.conditions, analysis.fit.population.answers)
    conditions = {tuple(condition[cue] for cue in cues) for condition in answered}
    stimuli = "The synthetic stimuli" if synthetic else "The stimuli"
    heard = f"{len(conditions)} conditions"
    if analysis.items:
        heard += f" and {analysis.items} items"
    return [f"{stimuli} varied in {listed(factors)}; {heard} were heard."]


def _levels(levels: Sequence[object]) -> str:
    if len(levels) > _MOST_LEVELS_NAMED:
        return f"{len(levels)} levels, from {levels[0]} to {levels[-1]}"
    return ", ".join(map(str, levels))
