"""What any number of fits can share: one split, one vocabulary and the encoded documents."""

import logging
from dataclasses import dataclass

import numpy as np

from lda_cli.arrays import Array, Longs
from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.passages import in_passages
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.corpus.splits import held_out, without
from lda_cli.corpus.vocabulary import Vocabulary, learn_vocabulary
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import Workers
from lda_cli.text.settings import TextSettings
from lda_cli.training.updates import Update

log = logging.getLogger(__name__)

PASSAGE_WORDS = 200
FEWEST_PASSAGES = 5


@dataclass(frozen=True)
class Prepared:
    text: TextSettings
    vocabulary_settings: VocabularySettings
    vocabulary: Vocabulary
    documents: Documents
    hashes: Array
    held_out: Corpus | None
    share: slice
    """The documents whose tokens this rank has."""
    input: dict[str, object]
    """The input settings that later commands take from the model."""
    update: Update | None


def prepare(
    corpus: Corpus, config: Config, workers: Workers, earlier: ModelFile | None = None
) -> Prepared:
    """`earlier` is a model to continue."""
    fit, unseen, hashes = config.over(FitSettings()), None, corpus.hashes(workers)
    if fit.holdout:
        chosen = held_out(corpus, fit.holdout, fit.seed)
        if earlier:
            chosen &= ~np.isin(hashes, earlier.hashes)  # what it has learned from is no test
        if chosen.any():
            corpus, unseen, hashes = without(corpus, chosen), corpus.take(chosen), hashes[~chosen]
    settings = config.over(corpus.vocabulary)
    if earlier:
        vocabulary = earlier.vocabulary.grown(corpus, settings, workers)
    else:
        vocabulary = learn_vocabulary(corpus, settings, workers)
        if len(corpus) == 1:
            corpus = _lone_document(corpus)
            hashes = corpus.hashes(workers)
    share = _share(corpus, vocabulary, config, workers)
    documents = vocabulary.encode(corpus, workers, share).documents
    update = Update(earlier, documents, hashes) if earlier else None
    read = {
        "lines": corpus.lines,
        "passage_words": corpus.passage_words,
        "text_column": list(corpus.text_columns),
    }
    return Prepared(
        corpus.text,
        settings,
        vocabulary,
        documents,
        hashes,
        unseen,
        share,
        {key: value for key, value in read.items() if value},
        update,
    )


def topics_for(offsets: Longs, config: Config) -> int:
    """As given, or else 3 for a thousand tokens, 25 for half a million and 70 for ten million."""
    topics = min(round(int(offsets[-1]) ** (1 / 3) / 3), (len(offsets) - 1) // 2, 100)
    default = max(2, topics if topics < 10 else 5 * round(topics / 5))
    return config.over(config.family.settings()).topics or default


def _lone_document(corpus: Corpus) -> Corpus:
    """Topics come from the differences between documents, so a long one alone is cut up."""
    is_long = corpus.documents.tokens.size >= FEWEST_PASSAGES * PASSAGE_WORDS
    if is_long and not (corpus.passage_words or corpus.text.pretokenized):
        log.warning(
            f"the input is a single document, so it was cut into passages of {PASSAGE_WORDS} "
            "words; use --lines for a document on each line, or choose --passage-words"
        )
        return in_passages(corpus, PASSAGE_WORDS)
    log.warning(
        "the input is a single document, and topics come from the differences between many; "
        "give more, or use --lines for a document on each line"
    )
    return corpus


def _share(corpus: Corpus, vocabulary: Vocabulary, config: Config, workers: Workers) -> slice:
    if workers.ranks == 1:
        return slice(0, len(corpus))
    offsets = vocabulary.encode(corpus, workers, slice(0, 0)).documents.offsets
    sizes = offsets, vocabulary.frequencies, topics_for(offsets, config)
    workers.use_at_most(config.family.trainer.most_ranks(*sizes))
    return config.family.trainer.held_documents(*sizes, workers)
