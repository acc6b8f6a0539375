"""The words that a model knows, and the way from a corpus's tokens to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import msgspec
import numpy as np

from lda_cli.arrays import Array, Checked, Ints, Longs, Spec, Strings, damaged
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.passes import each_run, tally
from lda_cli.corpus.rules import WordRules
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.corpus.terms import Limits, Phrases, Terms, choose_terms, count_terms
from lda_cli.errors import LdaError
from lda_cli.kernels import _recode
from lda_cli.parallel.workers import Workers
from lda_cli.text.gathering import gathered
from lda_cli.text.numbering import StringTable, table_of
from lda_cli.text.settings import TextSettings
from lda_cli.text.tokenizer import Tokenizer

SCHEMA = {"frequencies": Spec("V", "int64", minimum=0), "word_rules": Spec("R", "uint8")}


class Encoded(NamedTuple):
    documents: Documents
    unknown: Longs
    """Each document's tokens that are neither in the vocabulary nor stop words."""


class Located(NamedTuple):
    """A known token: it is `text[start:stop]`, and has this number in the vocabulary."""

    start: int
    stop: int
    word: int


@dataclass(frozen=True)
class Vocabulary:
    words: Strings
    frequencies: Longs
    """Each word's tokens in the training documents."""
    rules: WordRules = field(default_factory=WordRules)
    stems: Strings | None = None
    """Each word's key, where the rules merge words; `words` then has the commonest spellings."""
    phrases: Phrases = field(default_factory=Phrases.none)
    source: str = "the model"

    @classmethod
    def stored(cls, arrays: Mapping[str, Array], source: str, size: int) -> Self:
        checked = Checked(arrays, SCHEMA, {"V": size}, source)
        try:
            rules = msgspec.json.decode(checked["word_rules"].tobytes(), type=WordRules)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise damaged(source, "its word rules are not valid") from None
        firsts = Strings.stored(arrays, "phrase_firsts", source)
        return cls(
            Strings.stored(arrays, "words", source, size),
            checked["frequencies"],
            rules,
            Strings.stored(arrays, "stems", source, size) if rules.merge else None,
            Phrases(firsts, Strings.stored(arrays, "phrase_seconds", source, len(firsts))),
            source,
        )

    def arrays(self) -> dict[str, Array]:
        return {
            "frequencies": self.frequencies,
            "word_rules": np.frombuffer(msgspec.json.encode(self.rules), np.uint8),
            **self.words.arrays("words"),
            **(self.keys.arrays("stems") if self.rules.merge else {}),
            **self.phrases.firsts.arrays("phrase_firsts"),
            **self.phrases.seconds.arrays("phrase_seconds"),
        }

    def __len__(self) -> int:
        return len(self.words)

    @property
    def keys(self) -> Strings:
        return self.words if self.stems is None else self.stems

    def encode(self, corpus: Corpus, workers: Workers, rows: slice = slice(None)) -> Encoded:
        """The documents as numbers of this vocabulary, without their other tokens.

        Only the tokens of `rows` are written. The others stay zero, and take no memory.
        """
        recoder, source = self._recoder(corpus.words), corpus.documents
        offsets, unknown = np.zeros(len(source) + 1, np.int64), np.empty(len(source), np.int64)

        def measure(rows: slice, run: Ints, bounds: Longs) -> None:
            recoder.measure(run, bounds, offsets[1:][rows], unknown[rows])

        def fill(rows: slice, run: Ints, bounds: Longs) -> None:
            recoder.fill(run, bounds, tokens[offsets[rows.start] : offsets[rows.stop]])

        each_run(source, measure, workers)
        np.cumsum(offsets, out=offsets)
        tokens = np.zeros(offsets[-1], np.int32)
        each_run(source, fill, workers, rows)
        return Encoded(Documents(tokens, offsets, len(self), source.ids, source.fields), unknown)

    def locate(self, text: str, settings: TextSettings) -> list[Located]:
        """The tokens that `encode` would keep of `text`, in order, with their places in it."""
        spans = Tokenizer(settings).spans(text)
        recoder = self._recoder(Strings.of(word for _, _, word in spans))
        traced = recoder.trace(np.arange(len(spans), dtype=np.int32))
        return [Located(spans[a][0], spans[b][1], word) for a, b, word in traced if word >= 0]

    def grown(self, corpus: Corpus, settings: VocabularySettings, workers: Workers) -> Self:
        """With the new words of `corpus` that pass `settings` after the old ones.

        The rules and phrases stay, and the frequencies become those of `corpus`.
        """
        settings = settings.unfiltered() if corpus.text.pretokenized else settings
        counts = tally(corpus.documents, workers)
        terms = count_terms(corpus, counts, self.rules, self.phrases, workers)
        numbers = self._lookup[0].find(terms.keys)
        old = (numbers >= 0) & (numbers < len(self))
        room = settings.max_words and max(settings.max_words - len(self), 0)
        limits = Limits.chosen(terms, len(corpus), settings)
        new = choose_terms(terms, limits, self.rules, room, old)
        frequencies = np.r_[np.zeros(len(self), np.int64), terms.frequencies[new]]
        frequencies[numbers[old]] = terms.frequencies[old]
        words = Strings.joined([self.words, gathered(terms.spellings, new)])
        stems = Strings.joined([self.keys, gathered(terms.keys, new)]) if self.rules.merge else None
        return replace(self, words=words, frequencies=frequencies, stems=stems)

    @cached_property
    def _lookup(self) -> tuple[StringTable, Longs, Ints]:
        table = table_of(self.keys)
        if len(table) != len(self):
            raise damaged(self.source, "its list of words has a repeat")
        return table, *self.phrases.numbered(table)

    def _recoder(self, words: Strings) -> _recode.Recoder:
        # The batches of a corpus file all share its list of words.
        last: tuple[Strings, _recode.Recoder] | None = self.__dict__.get("_last")
        if last is None or last[0] is not words:
            table, pairs, phrases = self._lookup
            terms = table.find(self.rules.keys(words))
            terms[self.rules.stopped(words)] = _recode.STOPPED
            last = self.__dict__["_last"] = words, _recode.Recoder(terms, len(self), pairs, phrases)
        return last[1]


