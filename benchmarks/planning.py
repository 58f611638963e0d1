"""Does a planned 80% chance come true? Plans a study, then runs fresh studies of the sizes that it advises.

Every study is synthetic, with two cues of two levels. In `groups`, two groups and a covariate change the weight of
accent, and in `visits` a second visit does, so whatever is detected of them in voice is a false alarm. In `ratings` and
`categories`, the cues do not interact. The fresh studies draw their listeners and answers in their own way, go through
a Learner one listener at a time, and are fitted in full.

python -m benchmarks.planning groups
"""

from functools import partial

import click
import numpy as np
from scipy.special import logit

from lingual_al import Design, Learner, Scale
from lingual_al.cues.answers import Answers
from lingual_al.cues.expectations import labelled
from lingual_al.cues.joint import fit_study
from lingual_al.cues.planning import Forecast
from lingual_al.cues.results import StudyFit
from lingual_al.cues.scale import Response
from lingual_al.cues.virtual_study import virtual_studies
from lingual_al.jobs import Runner
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.settings.plan import PlanSettings
from lingual_al.workflows.listening.planning.assumptions import Inputs
from lingual_al.workflows.listening.planning.edits import with_factors, with_weight
from lingual_al.workflows.listening.planning.experiment import experiment_of
from lingual_al.workflows.listening.planning.plan import StudyPlan

MEAN_AGE, AGE_SD = 40, 12
GROUPS = {"group_differences": {"accent": 1.8}, "covariate_effects": {"age": {"accent": 1.0}}}
# The scale, the main weights, the plan's settings, the terms to detect, and those that have no effect.
CASES = {
    "groups": (
        Scale(),
        [1.5, 0.9],
        {"listeners": 24, "trials": 32, **GROUPS},
        ["voice", "accent:group", "accent:age"],
        ["voice:group", "voice:age"],
    ),
    "ratings": (Scale.ratings(1, 6), [1.5, 1.2], {"listeners": 16, "trials": 16}, ["voice"], ["accent:voice"]),
    "categories": (
        Scale.choices("RQ", "ISQ", "Other"),
        [1.8, 0, 0, -1.8],
        {"listeners": 16, "trials": 20},
        ["accent (RQ)", "voice (Other)"],
        ["accent (Other)", "voice (RQ)"],
    ),
    "visits": (
        Scale(),
        [1.5, 0.9],
        {"listeners": 16, "trials": 24, "changes": {"accent": 1.5}},
        ["accent:visit"],
        ["voice:visit"],
    ),
}


def study_to_plan(case: str, method: str) -> Inputs:
    scale, weights, settings, _, _ = CASES[case]
    inputs = Inputs(PlanSettings(), ListeningSettings().with_scale(scale), None)
    inputs = with_factors(inputs, "accent: early, late\nvoice: breathy, modal")
    for term, weight in enumerate(weights):
        inputs = with_weight(inputs, term, str(weight))
    return inputs.changed(method=method, **settings)


def draw_response(scale: Scale, by_label: np.ndarray, stretch: float, rng: np.random.Generator) -> Response:
    """By adding noise to each label's appeal, or to a hidden impression that thresholds then cut."""
    if scale.has_categories:
        return int(np.argmax(np.insert(by_label, 1, 0) + rng.gumbel(size=scale.size)))
    thresholds = stretch * logit(np.arange(1, scale.size) / scale.size)
    return scale.response_at(int(np.sum(by_label[0] + rng.logistic() > thresholds)))


