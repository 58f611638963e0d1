"""The planner's assumptions: the [plan] section of project.toml. The expected probabilities are in plan.csv."""

from typing import Annotated

from msgspec import Meta, Struct

from lingual_al.cues.methods import LearnerMethod

MAX_LISTENERS = 500
MAX_TRIALS = 2000
MAX_STUDIES = 5000
MAX_SD = 5.0
MAX_SCALE_USE_SD = 1.5
MAX_LAPSE_RATE = 0.5
MAX_WEIGHT = 25.0  # in log-odds

Spread = Annotated[float, Meta(ge=0, le=MAX_SD)]  # a standard deviation in log-odds
WeightSpread = Annotated[float, Meta(ge=0, le=MAX_WEIGHT)]
WeightChange = Annotated[float, Meta(ge=-MAX_WEIGHT, le=MAX_WEIGHT)]


class PlanSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How much listeners and items differ, the study to try, and how sure the plan should be."""

    use_stimuli: bool = True  # the design of stimuli.csv, if there is one, and not that of plan.csv
    bias_sd: Spread = 0.5
    weight_sd: WeightSpread | None = None  # for the cues that cue_sd leaves out; by default it grows with the weight
    item_sd: Spread = 0.4
    item_weight_sd: Spread = 0.2
    lapse_rate: Annotated[float, Meta(ge=0, le=MAX_LAPSE_RATE)] = 0.0  # the share of answers that are blind guesses
    change_sd: Spread = 0.4  # of listeners' own changes between blocks or visits
    scale_use_sd: Annotated[float, Meta(ge=0, le=MAX_SCALE_USE_SD)] = 0.3  # of log(the distance between thresholds)
    thresholds: tuple[WeightChange, ...] = ()  # between a scale's points, from a pilot; by default all are used alike
    method: LearnerMethod | None = None  # by default the study's
    listeners: Annotated[int, Meta(ge=1, le=MAX_LISTENERS)] = 40  # the most to consider, in all groups together
    trials: Annotated[int, Meta(ge=1, le=MAX_TRIALS)] | None = None  # by default, sessions end as the study is set up
    chance: Annotated[float, Meta(ge=0.5, le=0.99)] = 0.8  # the wanted chance of detecting a cue
    studies: Annotated[int, Meta(ge=10, le=MAX_STUDIES)] = 300  # virtual ones
    group_names: tuple[str, str] = ("A", "B")

    # Each of these is by cue. The study has two groups if any difference is listed, even one of 0.
    cue_sd: dict[str, WeightSpread] = {}  # how much listeners' weights differ
    group_differences: dict[str, WeightChange] = {}  # the second group's weight minus the first's
    covariate_effects: dict[str, dict[str, WeightChange]] = {}  # by covariate first: the change for one SD of it
    changes: dict[str, WeightChange] = {}  # from the first test block to the last, or else between two visits
