"""lda-vem, plsa and lda-map against other tools: the time to reach each peer's scores, and the
default fit's.

Both sides start from documents in memory, and may use every core.
"""

import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from benchmarks import corpora, in_memory, scoring
from benchmarks.corpora import Split
from benchmarks.harness import show, timed, wanted
from lda_cli.parallel.workers import one_blas_thread, usable_cpus

TOPICS = 50
LADDER = 1, 4, 6, 10, 20, 45
COMMON_ALPHA = np.full(TOPICS, 0.1)
"""Every tool's topics are scored under one prior, so that only the topics differ."""


class Fit(NamedTuple):
    topic_word: np.ndarray
    proportions: np.ndarray | None = None


def ours(split: Split, family: str, iterations: int | None) -> tuple[float, Fit]:
    every = slice(0, len(in_memory.counted(split.name)[0]))
    seconds, (trainer, model) = timed(
        lambda: in_memory.fit(split.name, family, TOPICS, iterations=iterations)
    )
    return seconds, Fit(model.topic_words, trainer.document_topics(every))


def sklearn_lda(split: Split, method: str, passes: int) -> tuple[float, Fit]:
    from sklearn.decomposition import LatentDirichletAllocation

    counts = split.train_counts.astype(np.float32)
    peer = LatentDirichletAllocation(
        TOPICS,
        learning_method=method,
        max_iter=passes,
        batch_size=2048,
        n_jobs=usable_cpus(),
        random_state=0,
    )
    # `fit` ends with a whole pass that only scores the model; `partial_fit` has none.
    if method == "online":
        peer.total_samples = counts.shape[0]
        seconds, _ = timed(lambda: [peer.partial_fit(counts) for _ in range(passes)])
    else:
        seconds, _ = timed(lambda: peer.fit(counts))
    return seconds, Fit(shares(peer.components_))


def gensim_lda(split: Split, passes: int) -> tuple[float, Fit]:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaMulticore

    bags = list(Sparse2Corpus(split.train_counts, documents_columns=False))
    settings = {"passes": passes, "workers": usable_cpus(), "eval_every": None, "random_state": 0}
    with one_blas_thread():  # its worker processes already fill the cores
        seconds, peer = timed(
            lambda: LdaMulticore(bags, TOPICS, dict(enumerate(split.vocabulary)), **settings)
        )
    return seconds, Fit(peer.get_topics())


def sklearn_nmf(split: Split, iterations: int) -> tuple[float, Fit]:
    from sklearn.decomposition import NMF

    counts = split.train_counts.astype(np.float32)
    peer = NMF(
        TOPICS, beta_loss="kullback-leibler", solver="mu", max_iter=iterations, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):
        seconds, loadings = timed(lambda: peer.fit_transform(counts))
    # As counts, and smoothed as plsa smooths its own.
    word_counts = peer.components_ * loadings.sum(0)[:, None]
    return seconds, Fit(shares(word_counts + 0.01), shares(loadings * peer.components_.sum(1)))


def topica_nmf(split: Split, iterations: int) -> tuple[float, Fit]:
    import topica

    corpus = topica.Corpus.from_documents(split.train)
    peer = topica.NMF(TOPICS, beta_loss="kl", weighting="count")
    seconds, _ = timed(lambda: peer.fit(corpus, iters=iterations, num_threads=usable_cpus()))
    sizes = split.train_counts.sum(1).A1 @ peer.doc_topic
    word_counts = split.aligned(peer.topic_word, peer.vocabulary) * sizes[:, None]
    return seconds, Fit(shares(word_counts + 0.01), peer.doc_topic)


def shares(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(1, keepdims=True)


def held_out_perplexity(split: Split, fit: Fit) -> float:
    return scoring.perplexity(split, fit.topic_word, COMMON_ALPHA)


def training_perplexity(split: Split, fit: Fit) -> float:
    """What pLSA and NMF with KL loss both minimise, on up to 4,000 documents."""
    rows = slice(None, None, -(-split.train_counts.shape[0] // 4000))
    counts = split.train_counts[rows].tocoo()
    theta, phi = fit.proportions[rows][counts.row], fit.topic_word.T[counts.col]
    logs = np.log(np.einsum("ik,ik->i", theta, phi), dtype=np.float64)
    return float(np.exp(-np.average(logs, weights=counts.data)))


VARIATIONAL = ("lda-vem",), (held_out_perplexity,)
POINT = ("plsa", "lda-map"), (training_perplexity, held_out_perplexity)
RACES = {
    "ap sklearn batch": (partial(sklearn_lda, method="batch", passes=20), *VARIATIONAL),
    "ap gensim": (partial(gensim_lda, passes=10), *VARIATIONAL),
    "ap sklearn nmf": (partial(sklearn_nmf, iterations=200), *POINT),
    "ap topica nmf": (partial(topica_nmf, iterations=200), *POINT),
    "imdb sklearn online": (partial(sklearn_lda, method="online", passes=2), *VARIATIONAL),
    "imdb gensim": (partial(gensim_lda, passes=1), *VARIATIONAL),
    "imdb sklearn nmf": (partial(sklearn_nmf, iterations=30), *POINT),
    "imdb topica nmf": (partial(topica_nmf, iterations=30), *POINT),
}
Scores = tuple[Callable[[Split, Fit], float], ...]


def scored(split: Split, fit: Fit, scores: Scores) -> dict[str, float]:
    return {score.__name__: score(split, fit) for score in scores}


@cache
def attempt(name: str, family: str, iterations: int | None, scores: Scores) -> dict[str, float]:
    seconds, fit = ours(corpora.split(name), family, iterations)
    return {"seconds": seconds, **scored(corpora.split(name), fit, scores)}


def race(name: str, family: str, scores: Scores, targets: dict[str, float], theirs: float) -> None:
    for iterations in LADDER:
        figures = attempt(name, family, iterations, scores)
        if reached := all(figures[score] <= target for score, target in targets.items()):
            break
    ratio = theirs / figures["seconds"] if reached else "not reached"
    show(f"  {family} --iterations {iterations}", **figures, times_faster=ratio)


def run(*filters: str) -> None:
    for case, (peer, families, scores) in RACES.items():
        if wanted(case, filters):
            split = corpora.split(case.split()[0])
            seconds, fit = peer(split)
            targets = scored(split, fit, scores)
            show(f"{case} K={TOPICS}", seconds=seconds, **targets)
            for family in families:
                race(split.name, family, scores, targets, seconds)
    for name in "ap", "imdb":
        for families, scores in VARIATIONAL, POINT:
            for family in families:
                if wanted(case := f"{name} {family} default", filters):
                    show(case, **attempt(name, family, None, scores))
