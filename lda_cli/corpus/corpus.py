"""A corpus: every token of every document, before any word is dropped."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lda_cli.arrays import Array, Ints, Longs, Strings
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.passes import each_run
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.kernels import _recode, _words
from lda_cli.parallel.workers import Workers
from lda_cli.text.gathering import gathered
from lda_cli.text.settings import TextSettings


@dataclass(frozen=True)
class Corpus:
    words: Strings
    documents: Documents
    parents: Strings
    """The id of the document that each passage was cut from; a whole document is its own."""
    text: TextSettings
    vocabulary: VocabularySettings
    """What `fit` uses where it is not told otherwise."""
    passage_words: int | None = None
    spare_fields: tuple[str, ...] = ()
    """Those that its file holds for a model that may need them, and passes on only if asked."""
    text_columns: tuple[str, ...] = ()
    """Where a table's text came from, if not from its obvious column."""
    lines: bool = False
    """Whether files were read with a document on each line."""

    def __len__(self) -> int:
        return len(self.documents)

    def take(self, rows: Array | slice) -> Self:
        documents = self.documents.take(rows)
        parents = (
            documents.ids if self.parents is self.documents.ids else gathered(self.parents, rows)
        )
        return replace(self, documents=documents, parents=parents)

    def hashes(self, workers: Workers | None = None) -> NDArray[np.uint64]:
        """A hash of each document's words, the same in any corpus that holds the document."""
        by_word = _words.hash_strings(self.words.data, self.words.offsets)
        hashes = np.empty(len(self), np.uint64)

        def work(rows: slice, tokens: Ints, offsets: Longs) -> None:
            _recode.hash_documents(tokens, offsets, by_word, hashes[rows])

        each_run(self.documents, work, workers or Workers(1))
        return hashes
