import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from lda_cli.evaluate.words import exclusivity, largest, top_words

PHI = np.random.default_rng(0).dirichlet(np.full(200, 0.5), 5).astype(np.float32)
FREQUENCIES = np.round(PHI.mean(0) * 1e6).astype(np.int64)


@given(st.integers(1, 3000), st.integers(1, 40), st.integers(1, 500))
def test_ties_go_to_the_lower_number(size, count, levels):
    scores = np.random.default_rng(size).integers(levels, size=size).astype(np.float32)
    expected = sorted(range(size), key=lambda position: -scores[position])[:count]
    assert largest(scores, count).tolist() == expected


@pytest.mark.parametrize("balance", [0, 0.6, 1])
def test_relevance(balance):
    lift = PHI / (FREQUENCIES / FREQUENCIES.sum())
    relevance = balance * np.log(PHI) + (1 - balance) * np.log(lift)
    found = top_words(PHI, 8, "relevance", FREQUENCIES, balance)
    assert (found == np.argsort(-relevance)[:, :8]).all()


def test_frex():
    common, own = (rankdata(each, "max", axis=1) / 200 for each in (PHI, PHI / PHI.sum(0)))
    frex = 1 / (0.3 / common + 0.7 / own)
    found = top_words(PHI, 8, "frex", balance=0.3, topics=np.array([4, 1]))
    assert (found == np.argsort(-frex, kind="stable")[[4, 1], :8]).all()


def test_exclusivity_runs_from_one_over_k_to_one():
    apart = np.kron(np.eye(3), np.full(10, 0.1))
    for phi, share in (np.full((4, 30), 1 / 30), 0.25), (apart, 1), (np.zeros((2, 3)), 0):
        assert exclusivity(phi, top_words(phi, 10)) == pytest.approx([share] * len(phi))