class Choice(NamedTuple):
    """A vocabulary, and what it was chosen from."""

    vocabulary: Vocabulary
    terms: Terms
    limits: Limits
    kept: Longs
    """The term that each of the vocabulary's words is."""
    frequencies: Longs
    """Of the corpus's own words."""


def choose_vocabulary(corpus: Corpus, settings: VocabularySettings, workers: Workers) -> Choice:
    """As `learn_vocabulary`, but the vocabulary may be empty."""
    settings = settings.unfiltered() if corpus.text.pretokenized else settings
    counts = tally(corpus.documents, workers)
    rules = WordRules.learned(corpus, counts[0], settings)
    terms = count_terms(corpus, counts, rules, settings, workers)
    limits = Limits.chosen(terms, len(corpus), settings)
    kept = choose_terms(terms, limits, rules, settings.max_words)
    is_kept = table_of(gathered(terms.keys, kept)).find(terms.phrases.keys()) >= 0
    phrases = terms.phrases.take(is_kept)
    stems = gathered(terms.keys, kept) if rules.merge else None
    words = gathered(terms.spellings, kept)
    vocabulary = Vocabulary(words, terms.frequencies[kept], rules, stems, phrases)
    if not is_kept.all():
        # The words of a phrase that was dropped count for themselves again.
        counted = tally(corpus.documents, workers, vocabulary._recoder(corpus.words))[0]
        vocabulary = replace(vocabulary, frequencies=counted)
    return Choice(vocabulary, terms, limits, kept, counts[0])


def learn_vocabulary(corpus: Corpus, settings: VocabularySettings, workers: Workers) -> Vocabulary:
    """The words of `corpus` that pass `settings`, commonest first."""
    choice = choose_vocabulary(corpus, settings, workers)
    if not len(choice.vocabulary):
        raise LdaError(why_empty(corpus, choice))
    return choice.vocabulary


def why_empty(corpus: Corpus, choice: Choice) -> str:
    if not corpus.documents.offsets[-1]:
        return "the documents hold no words; check the input, and any --text-column or pattern"
    if not len(choice.terms.keys):
        return (
            "no words are left after filtering: all are stop words, numbers or too short; "
            "try --language none, --numbers or --min-length 1"
        )
    return (
        f"no words are left after filtering: none is in {choice.limits.fewest:,} or more, and "
        f"{choice.limits.most:,} or fewer, documents; lower --min-documents or raise --max-share"
    )
