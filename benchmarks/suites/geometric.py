"""LSI and the cluster models against scikit-learn, SciPy and gensim.

Filters: lsi, kmeans, or gmm and its shape; a corpus; K=20.

Ours runs from word counts with its default stopping rule. The peers are handed finished tf-idf
vectors, in the single precision that they run fastest in. Each time is the best of a few runs.
"""

import time
from functools import cache, partial

import numpy as np
from gensim.models.lsimodel import stochastic_svd
from scipy.sparse.linalg import svds
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import normalize

from benchmarks.corpora import CACHE, split
from benchmarks.harness import show, timed, wanted
from benchmarks.in_memory import counted, fit
from benchmarks.matrix.families import inertia

RUNS = {"ap": 3, "20news": 2, "imdb": 1, "sotu": 3, "sotu-sentences": 2}
RANKS = [
    ("ap", 50),
    ("ap", 400),
    ("20news", 100),
    ("imdb", 100),
    ("sotu", 23),
    ("sotu-sentences", 70),
]
CLUSTERS = [*((name, 20) for name in RUNS), ("ap", 200)]
SHAPES = {"spherical": "spherical", "diagonal": "diag", "full": "full"}
ACCURATE = 1e-4
"""The largest relative error allowed in any singular value."""


@cache
def vectors(name, log=False):
    weigher = TfidfTransformer(sublinear_tf=log)
    return weigher.fit_transform(split(name).train_counts).astype(np.float32)


def settle():
    """Waits for the threads that the last library left spinning."""
    time.sleep(0.2)


def fastest(name, work):
    settle()
    return min((timed(work) for _ in range(RUNS[name])), key=lambda run: run[0])


def true_singular_values(name, rank):
    file = CACHE / f"{name}-{rank}.singular-values.npy"
    if not file.exists():
        matrix = vectors(name).astype(np.float64)
        np.save(file, svds(matrix, rank, return_singular_vectors=False, rng=0))
    return np.load(file)


def lsi(case, name, rank):
    matrix, truth = vectors(name), np.sort(true_singular_values(name, rank))

    def error(values):
        return float(np.abs(np.sort(values) / truth - 1).max())

    def scipy(solver, tolerance):
        return svds(matrix, rank, tol=tolerance, solver=solver, rng=0)[1]

    def scikit_learn(powers):
        return TruncatedSVD(rank, n_iter=powers, random_state=0).fit(matrix).singular_values_

    def gensim(powers):
        options = {"power_iters": powers, "dtype": np.float32, "random_seed": 0}
        return stochastic_svd(matrix.T, rank, matrix.shape[1], extra_dims=100, **options)[1]

    seconds, (_, model) = fastest(name, lambda: fit(name, "lsi", rank))
    show(case, seconds=seconds, error=error(model.arrays["singular_values"]))
    # Each peer tries harder until it is accurate, or is already slower than one that is.
    peers = {
        "PROPACK tol": (partial(scipy, "propack"), (0.1, 0.03, 0.01, 0)),
        "ARPACK tol": (partial(scipy, "arpack"), (0.3, 0.1, 0.03, 0)),
        "scikit-learn n_iter": (scikit_learn, (5, 10, 20, 40, 80)),
        "gensim power_iters": (gensim, (2, 5, 10, 20)),
    }
    best = np.inf
    for peer, (solve, efforts) in peers.items():
        for effort in efforts:
            theirs, values = fastest(name, partial(solve, effort))
            show(f"  {peer}={effort}", seconds=theirs, error=error(values), ratio=theirs / seconds)
            if error(values) <= ACCURATE or theirs > best:
                best = min(best, theirs)
                break


def over_seeds(name, work, score):
    """The mean time and score, since both depend on the start."""
    settle()
    runs = [timed(partial(work, seed)) for seed in range(RUNS[name])]
    return np.mean([(seconds, score(result)) for seconds, result in runs], axis=0).tolist()


def kmeans(case, name, clusters):
    matrix = vectors(name, log=True)
    every = slice(0, matrix.shape[0])
    seconds, cost = over_seeds(
        name,
        partial(fit, name, "kmeans", clusters),
        lambda fitted: inertia(matrix, fitted[0].document_topics(every).argmax(1)),
    )
    show(case, seconds=seconds, inertia=f"{cost:.5f}")
    theirs, cost = over_seeds(
        name,
        lambda seed: KMeans(clusters, random_state=seed).fit(matrix),
        lambda fitted: inertia(matrix, fitted.labels_),
    )
    show("  scikit-learn", seconds=theirs, inertia=f"{cost:.5f}", ratio=theirs / seconds)


def gmm(case, name, clusters, shape):
    """Both sides find as many coordinates, and then maximise the same likelihood with no floor."""
    matrix, dimensions = vectors(name, log=True), min(2 * clusters, 100)
    ours = partial(fit, name, "gmm", clusters, covariance=shape, variance_floor=0)
    seconds, score = over_seeds(name, ours, lambda fitted: fitted[0].trace[-1][1])
    show(case, seconds=seconds, log_likelihood=score)

    def peer(seed):
        points = TruncatedSVD(dimensions, random_state=seed).fit_transform(matrix)
        mixture = GaussianMixture(clusters, covariance_type=SHAPES[shape], random_state=seed)
        return mixture.fit(normalize(points))

    theirs, score = over_seeds(name, peer, lambda fitted: fitted.lower_bound_)
    show("  scikit-learn", seconds=theirs, log_likelihood=score, ratio=theirs / seconds)


def run(*filters):
    jobs = [("lsi", lsi, RANKS), ("kmeans", kmeans, CLUSTERS)]
    for shape in SHAPES:
        # A full covariance needs many more documents in a cluster than there are dimensions.
        sizes = [("20news", 20)] if shape == "full" else CLUSTERS
        jobs.append((f"gmm {shape}", partial(gmm, shape=shape), sizes))
    for title, job, sizes in jobs:
        for name, topics in sizes:
            if wanted(case := f"{title} {name} K={topics}", filters):
                counted(name)
                job(case, name, topics)
