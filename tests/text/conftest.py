from pathlib import Path

import pytest

from lda_cli.api.configuring import config_from
from lda_cli.api.sources import inputs_for
from lda_cli.corpus.reading import read_corpus
from lda_cli.parallel.workers import Workers


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return call


@pytest.fixture
def corpus_of():
    def call(source, **settings):
        return read_corpus(inputs_for(source, config_from(None, settings)), Workers(2))

    return call


@pytest.fixture
def read(corpus_of):
    """Each id's tokens, joined by spaces."""

    def call(source, **settings):
        corpus = corpus_of(source, **settings)
        words, documents = list(corpus.words), corpus.documents
        assert len(set(documents.ids)) == len(documents)
        return {
            name: " ".join(words[word] for word in documents[row])
            for row, name in enumerate(documents.ids)
        }

    return call
