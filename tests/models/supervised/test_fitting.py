from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from lda_cli.arrays import Strings
from lda_cli.corpus.documents import Documents
from lda_cli.errors import UsageError
from lda_cli.models.supervised import SupervisedSettings
from lda_cli.models.supervised.trainer import STRONG, SupervisedTrainer, hidden_fifth
from lda_cli.models.trainer import WarmStart
from lda_cli.parallel.workers import Workers
from tests.planted import finished, matched, planted, task_for

pytestmark = pytest.mark.kernel

PLANTED = planted(documents=600, length=60, alpha=0.3)
COEFFICIENTS = np.array([10.0, 40, 20, 70])
RATINGS = PLANTED.proportions @ COEFFICIENTS + np.random.default_rng(1).normal(0, 5, 600)
TRAINING, UNSEEN = slice(0, 400), slice(400, None)


def labelled(documents, values):
    return replace(documents, fields={"y": Strings.of(map(str, values))})


def fit(documents, topics=4, start=None, iterations=None, seed=0, **settings):
    settings = SupervisedSettings(response="y", **settings)
    task = task_for(documents, settings, topics, start=start, iterations=iterations, seed=seed)
    return finished(SupervisedTrainer(task)).model()


def predicted(model, documents):
    return model.predict(documents, model.infer(documents, Workers(1)))


def scores(model, documents):
    return model.score(documents, predicted(model, documents))


@cache
def rated_model():
    return fit(labelled(PLANTED.documents, RATINGS).take(TRAINING))


def test_planted_coefficients_are_recovered_in_their_own_units():
    model = rated_model()
    order = matched(model.topic_words, PLANTED.topic_words)
    assert np.abs(model.topic_words[order] - PLANTED.topic_words).sum(1).max() < 0.12
    np.testing.assert_allclose(model.coefficients[order], COEFFICIENTS, atol=2.5)


def test_scores_stand_beside_the_training_mean():
    unseen, truth = labelled(PLANTED.documents, RATINGS).take(UNSEEN), RATINGS[UNSEEN]
    error = np.mean((truth - predicted(rated_model(), unseen)) ** 2)
    trivial = np.mean((truth - RATINGS[TRAINING].mean()) ** 2)
    assert scores(rated_model(), unseen) == pytest.approx(
        {
            "r2": 1 - error / truth.var(),
            "baseline_r2": 1 - trivial / truth.var(),
            "rmse": error**0.5,
            "baseline_rmse": trivial**0.5,
        }
    )
    assert error < 0.25 * trivial


def test_only_documents_with_a_response_are_scored():
    three = PLANTED.documents.take(slice(0, 3))
    assert rated_model().score(three, [1.0, 2.0, 3.0]) == {}
    found = rated_model().score(labelled(three, ["", "5", "NA"]), [1.0, 2.0, 3.0])
    assert (found["rmse"], "r2" in found) == (3, False)


def test_a_prediction_depends_on_the_words_alone():
    whole = predicted(rated_model(), PLANTED.documents)
    assert predicted(rated_model(), labelled(PLANTED.documents, ["junk"] * 600)) == whole
    assert predicted(rated_model(), PLANTED.documents.take(slice(7, 8))) == whole[7:8]


def test_a_large_offset_costs_no_precision():
    model = fit(labelled(PLANTED.documents, RATINGS + 1e10).take(TRAINING))
    expected = predicted(rated_model(), PLANTED.documents)
    assert np.abs(np.array(predicted(model, PLANTED.documents)) - 1e10 - expected).mean() < 1


