"""The listening study's part of the report, with methods paragraphs from the settings that sessions ran with."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from lingual_al.cues.learner import RELIABLE_ENOUGH
from lingual_al.cues.methods import Aim, LearnerMethod
from lingual_al.figures import layout
from lingual_al.figures.chart import Chart
from lingual_al.figures.report import Section, TextTable
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import SessionPlan, read_plan
from lingual_al.project.settings.figures import FigureSettings
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.words import counted, listed
from lingual_al.workflows.listening.participants.counting import SessionRow, SessionStatus, session_rows
from lingual_al.workflows.listening.participants.wording import criteria_in_force, exclusions_table, totals_table
from lingual_al.workflows.listening.results import wording
from lingual_al.workflows.listening.results.analysis import Analysis, analyse_project
from lingual_al.workflows.listening.results.charts import FigureKind, ReadoutFigures
from lingual_al.workflows.listening.results.readout import PooledReadout, SubjectKind, pooled_readout, pooled_subjects
from lingual_al.workflows.listening.results.report.model import model_paragraphs
from lingual_al.workflows.listening.results.report.timing import loopback_sentences
from lingual_al.workflows.listening.results.wording.numbers import items_table, numbers_table, reaction_times_table

_MOST_PAGES = 6  # of one chart
_MOST_LEVELS_NAMED = 21
_AIM_CAPTIONS = {
    Aim.WEIGHTS: "the uncertainty of the listener's own cue weights, and to a lesser degree of their probabilities,",
    Aim.PROBABILITIES: "the error of the listener's probabilities",
}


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
    people = _listeners(analysis)
    people += _exclusions(project, rows)
    procedure = _stimuli(analysis, synthetic=project.settings.synthetic)
    procedure += _procedures(project, analysis)
    procedure += _other_trials(rows)
    procedure += loopback_sentences(analysis.sessions)
    return [" ".join(sentences) for sentences in (people, procedure, *model_paragraphs(analysis))]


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
        wording.weights_table(readout.summary.weights),
        figures.figure(FigureKind.WEIGHTS).chart,
        numbers_table(readout.numbers),
    ]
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
    groups = Counter(session.fields["group"] for session in analysis.sessions if session.fields.get("group"))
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
    unfinished = [session for session in analysis.sessions if not session.ended]
    if unfinished:
        sentences.append(f"{len(unfinished)} of them did not finish.")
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
    factors = [f"{factor} ({_levels(levels)})" for factor, levels in analysis.design.levels.items()]
    stimuli = "The synthetic stimuli" if synthetic else "The stimuli"
    heard = f"{(analysis.fit.population.answers > 0).sum()} conditions"
    if analysis.items:
        heard += f" and {analysis.items} items"
    return [f"{stimuli} varied in {listed(factors)}; {heard} were heard."]


def _levels(levels: Sequence[object]) -> str:
    if len(levels) > _MOST_LEVELS_NAMED:
        return f"{len(levels)} levels, from {levels[0]} to {levels[-1]}"
    return ", ".join(map(str, levels))


def _procedures(project: Project, analysis: Analysis) -> list[str]:
    """Settings can change between listeners, so each distinct procedure is described once."""
    descriptions: Counter[str] = Counter()
    for session in analysis.sessions:
        if session.kind == "imported":
            descriptions["Their answers were collected elsewhere and imported from a table."] += 1
        else:
            descriptions[_procedure(read_plan(project, session.id))] += 1
    if len(descriptions) == 1:
        return list(descriptions)
    return [f"For {count} of the listeners: {description}" for description, count in descriptions.items()]


def _procedure(plan: SessionPlan) -> str:
    settings = plan.settings
    sentences = [_task(settings), _timing(settings)]
    sentences.append(f"The pause after an answer was {settings.pause_after + settings.pause_before:g} s.")
    if 0 < settings.break_every < settings.max_trials:
        sentences.append(f"A break was offered after every {settings.break_every} test trials.")
    if settings.between:
        sentences.append(f"Each heard one level of {listed(settings.between)}.")
    sentences.append(_choice_of_trials(settings, plan.aim))
    sentences.append(_stopping(settings))
    return " ".join(sentences)


def _task(settings: ListeningSettings) -> str:
    choices = []
    for label in settings.labels:
        button = settings.button(label)
        choices.append(f"“{button}”" if button == label else f"“{button}” (coded “{label}”)")
    sentence = f"Listeners chose between {listed(choices)}"
    if settings.counterbalance_sides:
        sentence += ", with button sides counterbalanced"
    return f"{sentence}."


def _timing(settings: ListeningSettings) -> str:
    when = "as soon as the sound began" if settings.early_answers else "once the sound had ended"
    if settings.timeout:
        when += f", within {settings.timeout:g} s of its end"
    if settings.replay_limit:
        return f"They could answer {when}, and could replay it up to {counted(settings.replay_limit, 'time')}."
    return f"They could answer {when}, and heard it once."


def _choice_of_trials(settings: ListeningSettings, aim: Aim) -> str:
    if settings.method == LearnerMethod.BALANCED:
        return "Conditions came in balanced random blocks, with items in a Latin square."
    if settings.method == LearnerMethod.PAPER:
        return (
            "Following Einfeldt et al., unheard conditions came first, "
            "then the one whose least-squares probability was nearest 0.5."
        )
    choice = f"Each next condition was the one expected to reduce {_AIM_CAPTIONS[aim]} most"
    if settings.use_earlier_listeners:
        return f"{choice}, starting from what earlier listeners had shown."
    return f"{choice}, ignoring earlier listeners."


def _stopping(settings: ListeningSettings) -> str:
    if not settings.can_stop_early:
        return f"A session had {settings.max_trials} test trials."
    if settings.method == LearnerMethod.PAPER:
        rule = "the probabilities changed by under 5% from their mean over the five trials before"
    elif settings.target_rmse is None:
        rule = (
            f"the expected reliability of their main weights reached {RELIABLE_ENOUGH:.0%} "
            f"of what {settings.max_trials} balanced trials would give"
        )
    else:
        rule = f"their expected RMSE reached {settings.target_rmse:g}"
    bounds = f"after at least {settings.min_trials} and at most {settings.max_trials} test trials"
    return f"A session ended when {rule}, {bounds}."


def _other_trials(rows: Sequence[SessionRow]) -> list[str]:
    conducts = [row.conduct for row in rows if row.status is SessionStatus.COUNTED and row.session.kind == "person"]
    if not conducts:
        return []
    medians = {
        "practice trial": median(conduct.practice for conduct in conducts),
        "filler": median(conduct.fillers for conduct in conducts),
        "catch trial": median(conduct.catches for conduct in conducts),
    }
    parts = [counted(count, noun) for noun, count in medians.items() if count]
    if not parts:
        return []
    return [f"Listeners also had a median of {listed(parts)}."]
