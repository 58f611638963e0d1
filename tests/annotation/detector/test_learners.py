import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from lingual_al.prosody import learners
from lingual_al.prosody.classifiers import standardised

REFERENCES = [
    (learners.logistic, 0.1, LogisticRegression(C=0.1)),
    (learners.logistic, 1, LogisticRegression(C=1)),
    (
        learners.boosted_trees,
        2,
        GradientBoostingClassifier(n_estimators=25, max_depth=2, max_features=1, random_state=0),
    ),
]


@pytest.mark.parametrize(("learner", "setting", "reference"), REFERENCES)
@pytest.mark.parametrize(("count", "gap"), [(7, 1), (20, 5), (45, 0), (300, 1)])
def test_the_learners_give_scikit_learns_scores(learner, setting, reference, count, gap):
    rng = np.random.default_rng(count)
    nucleus = np.arange(count) % 3 == 0
    known = rng.standard_t(2, (count, 7)) + gap * nucleus[:, None]
    known[:, 5] *= rng.random(count) < 0.2  # mostly 0, as the unvoiced ending is
    known, new = standardised(known, rng.normal(size=(50, 7)))
    reference.fit(known, nucleus, sample_weight=0.5 / np.where(nucleus, nucleus.mean(), 1 - nucleus.mean()))
    assert learner(known, nucleus, new, setting) == pytest.approx(reference.decision_function(new), abs=1e-9)