def test_a_class_between_two_others_is_predicted():
    names = np.array(["low", "middle", "high"])[np.digitize(RATINGS, [27, 42])]
    documents = labelled(PLANTED.documents, names)
    model = fit(documents.take(TRAINING))
    assert model.classes == ["high", "low", "middle"]
    order = matched(model.topic_words, PLANTED.topic_words)
    assert model.coefficients[:, order].argmax(1).tolist() == [3, 0, 1]
    found = scores(model, documents.take(UNSEEN))
    commonest = max(model.classes, key=list(names[TRAINING]).count)
    assert found["baseline_accuracy"] == np.mean(names[UNSEEN] == commonest)
    assert found["accuracy"] > 0.72
    three = labelled(documents.take(slice(0, 3)), [" LOW", "new", ""])
    assert model.score(three, ["low"] * 3)["accuracy"] == 0.5


def test_documents_without_a_response_still_inform_the_topics():
    """No labelled document is about the last topic."""
    shown = (PLANTED.proportions[:, 3] < 0.01) & (np.arange(600) < 300)
    model = fit(labelled(PLANTED.documents, np.where(shown, RATINGS.astype(str), "")))
    order = matched(model.topic_words, PLANTED.topic_words)
    assert np.abs(model.topic_words[order] - PLANTED.topic_words).sum(1).max() < 0.1
    np.testing.assert_allclose(model.coefficients[order[:3]], COEFFICIENTS[:3], atol=5)


@cache
def reviews():
    """Eight subjects, too many for six topics, and a few words of opinion that follow y."""
    rng, subjects = np.random.default_rng(2), planted(8, 160, 700, 60).documents
    liking = rng.uniform(size=700)
    opinions = 160 + rng.integers(20, size=(700, 8)) + 20 * (rng.random((700, 8)) < liking[:, None])
    rows = [[*subjects[row], *opinions[row]] for row in range(700)]
    return labelled(Documents.of(rows, 200), liking)


def test_the_response_shapes_topics_that_plain_lda_would_miss():
    training, unseen = reviews().take(slice(0, 500)), reviews().take(slice(500, None))
    plain = fit(training, 6, supervision=0.0)
    tuned = [fit(training, 6, seed=seed) for seed in range(8)]  # R² varies by 0.1 between seeds
    assert scores(plain, unseen)["r2"] < 0.1
    assert np.mean([scores(each, unseen)["r2"] for each in tuned]) > 0.35
    assert all(each.arrays["supervision"] == STRONG for each in tuned)
    without, *shares = [each.topic_words[:, 160:].sum(1).max() for each in (plain, *tuned)]
    assert np.mean(shares) > 2 * without


def test_a_response_unrelated_to_the_text_leaves_the_topics_alone(caplog):
    documents = labelled(PLANTED.documents, np.random.default_rng(3).normal(size=600))
    model = fit(documents.take(TRAINING))
    assert model.arrays["supervision"] < 0.05
    assert np.ptp(model.coefficients) < 0.3
    assert "no better than a constant guess" in caplog.text


def test_a_continued_fit_keeps_its_strength():
    documents = labelled(PLANTED.documents, RATINGS)
    earlier = fit(documents, iterations=20, supervision=0.25)
    start = WarmStart(earlier, earlier.infer(documents, Workers(1)).__getitem__)
    assert fit(documents, start=start, iterations=20).arrays["supervision"] == 0.25


def test_a_class_with_one_document_can_be_fitted():
    for row in np.flatnonzero(hidden_fifth(np.ones(40, bool), 0))[0], 39:
        names = np.where(np.arange(40) == row, "rare", "usual")
        model = fit(labelled(PLANTED.documents.take(slice(0, 40)), names), iterations=20)
        assert model.classes == ["rare", "usual"]
        assert np.isfinite(model.coefficients).all()


def test_a_fifth_of_the_responses_is_hidden_from_all_through_the_corpus():
    known = np.arange(2000) % 2 == 0
    hidden = hidden_fifth(known, 0)
    assert hidden.reshape(10, -1).sum(1).tolist() == [20] * 10
    assert known[hidden].all()


def test_too_many_topics_are_refused():
    with pytest.raises(UsageError, match="at most 2000 topics"):
        fit(labelled(PLANTED.documents, RATINGS), 2001)
