"""Synthetic studies with categories, ratings, blocks and visits, whose true weights are known."""

from itertools import product

import numpy as np
from msgspec.structs import replace
from scipy.special import softmax
from study_files import write_tone

from lingual_al.cues.design import Design
from lingual_al.cues.scale import AnswerKind, Scale
from lingual_al.project import sessions
from lingual_al.project.session_plans import SessionPlan
from lingual_al.project.sessions import Answer, Ending, Session
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.stimuli import Stimulus, write_stimuli

TWO = Scale(("pa", "ba"))
CATEGORIES = Scale(("pa", "ba", "pha"))
RATINGS = Scale.ratings(1, 6, low="ba", high="pa")
SLIDER = Scale.slider(-50, 50, low="ba", high="pa")

ONCE = {("main", 1): (5, 0)}  # for each block and visit, the weight of vot and how far its boundary is from 30 ms
TRAINED = {("pre", 1): (3, 0), ("post", 1): (7, -10), ("post", 2): (6, -6)}
F0_WEIGHT = 1.5
BLOCKS = (
    Block("pre", method="balanced", repetitions=1, visits=(1,)),
    Block("drill", BlockKind.TRAINING, repetitions=2, feedback=True, visits=(1,), group="trained"),
    Block("post", sounds={"f0": ("high",)}, max_trials=6),
)


def synthetic_answer(scale, log_odds, rng):
    if scale.has_categories:  # against "ba"; the third label has twice the first one's weights
        return scale.labels[rng.choice(3, p=softmax([log_odds, 0, 2 * log_odds - 2]))]
    heard = log_odds + rng.logistic()
    if scale.is_two_choice:
        return scale.label_of(bool(heard > 0))
    if scale.kind == AnswerKind.RATING:
        return scale.label_of(scale.lowest + int(np.searchsorted([-2.4, -1.2, 0, 1.2, 2.4], heard)))
    return scale.label_of(round(scale.value_at(float(np.clip(0.5 + heard / 8, 0, 1))), 1))


def synthetic_study(project, scale=TWO, occasions=ONCE, *, listeners=8, repeats=2, second="f0", groups=()):
    """Each listener hears 7 steps of vot by 2 levels of a second cue, on each occasion."""
    settings = replace(project.settings.listening.with_scale(scale), units={"vot": "ms"})
    project.save_settings(replace(project.settings, listening=settings, synthetic=True))
    conditions = [{"vot": str(vot), second: f0} for vot, f0 in product(range(0, 61, 10), ("flat", "high"))]
    rng = np.random.default_rng(0)
    made, answers = [], []
    for number in range(listeners):
        bias, extra = rng.normal(0, [0.3, 0.5])
        fields = {"group": groups[number % len(groups)]} if groups else {}
        for visit in dict.fromkeys(visit for _, visit in occasions):
            name = f"P{number:03}"
            session = Session(
                participant=name,
                kind="imported",
                labels=scale.labels,
                visit=visit,
                fields=fields,
                ended=Ending.IMPORTED,
            )
            made.append(session)
            blocks = [block for block, of_visit in occasions if of_visit == visit]
            for trial, (block, levels) in enumerate(product(blocks, conditions * repeats), start=1):
                weight, shift = occasions[block, visit]
                log_odds = bias + (weight + extra) * (int(levels["vot"]) - 30 - shift) / 60
                log_odds += F0_WEIGHT * ((levels[second] == "high") - 0.5)
                label = synthetic_answer(scale, log_odds, rng)
                answers.append(Answer(session.id, trial, levels, label, block=block))
    sessions.add_imported(project, made, SessionPlan(Design(conditions).to_dict(), settings), answers)
    return project


def set_up_blocks(project, scale, **settings):
    """Sounds for the same cues, with a filler, a catch trial and a training sound, in the three `BLOCKS`."""
    stimuli = [
        Stimulus(f"stimuli/{vot}_{f0}.wav", "", {"vot": str(vot), "f0": f0})
        for vot, f0 in product(range(0, 61, 20), ("flat", "high"))
    ]
    stimuli += [Stimulus(f"stimuli/{role}.wav", role=role, expected="pa") for role in ("catch", "training")]
    stimuli.append(Stimulus("stimuli/filler.wav", role="filler"))
    for stimulus in stimuli:
        write_tone(project.path / stimulus.file)
    write_stimuli(project.path, stimuli)
    listening = replace(
        project.settings.listening.with_scale(scale), **{"blocks": BLOCKS, "target_rmse": 0.0} | settings
    )
    project.save_settings(replace(project.settings, listening=listening))
    return project


def answer_trials(trials, count=1000):
    """Answer a running session's next trials."""
    rng = np.random.default_rng(trials.session.seed)
    while count and (trial := trials.upcoming()):
        sound, count = trial.stimulus, count - 1
        label = synthetic_answer(trials.plan.settings.scale, (int(sound.levels.get("vot", 30)) - 30) / 10, rng)
        given = Answer(trials.session.id, trial.number, sound.levels, label, sound.file, sound.item, trial.role)
        trials.record(replace(given, expected=sound.expected))
