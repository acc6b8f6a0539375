import numpy as np
import pytest

from lda_cli.corpus.documents import Documents
from lda_cli.models.frozen import FrozenTopics
from lda_cli.parallel.workers import Workers
from tests.planted import planted
from tests.reference import frozen as reference

pytestmark = pytest.mark.kernel
ONE = Workers(1)
THREE_TERMS = np.array([[0.8, 0.1, 0.1], [0.1, 0.2, 0.7]], np.float32)
MIX = np.array([0.9, 0.1], np.float32)
DOCUMENT = Documents.of([[2, 0, 1]], 3)


def random_case(topics, words=37, seed=0):
    rng = np.random.default_rng(seed)
    phi = rng.dirichlet(np.full(words, 0.3), topics).astype(np.float32)
    alpha = rng.uniform(0.05, 0.6, topics).astype(np.float32)
    documents = [rng.integers(words, size=size) for size in (1, 0, 2, 5, 9, 30)]
    return phi, alpha, Documents.of(documents, words)


def test_three_terms_with_known_assignments():
    frozen, one_each = FrozenTopics(THREE_TERMS, ONE), Documents.of([[2], [0], [1]], 3)
    chosen = (np.eye(2, dtype=np.float32) * MIX)[[1, 0, 0]]
    assert np.exp(frozen.log_likelihoods(chosen, one_each, ONE).sum()) == pytest.approx(0.004536)


def test_three_terms_with_assignments_summed_out():
    (log_p,) = FrozenTopics(THREE_TERMS, ONE).log_likelihoods(MIX[None], DOCUMENT, ONE)
    assert np.exp(log_p) == pytest.approx(0.012848)
    assert np.exp(-log_p / 3) == pytest.approx(4.2696, abs=1e-4)


def test_three_terms_under_lda_is_not_the_unweighted_estimate():
    assert reference.marginal(THREE_TERMS, MIX, DOCUMENT[0]) == pytest.approx(0.011228, abs=1e-6)
    biased = reference.unweighted_left_to_right(THREE_TERMS, MIX, DOCUMENT[0])
    assert biased == pytest.approx(0.011745, abs=1e-6)
    (log_p,) = FrozenTopics(THREE_TERMS, ONE).log_marginals(MIX, DOCUMENT, 200_000, 0, ONE)
    assert np.exp(log_p) == pytest.approx(0.011228, rel=0.004)
    assert np.exp(log_p) != pytest.approx(biased, rel=0.03)


@pytest.mark.parametrize(
    ("topics", "tokens", "particles"),
    [(3, [0, 5, 2, 7, 2, 1, 4], 4), (3, [0, 5, 2, 7, 2, 1, 4], 21), (18, [1, 6, 3], 5)],
)
@pytest.mark.parametrize("sure", [1.5, 10])
def test_particle_filter_is_unbiased_even_with_few_particles(
    topics, tokens, particles, sure, monkeypatch
):
    monkeypatch.setattr("lda_cli.models.frozen.SURE_TOKENS", sure)
    phi, alpha, _ = random_case(topics, words=8)
    alpha /= 4
    frozen, document = FrozenTopics(phi, ONE), Documents.of([tokens], 8)
    logs = [frozen.log_marginals(alpha, document, particles, seed, ONE) for seed in range(2500)]
    ratios = np.exp(logs) / reference.marginal(phi, alpha, tokens)
    error = ratios.std() / np.sqrt(len(ratios))
    assert error < 0.03
    assert abs(ratios.mean() - 1) < 3.5 * error


@pytest.mark.parametrize("topics", [100, 257, 390])
def test_every_one_of_many_topics_is_drawn_in_proportion(topics):
    # Each topic has a word of its own, which tells which one the shared first word drew.
    alpha = np.random.default_rng(0).uniform(0.1, 1, topics) / topics
    shared = np.linspace(0.3, 0.7, topics)
    phi = np.column_stack([np.diag(1 - shared), shared])
    owners = np.r_[0:topics:13, topics - 17, topics - 1]
    documents = Documents.of([[topics, owner] for owner in owners], topics + 1)
    found = FrozenTopics(phi, ONE).log_marginals(alpha, documents, 30_000, 0, ONE)
    exact = alpha * (1 - shared) * (shared + alpha @ shared) / alpha.sum() / (alpha.sum() + 1)
    errors = (found - np.log(exact[owners])) * np.sqrt(30_000 * alpha[owners] * shared[owners])
    assert np.abs(errors).max() < 2.5


def two_topic_case(length):
    phi, alpha = planted(topics=2).topic_words, np.array([0.02, 0.05])
    tokens = np.random.default_rng(0).choice(60, length, p=[0.3, 0.7] @ phi)
    return phi, alpha, tokens


def test_a_long_document_needs_few_particles():
    phi, alpha, tokens = two_topic_case(500)
    found = FrozenTopics(phi, ONE).log_marginals(alpha, Documents.of([tokens], 60), 10, 0, ONE)
    assert found == pytest.approx([reference.log_marginal_of_two(phi, alpha, tokens)], abs=0.5)


