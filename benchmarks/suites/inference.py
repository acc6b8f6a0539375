"""Inference, marginal perplexity and `lda topics`.

Each peer is set against lda on the same topics, prior and documents, so that the held-out
perplexity beside each rate measures the inference alone.
"""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from operator import itemgetter
from pathlib import Path

import numpy as np

import lda_cli
from benchmarks import inference_peers
from benchmarks.corpora import CACHE, Split, split
from benchmarks.harness import run_lda, show, timed, wanted
from benchmarks.inference_peers import Topics
from benchmarks.scoring import halves
from lda_cli.corpus.documents import Documents
from lda_cli.models.frozen import FrozenTopics
from lda_cli.parallel.workers import Workers

CASES = [("20news", 20), ("20news", 100), ("ap", 1000)]
LINES = "--lines", "--threads", 2


def run(*filters: str) -> None:
    for name, count in CASES:
        for peer in inference_peers.peers():
            if wanted(case := f"infer {name} K={count} {peer}", filters):
                _inference(case, split(name), count, peer)
        for text in (name, "imdb") if count == 100 else (name,):
            if wanted(case := f"command {name} K={count} on {text}", filters):
                _commands(case, split(name), count, split(text))
        for particles in (10, 100, 1000) if shutil.which("mallet") else ():
            job = f"{name} K={count} particles={particles}"
            if wanted(case := f"marginal {job}", filters):
                _marginal(case, split(name), count, particles)
            if particles < 1000 and wanted(case := f"marginal-long {job}", filters):
                # Nine times the text, so that start-up counts for less.
                longer = replace(split(name), test_file=split(name).train_file)
                _marginal(case, longer, count, particles)


def _inference(case: str, corpus: Split, count: int, peer: str) -> None:
    observed, scored = zip(*halves(corpus), strict=True)
    words = [[corpus.vocabulary[word] for word in tokens] for tokens in observed]
    theirs = _best(lambda: inference_peers.peers()[peer](corpus, _topics(corpus, count), words))
    phi, alpha = (np.ascontiguousarray(each, np.float32) for each in theirs.topics)
    documents, workers = Documents.of(observed, len(corpus.vocabulary)), Workers(2)
    frozen = FrozenTopics(phi, workers)  # no tool's time covers loading its model
    seconds, ours = _best(lambda: timed(lambda: frozen.infer(alpha, documents, workers)))

    def perplexity(proportions: np.ndarray) -> float:
        logs = [
            np.log(row @ phi[:, tokens]) for row, tokens in zip(proportions, scored, strict=True)
        ]
        return float(np.exp(-np.concatenate(logs).mean(dtype=np.float64)))

    show(
        case,
        documents_per_s=round(len(words) / seconds),
        peer=round(len(words) / theirs.seconds),
        ratio=theirs.seconds / seconds,
        perplexity=perplexity(ours),
        peer_perplexity=perplexity(theirs.proportions),
    )


def _commands(case: str, corpus: Split, count: int, text: Split) -> None:
    """`lda infer` from text to TSV, start-up included, against scikit-learn's transform alone."""
    model, topics = _model(corpus, count), _topics(corpus, count)
    ours = _best(lambda: run_lda("infer", model, text.train_file, *LINES))
    theirs = _best(lambda: inference_peers.infer_sklearn(corpus, topics, text.train))
    show(
        case,
        infer_s=ours.seconds,
        peak_MiB=ours.peak_mib,
        scikit_learn_s=theirs.seconds,
        ratio=theirs.seconds / ours.seconds,
        topics_s=_best(lambda: run_lda("topics", model, "--format", "table")).seconds,
    )


def _marginal(case: str, corpus: Split, count: int, particles: int) -> None:
    """Both are timed as whole processes; both perplexities are of MALLET's topics."""
    seconds, total = _best(lambda: inference_peers.mallet_marginal(corpus, count, particles))
    method = "--method", "marginal", "--particles", particles
    arguments = "perplexity", _model(corpus, count), corpus.test_file, *LINES, *method
    ours = _best(lambda: run_lda(*arguments))
    phi, alpha = inference_peers.mallet_model(corpus, count)[1]
    column = {word: index for index, word in enumerate(corpus.vocabulary)}
    documents = Documents.of([[column[w] for w in words] for words in corpus.test], len(column))
    frozen, workers = FrozenTopics(phi, Workers(2)), Workers(2)
    alone, logs = timed(lambda: frozen.log_marginals(alpha, documents, particles, 0, workers))
    show(
        case,
        seconds=ours.seconds,
        filter_alone=alone,
        MALLET=seconds,
        ratio=seconds / ours.seconds,
        perplexity=float(np.exp(-logs.sum() / len(documents.tokens))),
        MALLET_perplexity=float(np.exp(-total / len(documents.tokens))),
    )


def _best(run: Callable[[], tuple]) -> tuple:
    """A result that starts with its seconds: the best of three, if it takes under two."""
    first = run()
    return first if first[0] > 2 else min(first, run(), run(), key=itemgetter(0))


def _model(corpus: Split, count: int) -> Path:
    path = CACHE / f"{corpus.name}-{count}.inference.model"
    if not path.exists():
        lda_cli.fit(corpus.train_file, path, lines=True, pretokenized=True, topics=count)
    return path


@cache
def _topics(corpus: Split, count: int) -> Topics:
    fitted = lda_cli.load(_model(corpus, count))
    phi = corpus.aligned(fitted.model.topic_words, list(fitted.vocabulary.words))
    return Topics(phi, np.array(fitted.model.arrays["alpha"]))
