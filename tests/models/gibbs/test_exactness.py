"""Visit frequencies against the enumerated posterior."""

import numpy as np
import pytest

from lda_cli.corpus.documents import Documents
from tests.models.gibbs.chains import EXACT, owners, started
from tests.reference import gibbs

pytestmark = pytest.mark.kernel
BETA = 0.4


def distance(states, exact, topics):
    """Total variation, in units of what independent draws would leave."""
    numbers = np.ravel_multi_index(states.T, [topics] * states.shape[1])
    found = np.bincount(numbers, minlength=len(exact)) / len(states)
    expected = np.sqrt(2 * exact * (1 - exact) / np.pi / len(states)).sum()
    return np.abs(found - exact).sum() / expected


def visited(chain, alpha, sweeps):
    sweep, states = chain.counts.sweep, np.empty((sweeps, len(chain.topics)), int)
    sweep.set_priors(alpha, BETA)
    for number in range(sweeps):
        sweep.begin(0, number, 0, 1)
        sweep.work(0, 1)
        states[number] = chain.topics
    return states


@pytest.mark.parametrize("schedule", EXACT)
def test_six_tokens_visit_their_posterior(schedule):
    documents, alpha = Documents.of([[0, 0, 1], [1, 2], [2]], 3), np.array([0.3, 0.7, 1.1])
    chain = started(documents, 3, EXACT[schedule])
    exact = gibbs.posterior(*owners(chain.grid), (3, 3, 3), alpha, BETA)
    assert distance(visited(chain, alpha, 200_000), exact, 3) < 1.25


@pytest.mark.parametrize("topics", [17, 40, 150, 600])
@pytest.mark.parametrize("schedule", EXACT)
def test_rows_of_several_vectors_visit_their_posterior(schedule, topics):
    """Two tokens of one word in one document: only whether they agree, and on what, matters."""
    alpha = np.linspace(0.2, 2, topics) / topics
    states = visited(started(Documents.of([[0, 0]], 2), topics, EXACT[schedule]), alpha, 60_000)
    exact = np.outer(alpha, alpha) / 4
    np.fill_diagonal(exact, alpha * (alpha + 1) / 2 * (BETA + 1) / (2 * BETA + 1))
    exact /= exact.sum()
    assert np.mean(states[:, 0] == states[:, 1]) == pytest.approx(exact.trace(), abs=0.01)
    assert distance(states[:, 1:], exact.sum(0), topics) < 2.2


@pytest.mark.parametrize("schedule", EXACT)
def test_long_lists_draw_from_the_conditional(schedule):
    """One document of one word leaves the Dirichlet-multinomial prior, whose mean is known."""
    alpha = np.linspace(0.5, 4, 50)
    chain = started(Documents.of([[0] * 120], 1), 50, EXACT[schedule])
    shares = np.bincount(visited(chain, alpha, 8000).ravel()) / (8000 * 120)
    np.testing.assert_allclose(shares, alpha / alpha.sum(), rtol=0.08)


def test_a_token_left_in_its_counts_fails():
    tokens, alpha = ([0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 2]), np.array([0.3, 0.7, 1.1])
    states = gibbs.visits_with_token_left_in(*tokens, (3, 3, 3), alpha, BETA, 10_000)
    assert distance(states, gibbs.posterior(*tokens, (3, 3, 3), alpha, BETA), 3) > 1.25
