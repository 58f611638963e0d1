"""The methods paragraph on what listeners did, from the settings that their sessions ran with."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from lingual_al.cues.cohort import RELIABLE_ENOUGH
from lingual_al.cues.design import Design
from lingual_al.cues.methods import Aim, LearnerMethod, balanced_trials
from lingual_al.cues.scale import AnswerKind
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import SessionPlan, read_plan
from lingual_al.project.sessions import Session
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus, is_picture
from lingual_al.words import counted, listed
from lingual_al.workflows.listening.participants.counting import SessionRow
from lingual_al.workflows.listening.results.wording.answers import estimates_noun
from lingual_al.workflows.listening.sessions.replay import heard_conditions
from lingual_al.workflows.listening.sessions.schedule import FEWEST_CATCHES

_MOST_VALUES_NAMED = 6
_KIND_CAPTIONS = {
    BlockKind.TEST: "a test block",
    BlockKind.TRAINING: "a training block",
    BlockKind.EXPOSURE: "an exposure block, in which listeners only listened",
}


def procedure_sentences(project: Project, rows: Sequence[SessionRow]) -> list[str]:
    """`rows` are the analysed listeners' sessions that count. Each distinct procedure is described once."""
    general = _Descriptions()
    orders: dict[int, _Descriptions] = {}  # by visit
    blocks: dict[str, _Descriptions] = {}
    has_visits = any(row.session.visit > 1 for row in rows)
    everyone = [row.session for row in rows]
    plans = {session.id: read_plan(project, session.id) for session in everyone if session.kind != "imported"}
    for session in everyone:
        if session.id not in plans:
            general.add("Their answers were collected elsewhere and imported from a table.", session)
            continue
        plan = plans[session.id]
        own = [block for block in plan.settings.all_blocks if not plan.blocks or plan.planned(block.name)]
        if not plan.blocks:
            general.add(" ".join([*_presentation(plan.settings), *_test_block(plan, own[0], session)]), session)
            continue
        general.add(" ".join(_presentation(plan.settings)), session)
        order = _order(own, f"Visit {session.visit}" if has_visits else "A session")
        orders.setdefault(session.visit, _Descriptions()).add(order, session)
        for block in plan.settings.blocks:  # so that they are described in the study's order
            blocks.setdefault(block.name, _Descriptions())
        for block in own:
            blocks[block.name].add(_block(plan, block, session), session)
    sentences = general.sentences(everyone)
    for visit in sorted(orders):
        sentences += orders[visit].sentences([session for session in everyone if session.visit == visit])
    for descriptions in blocks.values():
        sentences += descriptions.sentences([session for session in everyone if descriptions.describes(session)])
    return sentences + _other_trials(rows, plans, "In a session, listeners" if has_visits else "Listeners")


def buttons_sentences(stimuli: Iterable[Stimulus]) -> list[str]:
    """Nothing, unless some test sounds have buttons of their own."""
    shown = [button for stimulus in stimuli if stimulus.role == "test" for button in stimulus.buttons.values()]
    kinds = dict.fromkeys("pictures" if is_picture(button) else "texts" for button in shown)
    return [f"The buttons changed with the item, and showed {listed(list(kinds))}."] if shown else []


class _Descriptions:
    """Alternative texts for one part of the procedure, each with the sessions that it describes."""

    def __init__(self) -> None:
        self._described: dict[str, list[Session]] = {}
        self._ids: set[str] = set()

    def describes(self, session: Session) -> bool:
        return session.id in self._ids

    def add(self, text: str, session: Session) -> None:
        self._described.setdefault(text, []).append(session)
        self._ids.add(session.id)

    def sentences(self, among: Sequence[Session]) -> list[str]:
        """A text that does not describe all these sessions says whose it is."""
        return [_whose(some, among) + text for text, some in self._described.items()]


