"""python -m benchmarks.matrix.family_peers PEER TABLE K OUTPUT  fits a peer, and saves its result.

Each keeps its default settings where it has any. The samplers have no default length: they get
fixed numbers of iterations. All may use two threads.
"""

import json
import sys
from collections.abc import Callable

import numpy as np

THREADS = 2
LDA_SWEEPS = 500
Rows = list[dict]


def _tokens(rows: Rows) -> list[list[str]]:
    return [row["text"].split() for row in rows]


def _decades(rows: Rows) -> list[int]:
    return np.unique([row["year"] // 10 for row in rows], return_inverse=True)[1].tolist()


def _counts(rows: Rows):
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(analyzer=str.split, dtype=np.float32)
    return counter.fit_transform(row["text"] for row in rows), list(counter.get_feature_names_out())


def vectors(rows: Rows, log: bool):
    from sklearn.feature_extraction.text import TfidfTransformer

    counts, words = _counts(rows)
    return TfidfTransformer(sublinear_tf=log).fit_transform(counts), words


def _by_tomotopy(model, rows: Rows, iterations: int, **fields) -> dict:
    for row, words in enumerate(_tokens(rows)):
        model.add_doc(words, **{name: values[row] for name, values in fields.items()})
    model.train(iterations, workers=THREADS)
    slices = [[at] for at in range(model.num_timepoints)] if "timepoint" in fields else [[]]
    phi = [[model.get_topic_word_dist(k, *at) for k in range(model.k)] for at in slices]
    return {
        "topic_word": phi if "timepoint" in fields else phi[0],
        "words": list(model.used_vocabs),
    }


def _of_topica(model) -> dict:
    return {"topic_word": model.topic_word, "words": model.vocabulary}


def tomotopy_lda(rows: Rows, topics: int) -> dict:
    from tomotopy import LDAModel

    return _by_tomotopy(LDAModel(k=topics, seed=1), rows, LDA_SWEEPS)


def tomotopy_slda(rows: Rows, topics: int) -> dict:
    """The responses are standardised, as its fixed variance of 1 expects."""
    from tomotopy import SLDAModel

    years = np.array([row["year"] for row in rows])
    values = ((years - years.mean()) / years.std())[:, None].tolist()
    return _by_tomotopy(SLDAModel(k=topics, vars="l", seed=1), rows, 1000, y=values)


def tomotopy_ctm(rows: Rows, topics: int) -> dict:
    from tomotopy import CTModel

    return _by_tomotopy(CTModel(k=topics, seed=1), rows, 50)


def tomotopy_dtm(rows: Rows, topics: int) -> dict:
    from tomotopy import DTModel

    slices = _decades(rows)
    model = DTModel(k=topics, t=max(slices) + 1, seed=1)
    return _by_tomotopy(model, rows, 1000, timepoint=slices)


def topica_ctm(rows: Rows, topics: int) -> dict:
    from topica import CTM

    return _of_topica(CTM(topics).fit(_tokens(rows), iters=20, num_threads=THREADS))


def topica_dtm(rows: Rows, topics: int) -> dict:
    from topica import DTM

    model, slices = DTM(topics), _decades(rows)
    model.fit(_tokens(rows), slices)
    phi = [model.topic_word(at) for at in range(max(slices) + 1)]
    return {"topic_word": phi, "words": model.vocabulary}


def topica_gsdmm(rows: Rows, topics: int) -> dict:
    from topica import GSDMM

    return _of_topica(GSDMM(topics).fit(_tokens(rows)))


def topica_nmf(rows: Rows, topics: int) -> dict:
    from topica import NMF

    model = NMF(topics, beta_loss="kl", weighting="count").fit(_tokens(rows), num_threads=THREADS)
    tokens = np.array([row["text"].count(" ") + 1 for row in rows]) @ model.doc_topic
    return {"topic_word": model.topic_word * tokens[:, None] + 0.01, "words": model.vocabulary}


def topica_lsa(rows: Rows, topics: int) -> dict:
    from topica import LSA

    return _of_topica(LSA(topics).fit(_tokens(rows), num_threads=THREADS))


def sklearn_lda(rows: Rows, topics: int) -> dict:
    from sklearn.decomposition import LatentDirichletAllocation

    counts, words = _counts(rows)
    model = LatentDirichletAllocation(topics, n_jobs=THREADS, random_state=0).fit(counts)
    return {"topic_word": model.components_, "words": words}


def sklearn_nmf(rows: Rows, topics: int) -> dict:
    """Its topics are turned into counts, and smoothed so that no word is impossible."""
    from sklearn.decomposition import NMF

    counts, words = _counts(rows)
    model = NMF(topics, beta_loss="kullback-leibler", solver="mu", random_state=0)
    sizes = model.fit_transform(counts).sum(0)
    return {"topic_word": model.components_ * sizes[:, None] + 0.01, "words": words}


def sklearn_counts(rows: Rows, topics: int) -> dict:
    counts, words = _counts(rows)
    return {"topic_word": counts.sum(0) + 1, "words": words}


def scipy_propack(rows: Rows, topics: int) -> dict:
    from scipy.sparse.linalg import svds

    matrix, words = vectors(rows, log=False)
    axes = svds(matrix, topics, tol=0.03, solver="propack", rng=0)[2]
    return {"topic_word": axes, "words": words}


def sklearn_kmeans(rows: Rows, topics: int) -> dict:
    from sklearn.cluster import KMeans

    return {"labels": KMeans(topics, random_state=0).fit(vectors(rows, log=True)[0]).labels_}


def sklearn_gmm(rows: Rows, topics: int) -> dict:
    """On as many coordinates as lda takes."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.mixture import GaussianMixture
    from sklearn.preprocessing import normalize

    reduction = TruncatedSVD(min(2 * topics, 100), random_state=0)
    points = normalize(reduction.fit_transform(vectors(rows, log=True)[0]))
    mixture = GaussianMixture(topics, covariance_type="diag", random_state=0)
    return {"labels": mixture.fit_predict(points)}


PEERS: dict[str, list[Callable[[Rows, int], dict]]] = {
    "lda": [tomotopy_lda],
    "lda-vem": [sklearn_lda],
    "lda-map": [sklearn_nmf, topica_nmf],
    "plsa": [sklearn_nmf, topica_nmf],
    "unigram": [sklearn_counts],
    "mixture": [topica_gsdmm],
    "lsi": [scipy_propack, topica_lsa],
    "kmeans": [sklearn_kmeans],
    "gmm": [sklearn_gmm],
    "slda": [tomotopy_slda],
    "ctm": [tomotopy_ctm, topica_ctm],
    "dtm": [tomotopy_dtm, topica_dtm],
}

if __name__ == "__main__":
    _, peer, table, topics, output = sys.argv
    with open(table, encoding="utf-8") as lines:  # noqa: PTH123
        np.savez(output, **globals()[peer](list(map(json.loads, lines)), int(topics)))
