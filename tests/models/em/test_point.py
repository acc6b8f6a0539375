import numpy as np
import pytest
from sklearn.decomposition import NMF

from lda_cli.corpus.documents import Documents
from lda_cli.models.em import MapSettings
from lda_cli.models.em.estep import EStep
from lda_cli.models.em.mode import ModeSearch
from lda_cli.models.em.models import PlsaModel
from lda_cli.models.em.point import MapTrainer, PlsaTrainer
from lda_cli.models.family import ModelSettings
from lda_cli.models.registry import FAMILIES
from lda_cli.parallel.workers import Workers
from tests.planted import finished, matched, planted, task_for
from tests.reference import em as reference

pytestmark = pytest.mark.kernel
DOCUMENTS = planted(alpha=0.5).documents
X = reference.dense(DOCUMENTS)


def search_from_noise(a, b, topics=5):
    n, c = (np.random.default_rng(rows).uniform(1, 9, (rows, topics)) for rows in X.shape)
    search = ModeSearch(EStep(DOCUMENTS, Workers(1)), n, c)
    search.step(a, b)
    return search


@pytest.mark.parametrize(("a", "b"), [(0, 0), (0.3, 0.02), (4, 1)])
def test_each_plain_step_matches_the_dense_twin(a, b):
    search = search_from_noise(a, b)
    theta, phi = search.theta.weights[:, :5].copy(), search.phi.weights[:, :5].copy()
    for _ in range(5):
        search.momentum = 0
        theta, objective, phi = reference.mode_step(X, theta, phi, a, b)
        assert search.step(a, b) == pytest.approx(objective, rel=1e-6)
        np.testing.assert_allclose(search.theta.weights[:, :5], theta, rtol=1e-4, atol=1e-5)
        np.testing.assert_allclose(search.phi.weights[:, :5], phi, rtol=1e-4, atol=1e-6)


def test_momentum_carries_the_estimate_on_in_log_space():
    search = search_from_noise(0.3, 0.02)
    before = search.theta.counts + 0.3
    plain = reference.mode_step(
        X, search.theta.weights[:, :5], search.phi.weights[:, :5], 0.3, 0.02
    )[0]
    search.momentum = 0.5
    search.step(0.3, 0.02)
    expected = reference.shares(plain * (plain / before) ** 0.5, 1)
    np.testing.assert_allclose(search.theta.weights[:, :5], expected, rtol=1e-5)


def test_too_much_momentum_is_undone():
    search, objectives = search_from_noise(0.3, 0.02), []
    for _ in range(30):
        search.momentum = 3
        objectives.append(search.step(0.3, 0.02))
    assert np.diff(objectives).min() > -1e-7 * abs(objectives[-1])


def test_zero_pseudo_counts_give_plsa():
    settings = MapSettings(topic_pseudocount=0, word_pseudocount=0)
    one = finished(MapTrainer(task_for(DOCUMENTS, settings, 4)))
    other = finished(PlsaTrainer(task_for(DOCUMENTS, ModelSettings(), 4)))
    assert one.trace == other.trace
    assert one.model().topic_words.tobytes() == other.model().topic_words.tobytes()


def test_the_map_estimate_is_a_fixed_point_of_the_dense_twin():
    settings = MapSettings(topic_pseudocount=0.7, word_pseudocount=0.2)
    trainer = finished(MapTrainer(task_for(DOCUMENTS, settings, 4, iterations=150)))
    phi, theta = trainer.model().topic_words.T, trainer.document_topics(slice(None))
    next_theta, objective, next_phi = reference.mode_step(X, theta, phi, 0.7, 0.2)
    np.testing.assert_allclose(next_theta, theta, atol=1e-4)
    np.testing.assert_allclose(next_phi, phi, atol=1e-4)
    assert trainer.trace[-1][1] == pytest.approx(objective / X.sum(), rel=1e-6)


def test_plsa_reaches_the_optimum_of_nmf_with_kl_loss():
    nmf = NMF(4, beta_loss="kullback-leibler", solver="mu", init="nndsvda", tol=1e-7, max_iter=3000)
    fitted = reference.shares(nmf.fit_transform(X) @ nmf.components_, 1)
    theirs = np.log(fitted[X > 0]) @ X[X > 0] / X.sum()
    ours = finished(PlsaTrainer(task_for(DOCUMENTS, ModelSettings(), 4, iterations=300))).trace[-1][
        1
    ]
    assert ours == pytest.approx(theirs, abs=1e-4)


def test_folding_in_finds_the_likeliest_proportions():
    phi = np.array([[0.8, 0.1, 0.1], [0.1, 0.2, 0.7]], np.float32)
    model = PlsaModel({"topic_word": phi, "alpha": np.full(2, 1e-6)}, ModelSettings())
    document = Documents.of([[0] * 73 + [1] * 11 + [2] * 16], 3)
    np.testing.assert_allclose(model.infer(document, Workers(1)), [[0.9, 0.1]], atol=1e-3)
    scored = model.log_predictive(document, Documents.of([[2, 0, 1]], 3), Workers(1))
    assert np.exp(scored[0]) == pytest.approx(0.012848, rel=0.005)


def test_folding_in_a_training_document_gives_its_fitted_proportions():
    settings = MapSettings(topic_pseudocount=0.7)
    trainer = finished(MapTrainer(task_for(DOCUMENTS, settings, 4, iterations=150)))
    inferred = trainer.model().infer(DOCUMENTS, Workers(1))
    np.testing.assert_allclose(inferred, trainer.document_topics(slice(None)), atol=2e-3)


@pytest.mark.parametrize(("alpha", "smoothing"), [(0.05, 0.1), (3, 0.8)])
def test_predictions_are_smoothed_as_much_as_the_documents_call_for(alpha, smoothing):
    documents, topic_words, _ = planted(alpha=alpha, length=20)
    model = PlsaModel.smoothed_for(topic_words.astype("f4"), ModelSettings(), documents, Workers(1))
    np.testing.assert_allclose(model.arrays["alpha"], smoothing)


@pytest.mark.parametrize("name", ["plsa", "lda-map"])
def test_the_defaults_leave_shared_words_in_several_topics(name):
    """With each word given to one topic, as large topic pseudo-counts do, the error is near 0.6."""
    rng, family = np.random.default_rng(0), FAMILIES[name]
    truth = 0.6 * planted().topic_words + 0.4 / 60
    counts = rng.multinomial(20, rng.dirichlet(np.full(4, 0.1), 1500) @ truth)
    documents = Documents.of([np.repeat(np.arange(60), row) for row in counts], 60)
    found = finished(family.trainer(task_for(documents, family.settings(), 4))).model().topic_words
    assert np.abs(found[matched(found, truth)] - truth).sum(1).mean() < 0.45