def _whose(some: Sequence[Session], among: Sequence[Session]) -> str:
    if len(some) == len(among):
        return ""
    group, visit = some[0].fields.get("group"), some[0].visit
    if group and list(some) == [session for session in among if session.fields.get("group") == group]:
        return f"In group {group}: "
    if list(some) == [session for session in among if session.visit == visit]:
        return f"On visit {visit}: "
    if len({session.participant for session in among}) < len(among):
        return f"For {len(some)} of the sessions: "
    return f"For {len(some)} of the listeners: "


def _presentation(settings: ListeningSettings) -> list[str]:
    sentences = [_task(settings), _timing(settings)]
    sentences.append(f"The pause after an answer was {settings.pause_after + settings.pause_before:g} s.")
    if settings.blocks and settings.break_every:
        sentences.append(f"Within a block, a break was offered after every {settings.break_every} of its trials.")
    elif 0 < settings.break_every < settings.max_trials or (settings.break_every and settings.repetitions):
        sentences.append(f"A break was offered after every {settings.break_every} test trials.")
    if settings.between:
        sentences.append(f"Each heard one level of {listed(settings.between)}.")
    return sentences


def _task(settings: ListeningSettings) -> str:
    scale, choices = settings.scale, []
    for label in settings.labels:
        button = settings.button(label)
        choices.append(f"“{button}”" if button == label else f"“{button}” (coded “{label}”)")
    if not scale.is_ordered:
        sides = "button sides counterbalanced" if scale.is_two_choice else "the buttons' order rotated across listeners"
        ending = f", with {sides}." if settings.counterbalance_sides else "."
        return f"Listeners chose between {listed(choices)}{ending}"
    high, low = choices
    means = f"a scale of {scale.size} points" if scale.kind == AnswerKind.RATING else "a slider"
    sides = "with its direction counterbalanced" if settings.counterbalance_sides else "with the low end on the left"
    return f"Listeners rated each sound on {means} from {scale.lowest} = {low} to {scale.highest} = {high}, {sides}."


def _timing(settings: ListeningSettings) -> str:
    when = "as soon as the sound began" if settings.early_answers else "once the sound had ended"
    if settings.timeout:
        when += f", within {settings.timeout:g} s of its end"
    if settings.replay_limit:
        return f"They could answer {when}, and could replay it up to {counted(settings.replay_limit, 'time')}."
    return f"They could answer {when}, and heard it once."


def _order(blocks: Sequence[Block], what: str) -> str:
    names = listed([f"“{block.name}”" for block in blocks])
    return f"{what} had the block {names}." if len(blocks) == 1 else f"{what} had the blocks {names}, in that order."


def _block(plan: SessionPlan, block: Block, session: Session) -> str:
    chosen = [f"{key} {listed(values, _MOST_VALUES_NAMED)}" for key, values in block.sounds.items() if values]
    sounds = f", with the sounds of {'; '.join(chosen)}" if chosen else ""
    sentences = [f"“{block.name}” was {_KIND_CAPTIONS[block.kind]}{sounds}."]
    planned = plan.planned(block.name)
    if block.kind == BlockKind.TEST:
        sentences += _test_block(plan, block, session)
    elif planned:
        passes = _times(block.repetitions or 1)
        sentences.append(f"It played {counted(len(planned.files), 'sound')} {passes}, in random order.")
    if block.feedback and block.kind != BlockKind.EXPOSURE:
        sentences.append("After each sound that had a right answer, listeners were told whether they had given it.")
    elif block.kind == BlockKind.TRAINING:
        sentences.append("It gave no feedback.")
    return " ".join(sentences)