@pytest.mark.parametrize("sure", [0, 20, 1000])
def test_the_filter_converges_where_counts_outgrow_the_tables_of_hints(sure, monkeypatch):
    monkeypatch.setattr("lda_cli.models.frozen.SURE_TOKENS", sure)
    phi, alpha, tokens = two_topic_case(50)
    phi = 0.3 * phi + 0.7 / 60
    found = FrozenTopics(phi, ONE).log_marginals(alpha, Documents.of([tokens], 60), 50_000, 0, ONE)
    assert found == pytest.approx([reference.log_marginal_of_two(phi, alpha, tokens)], abs=0.03)


def test_many_rare_topics_need_few_particles():
    rng = np.random.default_rng(0)
    phi, alpha = rng.dirichlet(np.full(400, 0.05), 500), np.full(500, 0.002)
    mixtures = phi[:60].reshape(30, 2, -1).mean(1)
    documents = Documents.of([rng.choice(400, 7, p=each) for each in mixtures], 400)
    exact = [np.log(reference.marginal_by_tables(phi, alpha, documents[d])) for d in range(30)]
    frozen = FrozenTopics(phi, ONE)
    assert np.abs(frozen.log_marginals(alpha, documents, 16, 0, ONE) - exact).mean() < 0.4
    np.testing.assert_allclose(frozen.log_marginals(alpha, documents, 5000, 0, ONE), exact, 0, 0.15)


def test_long_documents_do_not_underflow():
    phi, alpha, _ = random_case(1)
    tokens = np.random.default_rng(0).integers(37, size=5000)
    frozen, document = FrozenTopics(phi, ONE), Documents.of([tokens], 37)
    exact = pytest.approx([np.log(phi[0, tokens], dtype=np.float64).sum()], rel=1e-6)
    assert frozen.log_marginals(alpha, document, 7, 0, ONE) == exact
    assert frozen.log_likelihoods(np.ones((1, 1), np.float32), document, ONE) == exact


@pytest.mark.parametrize("topics", [1, 2, 16, 17, 50])
def test_proportions_are_the_mean_field_fixed_point(topics, monkeypatch):
    monkeypatch.setattr("lda_cli.models.frozen.TOLERANCE", 0)
    monkeypatch.setattr("lda_cli.models.frozen.MOST_PASSES", 300)
    phi, alpha, documents = random_case(topics)
    found = FrozenTopics(phi, ONE).infer(alpha, documents, ONE)
    expected = [reference.mean_field(phi, alpha, documents[row], 100) for row in range(6)]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    np.testing.assert_allclose(found.sum(1), 1, atol=1e-6)
    np.testing.assert_allclose(found[1], alpha / alpha.sum(), rtol=1e-6)


def test_proportions_are_near_the_exact_posterior_mean():
    phi, alpha, documents = random_case(3)
    found = FrozenTopics(phi, ONE).infer(alpha, documents, ONE)
    np.testing.assert_allclose(found[0], reference.posterior_mean(phi, alpha, documents[0]), 1e-5)
    np.testing.assert_allclose(
        found[3], reference.posterior_mean(phi, alpha, documents[3]), atol=0.05
    )


def test_planted_proportions_are_recovered():
    corpus = planted(length=400)
    found = FrozenTopics(corpus.topic_words, ONE).infer(np.full(4, 0.1), corpus.documents, ONE)
    assert np.abs(found - corpus.proportions).mean() < 0.012


def test_a_document_gives_the_same_bits_in_any_company():
    phi, alpha, _ = random_case(600, words=60)
    documents, frozen = planted().documents, FrozenTopics(phi, Workers(3))
    rows = np.array([77, 3, 119])
    for compute in (
        lambda some, workers: frozen.infer(alpha, some, workers),
        lambda some, workers: frozen.log_marginals(alpha, some, 20, 1, workers),
    ):
        assert (compute(documents, Workers(3))[rows] == compute(documents.take(rows), ONE)).all()


def test_word_order_changes_nothing():
    phi, alpha, documents = random_case(20)
    both = Documents.of([documents[5], documents[5][::-1]], 37)
    forwards, backwards = FrozenTopics(phi, ONE).infer(alpha, both, ONE)
    assert (forwards == backwards).all()
    assert np.ptp(FrozenTopics(phi, ONE).log_marginals(alpha, both, 10, 0, ONE)) == 0


@pytest.mark.parametrize("prior", [1e-30, 1e-9, 1e9])
def test_extreme_priors_and_impossible_words_stay_finite(prior):
    phi = np.array([[0.5, 0.5, 0, 0], [0, 0, 1, 0]], np.float32)
    documents, alpha = Documents.of([[0, 1, 2], [3], []], 4), np.full(2, prior, np.float32)
    frozen = FrozenTopics(phi, ONE)
    proportions = frozen.infer(alpha, documents, ONE)
    expected = [[0.5, 0.5] if prior > 1 else [2 / 3, 1 / 3], [0.5, 0.5], [0.5, 0.5]]
    np.testing.assert_allclose(proportions, expected, atol=1e-5)
    assert np.isfinite(frozen.log_likelihoods(proportions, documents, ONE)).all()
    assert np.isfinite(frozen.log_marginals(alpha, documents, 10, 0, ONE)).all()


def test_likeliest_topics():
    proportions = np.array([[0.5, 0.5], [0.9, 0.1]], np.float32)
    documents = Documents.of([[2, 0, 1], [2, 1]], 3)
    found = FrozenTopics(THREE_TERMS, ONE).likeliest_topics(proportions, documents, ONE)
    assert found.tolist() == [1, 0, 1, 0, 0]
