"""Three standard learners. Cross-validation fits each some hundred times, on little data.

scikit-learn then spends more time on checking its input than on fitting. So the logistic regression and the boosting
loop are written out here, and the tests hold them to scikit-learn's `LogisticRegression` and
`GradientBoostingClassifier`.

Each learner takes standardised `known` vectors, whether each is a `nucleus`, the `new` vectors and its one setting. It
returns a score for each new vector, which is above 0 for a likely nucleus. Both classes weigh the same.

References
----------
Friedman, J. H. (2001). Greedy function approximation: a gradient boosting machine. Annals of Statistics 29(5),
    1189-1232.
"""

from importlib import import_module

import numpy as np

_TREES = 25
_LEARNING_RATE = 0.1
# Where scikit-learn stops. A saved detector is fitted again when it is used, and its scores must not change.
_STOPPING = {"maxiter": 100, "maxls": 50, "gtol": 1e-4, "ftol": 64 * np.finfo(float).eps}


def import_libraries() -> None:
    """Do the learners' slow imports, which take longer than all their fits."""
    for module in ("scipy.optimize", "sklearn.svm", "sklearn.tree"):
        import_module(module)


def logistic(known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, inverse_penalty: float) -> np.ndarray:
    """The log-odds b·x + a, where a and b minimise the following, for the signs y = ±1, the weights w and the penalty.

    sum of w ln(1 + exp(-y (b·x + a))) + |b|² / (2 * inverse_penalty)
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    shares = _balancing_weights(nucleus) / len(nucleus)
    penalty = 1 / (inverse_penalty * len(nucleus))
    signs = np.where(nucleus, 1.0, -1.0)

    def loss_and_gradient(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = coefficients[:-1]
        log_odds = known @ slopes + coefficients[-1]
        loss = shares @ np.logaddexp(0, -signs * log_odds) + penalty * (slopes @ slopes) / 2
        errors = shares * (expit(log_odds) - nucleus)
        return loss, np.append(errors @ known + penalty * slopes, errors.sum())

    start = np.zeros(known.shape[1] + 1)
    best = minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=_STOPPING).x
    return new @ best[:-1] + best[-1]


def support_vectors(known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, inverse_penalty: float) -> np.ndarray:
    """The decision function of a support vector machine with the kernel exp(-|x - y|² / (2 * features))."""
    from sklearn import config_context
    from sklearn.svm import SVC

    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine = SVC(C=inverse_penalty, gamma=0.5 / known.shape[1])
        return machine.fit(known, nucleus, sample_weight=_balancing_weights(nucleus)).decision_function(new)


def boosted_trees(known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, depth: float) -> np.ndarray:
    """The log-odds from 25 trees, each of which is fitted to the errors of those before it (Friedman 2001).

    A split looks at one random feature. A leaf adds a tenth of one Newton step to the log-odds of its stretches:

        step = mean of (label - p) / mean of p (1 - p),  for the probabilities p so far
    """
    from scipy.special import logit
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    weights = _balancing_weights(nucleus)
    labels = nucleus.astype(float)
    count = len(known)
    vectors = np.vstack([known, new]).astype(np.float32)
    class_weights = np.bincount(nucleus, weights)
    log_odds = np.full(len(vectors), logit(class_weights[1] / class_weights.sum()))
    tree = DecisionTreeRegressor(max_depth=int(depth), max_features=1, random_state=np.random.RandomState(0))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for _ in range(_TREES):
            odds_against = np.exp(-log_odds[:count])
            errors = (labels * odds_against - (1 - labels)) / (1 + odds_against)
            tree.fit(vectors[:count], errors, sample_weight=weights, check_input=False)
            leaves = tree.tree_.apply(vectors)
            log_odds += _LEARNING_RATE * _newton_steps(leaves[:count], labels, errors, weights)[leaves]
    return log_odds[count:]


def _newton_steps(leaves: np.ndarray, labels: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each leaf's step, by the leaf's number.

    The order of this arithmetic is scikit-learn's, as rounding decides between splits that are equally good.
    """
    probabilities = labels - errors
    terms = np.array([errors * weights, probabilities * (1 - probabilities) * weights, weights])
    steps = np.zeros(leaves.max() + 1)
    for leaf in np.flatnonzero(np.bincount(leaves)):
        error, curvature, weight = terms.compress(leaves == leaf, axis=1).sum(axis=1).tolist()
        steps[leaf] = (error / weight) / (curvature / weight)
    return steps


def _balancing_weights(nucleus: np.ndarray) -> np.ndarray:
    """A stretch weighs 0.5 / (its class's share of the stretches)."""
    return 0.5 / np.where(nucleus, nucleus.mean(), 1 - nucleus.mean())
