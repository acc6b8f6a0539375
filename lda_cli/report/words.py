"""Each topic's words, and the index that the search goes by."""

from typing import Any

import numpy as np

from lda_cli.arrays import Array, Floats, Longs
from lda_cli.evaluate.words import largest
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import row_runs
from lda_cli.report.numbers import rounded

SHOWN_WORDS = 20
BALANCES = np.linspace(0, 1, 11)
"""The stops of the relevance slider."""
LABEL_WORDS = 3
LABEL_BALANCE = 0.5
SEARCHED_WORDS = 100_000
HOMES = 6
"""How many topics the search gives for a word, beside those that have it as a top word."""
LEAST_PERCENT = 3


def chart_words(weights: Floats, log_overall: Array, signed: bool) -> Longs:
    """The words that a topic's chart can show: at any stop of the slider, or at both its poles."""
    if signed:
        heaviest = largest(np.abs(weights), SHOWN_WORDS)
        return heaviest[np.argsort(-weights[heaviest], kind="stable")]
    used = np.flatnonzero(weights)
    logs = np.log(weights[used])
    lifts = logs - log_overall[used]
    # A word that is below all of these in both weight and lift is below them at every stop.
    middle = largest(logs + lifts, SHOWN_WORDS)
    able = np.flatnonzero((logs >= logs[middle].min()) | (lifts >= lifts[middle].min()))
    logs, lifts = logs[able], lifts[able]
    best = [largest(each * logs + (1 - each) * lifts, SHOWN_WORDS) for each in BALANCES]
    return used[able[np.unique(np.concatenate(best))]]


def word_data(fitted: ModelFile) -> tuple[Longs, list[list[Any]]]:
    """The words that the page holds, and each topic's [place among those, weight, overall]."""
    model, frequencies = fitted.model, np.maximum(fitted.vocabulary.frequencies, 1)
    overall = frequencies / frequencies.sum()
    log_overall = np.log(overall).astype(np.float32)
    charts = [chart_words(weights, log_overall, model.SIGNED) for weights in model.topic_words]
    held = np.unique(np.concatenate([largest(frequencies, SEARCHED_WORDS), *charts]))
    return held, [
        list(
            zip(
                np.searchsorted(held, words).tolist(),
                rounded(weights[words], 4),
                rounded(overall[words], 4),
                strict=True,
            )
        )
        for words, weights in zip(charts, model.topic_words, strict=True)
    ]


def telling_words(fitted: ModelFile, top: Array) -> Array:
    """The places of the few among each topic's `top` words that best tell it from the others."""
    weights: Array = np.take_along_axis(fitted.model.topic_words, top, axis=1)
    if not fitted.model.SIGNED:
        weights = weights * np.maximum(fitted.vocabulary.frequencies[top], 1) ** (LABEL_BALANCE - 1)
    return np.argsort(-weights, axis=1, kind="stable")[:, :LABEL_WORDS]


def homes(fitted: ModelFile, words: Longs) -> list[list[int]]:
    """For each word, the topics with most of it: topic, per cent, topic, per cent..."""
    model, found = fitted.model, []
    shares = fitted.shares.astype(np.float32)
    for run in row_runs(len(words), len(shares)):
        weights = np.ascontiguousarray(model.topic_words[:, words[run]].T)
        parts = (weights**2 if model.SIGNED else weights) * shares
        parts *= 100 / np.maximum(parts.sum(1, keepdims=True), 1e-30)
        rows = np.arange(len(parts))
        table = np.zeros((len(parts), HOMES, 2), np.int64)
        for place in range(HOMES):
            best = parts.argmax(1)
            table[:, place] = np.column_stack([best, np.rint(parts[rows, best])])
            parts[rows, best] = 0
        kept = np.maximum((table[:, :, 1] >= LEAST_PERCENT).sum(1), 1).tolist()
        pairs = table.reshape(len(parts), -1).tolist()
        found += [row[: 2 * count] for row, count in zip(pairs, kept, strict=True)]
    return found