def _test_block(plan: SessionPlan, block: Block, session: Session) -> list[str]:
    settings = plan.settings_of(block.name)
    subject = "The block" if plan.blocks else "A session"
    if settings.method != LearnerMethod.BALANCED:
        return [_choice_of_trials(settings, plan), _stopping(settings, subject)]
    planned = plan.planned(block.name)
    conditions = len(planned.items if planned else heard_conditions(Design.from_dict(plan.design), settings, session))
    trials = settings.max_trials
    if plan.has_whole_passes:
        trials = balanced_trials(conditions, trials, settings.repetitions) or trials
    passes, rest = divmod(trials, conditions)
    times = f"{passes} or {passes + 1} times" if rest else _times(passes)
    items = ", with items in a Latin square" if plan.design["items"] else ""
    return [
        f"Conditions came in random order, each once before any came again{items}.",
        f"{subject} had {trials} test trials, so each of {counted(conditions, 'condition')} was heard {times}.",
    ]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def _choice_of_trials(settings: ListeningSettings, plan: SessionPlan) -> str:
    if settings.method == LearnerMethod.PAPER:
        return (
            "Following Einfeldt et al., unheard conditions came first, "
            "then the one whose least-squares probability was nearest 0.5."
        )
    estimates = estimates_noun(settings.scale)
    aim = f"the error of the listener's {estimates}"
    if plan.aim == Aim.WEIGHTS:
        aim = f"the uncertainty of the listener's own cue weights, and to a lesser degree of their {estimates},"
    choice = f"Each next condition was the one expected to reduce {aim} most"
    if not settings.use_earlier_listeners:
        return f"{choice}, ignoring earlier listeners."
    where = " in the same block and visit" if plan.blocks else ""
    return f"{choice}, starting from what earlier listeners had shown{where}."


def _stopping(settings: ListeningSettings, subject: str) -> str:
    if not settings.can_stop_early:
        return f"{subject} had {settings.max_trials} test trials."
    if settings.method == LearnerMethod.PAPER:
        rule = "the probabilities changed by under 5% from their mean over the five trials before"
    elif settings.target_rmse is None:
        rule = (
            f"the expected reliability of their main weights reached {RELIABLE_ENOUGH:.0%} "
            f"of what {settings.max_trials} balanced trials would give"
        )
    else:
        unit = " of the scale's length" if settings.scale.is_ordered else ""
        rule = f"their expected RMSE reached {settings.target_rmse:g}{unit}"
    bounds = f"after at least {settings.min_trials} and at most {settings.max_trials} test trials"
    return f"{subject} ended when {rule}, {bounds}."


def _other_trials(rows: Sequence[SessionRow], plans: Mapping[str, SessionPlan], who: str) -> list[str]:
    tested = [row for row in rows if row.session.kind == "person" and row.conduct.answered]
    if not tested:
        return []
    medians = {
        "practice trial": median(row.conduct.practice for row in tested),
        "filler": median(row.conduct.fillers for row in tested),
        "catch trial": median(row.conduct.catches for row in tested),
    }
    parts = [counted(count, noun) for noun, count in medians.items() if count]
    sentences = [f"{who} also had a median of {listed(parts)}."] if parts else []
    spacings = _Descriptions()
    with_fillers, with_catches = any(row.conduct.fillers for row in tested), any(row.conduct.catches for row in tested)
    for row in tested:
        if spacing := _spacing(plans[row.session.id], fillers=with_fillers, catches=with_catches):
            spacings.add(spacing, row.session)
    return sentences + spacings.sentences([row.session for row in tested])


def _spacing(plan: SessionPlan, *, fillers: bool, catches: bool) -> str:
    """Where fillers and catch trials came."""
    every = {
        "filler": plan.settings.filler_every if fillers else 0,
        "catch trial": plan.settings.catch_every if catches else 0,
    }
    link = "after" if plan.has_fixed_intervals else "for"
    parts = [f"one {noun} {link} every {counted(tests, 'test trial')}" for noun, tests in every.items() if tests]
    if not parts:
        return ""
    if plan.has_fixed_intervals:
        return f"There was {listed(parts)}."
    sentence = f"There was {listed(parts)}, at a random place among them"
    if every["catch trial"]:
        sentence += f"; the first catch trials came sooner if a session might otherwise have had under {FEWEST_CATCHES}"
    return f"{sentence}."
