import json

import numpy as np
import pytest
from scipy.special import softmax

from lda_cli.corpus.documents import Documents
from lda_cli.models.logistic import CorrelatedSettings, ctm_em
from lda_cli.models.logistic.ctm import CorrelatedTrainer
from lda_cli.parallel.workers import Workers, one_blas_thread
from tests.planted import Planted, finished, matched, planted, task_for

TOPICS, WORDS = 6, 120
COVARIANCE = np.eye(TOPICS)
COVARIANCE[[0, 1, 2, 3], [1, 0, 3, 2]] = 0.8, 0.8, -0.5, -0.5
CENTRING = np.eye(TOPICS) - 1 / TOPICS


@pytest.fixture(scope="module")
def truth():
    rng, phi = np.random.default_rng(1), planted(TOPICS, WORDS, 1).topic_words
    theta = softmax(rng.multivariate_normal(np.zeros(TOPICS), COVARIANCE, 1000), 1)
    rows = [rng.choice(WORDS, 100, p=mixture) for mixture in theta @ phi]
    return Planted(Documents.of(rows, WORDS), phi, theta)


def fit(truth):
    with one_blas_thread():
        model = finished(
            CorrelatedTrainer(task_for(truth.documents, CorrelatedSettings(), TOPICS))
        ).model()
    return model.renumbered(matched(model.topic_words, truth.topic_words))


@pytest.fixture(scope="module")
def model(truth):
    return fit(truth)


def test_a_planted_covariance_is_recovered(truth, model):
    covariance = CENTRING @ COVARIANCE @ CENTRING
    deviations = np.sqrt(covariance.diagonal())
    assert np.abs(model.topic_words - truth.topic_words).sum(1).max() < 0.15
    np.testing.assert_allclose(model.arrays["covariance"], covariance, atol=0.2)
    np.testing.assert_allclose(
        model.correlation, covariance / np.outer(deviations, deviations), atol=0.12
    )


def test_short_documents_do_not_spoil_the_topics_of_the_start():
    documents = planted(12, words=600, documents=1500, length=6).documents
    trainer = finished(ctm_em.LaplaceEm(task_for(documents, CorrelatedSettings(), 12)))
    assert trainer.trace[-1][1] > trainer.trace[0][1] - 0.008


def test_a_sample_of_the_documents_gives_much_the_same_prior(truth, model, monkeypatch):
    monkeypatch.setattr(ctm_em, "SAMPLED_DOCUMENTS", 600)
    np.testing.assert_allclose(fit(truth).correlation, model.correlation, atol=0.12)


def test_a_topic_raises_its_partner_and_lowers_its_opposite(model):
    first, third = model.infer(
        Documents.of([range(k, 60, TOPICS) for k in (0, 2)], WORDS), Workers(1)
    )
    assert first[1] > 1.5 * first[2:].max()
    assert third.argmin() == 3


def test_a_marginal_depends_on_its_document_alone_and_settles(truth, model):
    documents = truth.documents.take(slice(0, 20))
    few, many = (model.log_marginal(documents, particles, 0, Workers(2)) for particles in (50, 500))
    np.testing.assert_allclose(few, many, atol=0.15)
    assert model.log_marginal(documents.take(slice(7, 8)), 50, 0, Workers(1)) == few[7]


def test_the_commands_show_correlations(lda, truth, model, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(truth.lines()[:300]))
    texts = "texts.txt", "--lines", "--pretokenized"
    lda("fit", *texts, "--model", "ctm", "-k", TOPICS, "--iterations", 20, "-o", "m.model")
    assert "correlat" in lda("topics", "m.model", "--format", "json").out
    scores = lda("perplexity", "m.model", *texts, "--method", "marginal", "--format", "json")
    assert 60 < json.loads(scores.out)["perplexity"] < 100


def test_too_many_topics_are_refused(lda, tmp_path):
    folder = planted().write_folder(tmp_path / "texts")
    refusal = lda("fit", folder, "--model", "ctm", "-k", 5000, "-o", "m.model", status=2)
    assert "at most 1,000 topics" in refusal.err
