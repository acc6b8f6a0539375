"""Plain versions of what is computed from frozen topics."""

from functools import cache
from itertools import combinations, product
from math import factorial

import numpy as np


def assignments(phi, alpha, tokens):
    """Every assignment of topics to `tokens`: its topic counts, and p(tokens, assignment)."""
    for topics in product(range(len(phi)), repeat=len(tokens)):
        counts, probability = np.zeros(len(phi)), 1.0
        for topic, word in zip(topics, tokens, strict=True):
            probability *= phi[topic, word] * (counts + alpha)[topic] / (counts + alpha).sum()
            counts[topic] += 1
        yield counts, probability


def marginal(phi, alpha, tokens):
    return sum(probability for _, probability in assignments(phi, alpha, tokens))


def marginal_by_tables(phi, alpha, tokens):
    """The Chinese restaurant: a sum over the ways to seat the tokens, for any number of topics."""

    @cache
    def table(seated):
        return factorial(len(seated) - 1) * alpha @ phi[:, tokens[list(seated)]].prod(1)

    @cache
    def seatings(first=None, *others):
        if first is None:
            return 1.0
        companies = (c for size in range(len(others) + 1) for c in combinations(others, size))
        return sum(table((first, *c)) * seatings(*sorted({*others} - {*c})) for c in companies)

    return seatings(*range(len(tokens))) / np.prod(alpha.sum() + np.arange(len(tokens)))


def log_marginal_of_two(phi, alpha, tokens):
    """With two topics, a running sum over the first one's count gives the exact probability."""
    weights, total = [1.0], 0
    for index, word in enumerate(tokens):
        first = np.arange(index + 1)
        to_first = weights * (first + alpha[0]) * phi[0, word]
        to_second = weights * (index - first + alpha[1]) * phi[1, word]
        weights = np.r_[0, to_first] + np.r_[to_second, 0]
        total += np.log(weights.sum() / (index + alpha.sum()))
        weights /= weights.sum()
    return total


def posterior_mean(phi, alpha, tokens):
    total = sum((counts + alpha) * p for counts, p in assignments(phi, alpha, tokens))
    return total / total.sum()


def mean_field(phi, alpha, tokens, passes=300):
    """The fixed point of the collapsed mean-field update, a token at a time."""
    weights = phi[:, tokens].T.astype(np.float64)
    shares = weights * alpha / (weights * alpha).sum(1, keepdims=True)
    for _ in range(passes):
        for token, row in enumerate(weights):
            shares[token] = row * (alpha + shares.sum(0) - shares[token])
            shares[token] /= shares[token].sum()
    return (alpha + shares.sum(0)) / (alpha.sum() + len(tokens))


def unweighted_left_to_right(phi, alpha, tokens):
    """What particles that are never weighted converge to."""
    particles, estimate = [(np.zeros(len(phi)), 1.0)], 1.0
    for word in tokens:
        steps = [(n, p, phi[:, word] * (n + alpha) / (n + alpha).sum()) for n, p in particles]
        estimate *= sum(p * q.sum() for _, p, q in steps)
        particles = [
            (n + one, p * q @ one / q.sum()) for n, p, q in steps for one in np.eye(len(phi))
        ]
    return estimate