def fresh_study(inputs: Inputs, sizes: list[int], seed: int) -> tuple[dict[int, dict[str, bool]], np.ndarray]:
    """What is detected after each number of listeners, and everyone's estimated and true weights at the end."""
    design, settings, scale, rng = inputs.scenario.design, inputs.settings, inputs.scale, np.random.default_rng(seed)
    labels = len(scale.compared)
    typical = np.vstack([np.zeros(labels), inputs.weights.reshape(-1, labels)[:2]])
    sd = np.array([settings.bias_sd, 0.8, 0.8])
    between_labels = (1 + np.eye(labels)) / 2
    learners: list[Learner] = []  # one for each visit
    detected, true_weights = {}, []
    for number in range(max(sizes)):
        own = typical + sd[:, None] * rng.multivariate_normal(np.zeros(labels), between_labels, 3)
        stretch = rng.lognormal(0, settings.scale_use_sd)
        group, covariates = None, {}
        if inputs.groups:
            group, covariates = "AB"[number % 2], {"age": rng.normal(MEAN_AGE, AGE_SD)}
            own[1] += settings.group_differences["accent"] * (0.5 if group == "B" else -0.5)
            own[1] += settings.covariate_effects["age"]["accent"] * (covariates["age"] - MEAN_AGE) / AGE_SD
        true_weights.append(own[1:].ravel())
        on_visits = [own]
        if settings.changes:
            change = rng.normal([0, settings.changes["accent"], 0], settings.change_sd)[:, None]
            on_visits = [own - change / 2, own + change / 2]

        for visit, coefficients in enumerate(on_visits):
            if number == 0:
                learner = Learner(
                    design, inputs.method, 2 * seed + visit, scale=scale, group=group, covariates=covariates
                )
                learners.append(learner)
            else:
                learners[visit].next_listener(group, covariates=covariates)
            log_odds = design.regression.matrix[:, :3] @ coefficients
            for _ in range(settings.trials):
                condition = learners[visit].ask()
                learners[visit].tell(condition, draw_response(scale, log_odds[condition], stretch, rng))
        if number + 1 in sizes:
            fit = fit_visits(learners) if settings.changes else learners[0].fit()
            detected[number + 1] = detections(fit)

    def own_weights(listener: int) -> list[float]:
        by_name = {labelled(each.term, each.label): each.estimate for each in fit.listeners[str(listener)].weights}
        return [by_name[cue] for cue in inputs.cues]

    return detected, np.array([list(map(own_weights, range(max(sizes)))), true_weights])


def fit_visits(learners: list[Learner]) -> StudyFit:
    cues = learners[0].design
    design = Design([{**levels, "visit": visit} for visit in "12" for levels in cues.conditions], occasions=["visit"])
    rows = []
    for visit, learner in enumerate(learners):
        answers = learner.answers
        for listener, condition, response in zip(answers.listener, answers.condition, answers.response, strict=True):
            rows.append((listener, visit * len(cues) + condition, response, None))
    return fit_study(design, Answers.of_rows(rows))


def detections(fit: StudyFit) -> dict[str, bool]:
    found = {labelled(weight.term, weight.label): weight.detected for weight in fit.population.weights}
    for difference in fit.differences.values():
        found |= {f"{weight.term}:group": weight.detected for weight in difference.weights}
    return found


@click.command(help=__doc__)
@click.argument("case", type=click.Choice(list(CASES)))
@click.option("--method", type=click.Choice(["bayes", "balanced"]), default="bayes", show_default=True)
@click.option("--studies", default=200, show_default=True, help="Virtual studies in the plan.")
@click.option("--fresh", default=100, show_default=True, help="Fresh studies.")
def main(case: str, method: str, studies: int, fresh: int) -> None:
    runner = Runner("when slow")
    inputs = study_to_plan(case, method)
    *_, wanted, without_effect = CASES[case]
    experiment, listeners = experiment_of(inputs), inputs.settings.listeners
    outcomes = virtual_studies(experiment, inputs.population, [(0, number) for number in range(studies)])
    plan = StudyPlan(inputs, {inputs.method: Forecast.of(experiment, outcomes)})

    advised = {name: plan.listeners_needed(plan.terms.index(name)) for name in wanted}
    sizes = [*filter(None, advised.values()), listeners]
    results = list(runner.map(partial(fresh_study, inputs, sizes), range(10**6, 10**6 + fresh)))

    def share(term: str, size: int) -> float:
        return float(np.mean([detected[size][term] for detected, _ in results]))

    for term, needed in advised.items():
        if needed:
            print(f"{term}: {needed} listeners advised, detected in {share(term, needed):.1%} of fresh studies")
        else:
            print(f"{term}: needs more than {listeners} listeners")
    for term in without_effect:
        print(f"{term}, with no effect: {plan.power[term]:.1%} planned, {share(term, listeners):.1%} of fresh studies")
    own, truth = np.concatenate([weights for _, weights in results], axis=1)
    for cue, (name, planned) in enumerate(plan.own_weights().items()):
        error = np.sqrt(np.mean((own[:, cue] - truth[:, cue]) ** 2))
        correlation = np.corrcoef(own[:, cue], truth[:, cue])[0, 1]
        print(f"own weights of {name}: error {planned.error:.2f} planned, {error:.2f} fresh; ", end="")
        print(f"correlation {planned.correlation:.2f} planned, {correlation:.2f} fresh")


if __name__ == "__main__":
    main()
