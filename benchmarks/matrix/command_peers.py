"""python -m benchmarks.matrix.command_peers JOB TEXT MODEL OUTPUT  does a command's job in a peer.

TEXT has a document a line. MODEL is what `fit_tomotopy` or `fit_sklearn` saved.
"""

import pickle
import re
import sys
from pathlib import Path

import numpy as np

TOPICS = 37
SWEEPS = 100
COUNTS_TO_TRY = 7, 19
QUERY = "a slow western"
THREADS = 2
WORD = re.compile("[a-z]{3,}")


def _documents(text: Path) -> list[list[str]]:
    return [WORD.findall(line.lower()) for line in text.read_text("utf-8").splitlines()]


def _trained(documents: list[list[str]], topics: int, seed: int):
    """Without the commonest words, it is left with about as many tokens as lda."""
    from tomotopy import LDAModel

    model = LDAModel(k=topics, min_df=5, rm_top=100, seed=seed)
    for words in documents:
        model.add_doc(words)
    model.train(SWEEPS, workers=THREADS)
    return model


def _loaded(model: Path):
    from tomotopy import LDAModel

    return LDAModel.load(str(model))


def _proportions(model) -> np.ndarray:
    return np.array([document.get_topic_dist() for document in model.docs])


def _topic_words(model) -> np.ndarray:
    return np.array([model.get_topic_word_dist(topic) for topic in range(model.k)])


def fit_tomotopy(text: Path, model: Path, output: Path) -> None:
    _trained(_documents(text), TOPICS, 1).save(str(model))


def fit_sklearn(text: Path, model: Path, output: Path) -> None:
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(stop_words="english", min_df=5, dtype=np.float32)
    counts = counter.fit_transform(text.read_text("utf-8").splitlines())
    fitted = LatentDirichletAllocation(TOPICS, random_state=0).fit(counts[:2000])
    model.write_bytes(pickle.dumps((counter, fitted)))


def _counted(text: Path, model: Path):
    counter, fitted = pickle.loads(model.read_bytes())
    counts = counter.transform(text.read_text("utf-8").splitlines())
    # A second process takes a second to start.
    return fitted.set_params(n_jobs=THREADS if counts.shape[0] > 10_000 else 1), counts


def sklearn_infer(text: Path, model: Path, output: Path) -> None:
    fitted, counts = _counted(text, model)
    np.savetxt(sys.stdout, fitted.transform(counts), "%.6f", "\t")


def sklearn_perplexity(text: Path, model: Path, output: Path) -> None:
    fitted, counts = _counted(text, model)
    print(fitted.perplexity(counts))


def tomotopy_topics(text: Path, model: Path, output: Path) -> None:
    fitted = _loaded(model)
    print(*map(fitted.get_topic_words, range(fitted.k)), sep="\n")


def tomotopy_info(text: Path, model: Path, output: Path) -> None:
    _loaded(model).summary(topic_word_top_n=0)


def tomotopy_words(text: Path, model: Path, output: Path) -> None:
    fitted = _loaded(model)
    unseen = [fitted.make_doc(words) for words in _documents(text) if words]
    fitted.infer(unseen, workers=THREADS)
    print(*(document.topics.tolist() for document in unseen), sep="\n")


def tomotopy_select(text: Path, model: Path, output: Path) -> None:
    documents = [words for words in _documents(text) if words]
    training = [words for row, words in enumerate(documents) if row % 10]
    for topics in COUNTS_TO_TRY:
        for seed in range(3):
            fitted = _trained(training, topics, seed)
            print(fitted.infer(list(map(fitted.make_doc, documents[::10])), workers=THREADS)[1])


def tomotopy_similar(text: Path, model: Path, output: Path) -> None:
    fitted = _loaded(model)
    query, _ = fitted.infer(fitted.make_doc(QUERY.split()))
    print(np.argsort(-np.sqrt(_proportions(fitted)) @ np.sqrt(query))[:10])


def tomotopy_npz(text: Path, model: Path, output: Path) -> None:
    fitted = _loaded(model)
    np.savez(output, _topic_words(fitted), _proportions(fitted), list(fitted.used_vocabs))


def tomotopy_pyldavis(text: Path, model: Path, output: Path) -> None:
    import pyLDAvis

    fitted = _loaded(model)
    lengths = [len(document.words) for document in fitted.docs]
    tables = _topic_words(fitted), _proportions(fitted), lengths
    page = pyLDAvis.prepare(*tables, list(fitted.used_vocabs), fitted.used_vocab_freq, n_jobs=1)
    pyLDAvis.save_html(page, str(output))


if __name__ == "__main__":
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))
