"""A result label by label. With two choices or a scale there is one part, under the empty name."""

from lingual_al.cues.results import CovariateTrend, StudyFit, Summary


def summary_by_label(summary: Summary) -> dict[str, Summary]:
    """Each part that has probabilities."""
    return summary.by_label or {"": summary}


def compared_summaries(summary: Summary) -> dict[str, Summary]:
    """Each part that has weights, which the reference lacks."""
    return {label: part for label, part in summary.by_label.items() if part.weights} or {"": summary}


def compared_fits(fit: StudyFit) -> dict[str, StudyFit]:
    """The same of a whole fit."""
    return {label: fit.by_label[label] for label in fit.scale.compared} if fit.by_label else {"": fit}


def covariate_trends(fit: StudyFit) -> dict[str, CovariateTrend]:
    """Those of the first part. Every part has the same covariates, with the same levels."""
    return next(iter(compared_fits(fit).values())).trends
