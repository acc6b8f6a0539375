import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from lda_cli.corpus.documents import Documents
from lda_cli.kernels._cpu import supported_builds
from lda_cli.models.gibbs.schedule import Groups, Schedule
from tests.models.gibbs.chains import EXACT, FAST, owners, started
from tests.planted import planted
from tests.reference import gibbs

pytestmark = pytest.mark.kernel
texts = st.lists(st.lists(st.integers(0, 11), max_size=70), min_size=1, max_size=9).filter(any)


def swept(chain, sweeps, first=0, alpha=0.1):
    for number in range(first, first + sweeps):
        chain.sweep(number, np.full(chain.n_topics, alpha), 0.05)
    return chain


def true_counts(chain, documents):
    shape = len(documents), documents.n_words, chain.n_topics
    return gibbs.counts(*owners(chain.grid), chain.topics, shape)


@pytest.mark.parametrize("layout", FAST)
@given(texts, st.sampled_from([1, 2, 16, 17, 130]), st.integers(1, 4), st.integers(1, 32))
def test_counts_are_conserved(layout, texts, topics, groups, in_flight):
    documents = Documents.of(texts, 12)
    schedule = replace(FAST[layout], groups=groups, in_flight=in_flight)
    chain = swept(started(documents, topics, schedule, threads=2), 3)
    placed = sorted(zip(*owners(chain.grid), strict=True))
    assert placed == sorted((row, word) for row, text in enumerate(texts) for word in text)
    by_document, by_word = true_counts(chain, documents)
    assert chain.totals.tolist() == by_word.sum(0).tolist()
    alpha = np.linspace(0.1, 1, topics)
    expected = gibbs.log_joint(by_document, by_word, alpha, 0.05)
    assert chain.tallies().log_likelihood(alpha, 0.05) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("layout", FAST)
def test_counts_beyond_sixteen_bits(layout):
    documents = Documents.of([[0] * 70_000 + [1], [1, 0]], 2)
    chain = swept(started(documents, 1, FAST[layout]), 1)
    expected = gibbs.log_joint(*true_counts(chain, documents), [0.1], 0.05)
    assert chain.tallies().log_likelihood(np.array([0.1]), 0.05) == pytest.approx(expected)


@pytest.mark.parametrize("layout", FAST)
def test_threads_and_resuming_change_nothing(layout):
    documents = planted(documents=200).documents
    whole = swept(started(documents, 20, FAST[layout]), 6)
    for threads in 2, 7:
        first = swept(started(documents, 20, FAST[layout], threads=threads), 3)
        resumed = started(documents, 20, FAST[layout], threads=threads)
        resumed.start_at(first.topics)
        assert swept(resumed, 3, first=3).topics.tolist() == whole.topics.tolist()


def test_overwhelming_priors_draw_evenly_however_a_row_is_padded():
    documents = planted(documents=400).documents
    for topics in [*range(1, 162), *range(168, 345, 8), *range(169, 345, 8)]:
        chain = started(documents, topics, FAST["dense"])
        chain.sweep(0, np.full(topics, 1e6), 1e6)
        expected = len(chain.topics) / topics
        assert abs(chain.totals - expected).max() < 5 * expected**0.5 < expected


def fingerprint():
    documents = planted(documents=200).documents
    chains = [
        swept(started(documents, k, each), 5) for k in (5, 100, 200) for each in FAST.values()
    ]
    chains += [swept(started(documents, k, FAST["dense"]), 1) for k in range(8, 345, 8)]
    return hash(tuple(np.concatenate([chain.topics for chain in chains]).tolist()))


@pytest.mark.parametrize("build", supported_builds())
def test_every_cpu_build_draws_the_same_topics(build):
    """So each build is as exact as the one that the other tests run on."""
    script = f"from {__name__} import *; from lda_cli import _gibbs; print(fingerprint(), _gibbs)"
    environment = os.environ | {"LDA_KERNELS": build}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert int(printed.split()[0]) == fingerprint()
    assert f"builds/{build}/" in printed


def test_learned_priors_are_the_mode_of_their_posterior():
    documents = planted(documents=150, alpha=0.3).documents
    tallies = swept(started(documents, 4, EXACT["dense"]), 50).tallies()
    alpha, beta = np.ones(4), 0.5
    for _ in range(100):
        alpha, beta = tallies.better_alpha(alpha), tallies.better_beta(beta)

    def loss(logs):
        priors = np.exp(logs)
        hyperpriors = 0.1 * logs[:4].sum() - priors[:4].sum() - 100 * priors[4]
        return -hyperpriors - tallies.log_likelihood(priors[:4], priors[4])

    best = np.exp(minimize(loss, np.full(5, -1.0), method="Powell", tol=1e-10).x)
    np.testing.assert_allclose([*alpha, beta], best, rtol=2e-3)


def test_a_small_corpus_is_swept_one_token_at_a_time():
    assert Schedule.for_corpus(np.arange(0, 2001, 100), np.full(200, 10), 10) == Schedule()


@pytest.mark.parametrize("topics", [10, 1000])
def test_a_hundred_pages_use_two_threads(topics):
    assert Schedule.for_corpus(np.arange(0, 30_001, 300), np.full(3000, 10), topics).groups == 2


def test_many_topics_are_swept_sparsely_along_the_longer_rows():
    sentences = Schedule.for_corpus(np.arange(0, 10**6 + 1, 10), np.full(1000, 1000), 1000)
    books = Schedule.for_corpus(np.arange(0, 10**6 + 1, 10**5), np.full(10**4, 100), 1000)
    assert (sentences.sparse, sentences.by_word, books.sparse, books.by_word) == (
        True,
        True,
        True,
        False,
    )


def test_a_large_fixed_prior_makes_the_documents_the_longer_rows():
    sizes = np.arange(0, 10**6 + 1, 100), np.full(2500, 400), 1000
    assert Schedule.for_corpus(*sizes).by_word
    assert not Schedule.for_corpus(*sizes, alpha_sum=50).by_word


def test_groups_grow_until_a_cell_fits_32_bits():
    groups = Groups(np.arange(2**18 + 1), np.ones(2**18, np.int64), 2, least=1)
    assert len(groups) == 8
    assert sum(groups.bits) <= 32
