"""Which tokens are stop words, and which count as the same word. A model keeps its rules."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Annotated, Literal, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from lda_cli.arrays import Longs, Strings
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.errors import UsageError, missing_extra
from lda_cli.text.gathering import gathered
from lda_cli.text.languages import LANGUAGES, detect_languages, function_words
from lda_cli.text.numbering import StringTable, table_of
from lda_cli.text.settings import TextSettings
from lda_cli.text.tokenizer import Tokenizer
from lda_cli.text.words import is_dense, normalised

LONGEST_WORD = 100
_ARABIC_VOWELS = re.compile("[\u064b-\u0652]")


class WordRules(msgspec.Struct, frozen=True, dict=True):
    """The defaults change and drop nothing."""

    languages: tuple[str, ...] = ()
    stop_words: tuple[str, ...] = ()
    keep_words: tuple[str, ...] = ()
    any_case: bool = False
    """Whether a stop word also stops its spellings with capitals."""
    min_length: Annotated[int, msgspec.Meta(ge=1, le=10**12)] = 1
    max_length: Annotated[int, msgspec.Meta(ge=1, le=10**12)] | None = None
    numbers: bool = True
    merge: Literal["stems", "lemmas"] | None = None

    @classmethod
    def learned(cls, corpus: Corpus, frequencies: Longs, settings: VocabularySettings) -> Self:
        check_merging(settings)
        text, lists = corpus.text, function_words()
        chosen = list(settings.language) or _detected(corpus, frequencies)
        languages = [code for code in chosen if code in lists]
        stop_words = _spellings(settings.stop_words, text).union(*map(lists.__getitem__, languages))
        if text.pretokenized or text.token_pattern:
            # The usual tokenizer takes off the 's that would hide these.
            stop_words |= {f"{word}'s" for word in lists["en"] if "en" in languages}
        if (settings.stem or settings.lemmas) and not languages:
            languages = _detected(corpus, frequencies)[:1]
        return cls(
            tuple(languages),
            tuple(sorted(stop_words)),
            tuple(sorted(_spellings(settings.keep_words, text))),
            any_case=bool(stop_words) and (text.keep_case or text.pretokenized),
            min_length=settings.min_length or (1 if text.token_pattern else 2),
            max_length=settings.max_length or LONGEST_WORD,
            numbers=bool(text.token_pattern) if settings.numbers is None else settings.numbers,
            merge="stems" if settings.stem else "lemmas" if settings.lemmas else None,
        )

    def stopped(self, words: Strings) -> NDArray[np.bool_]:
        stopped = self._stop_table.find(words) >= 0
        sizes = np.diff(words.offsets)
        if not words.data.size:
            return stopped
        # Arrays settle the ASCII words, which are most; the others are judged one by one.
        firsts = np.minimum(words.offsets[:-1], words.data.size - 1)
        special = words.data >= 0x80
        if self.any_case:
            special |= (words.data >= ord("A")) & (words.data <= ord("Z"))
        others = np.flatnonzero(np.logical_or.reduceat(special, firsts))
        stopped |= (sizes < self.min_length) | (sizes > (self.max_length or np.inf))
        if not self.numbers:
            stopped |= (words.data[firsts] >= ord("0")) & (words.data[firsts] <= ord("9"))
        stopped[others] = list(map(self._stops, gathered(words, others)))
        return stopped & ~self.protected(words)

    def protected(self, words: Strings) -> NDArray[np.bool_]:
        return table_of(Strings.of(self.keep_words)).find(words) >= 0

    def keys(self, words: Strings) -> Strings:
        """What each word shares with those that count as the same."""
        return Strings.of(map(self._key, words)) if self.merge else words

    def _stops(self, word: str) -> bool:
        plain = _ARABIC_VOWELS.sub("", normalised(word) if self.any_case else word)
        return (
            word in self._stop_set
            or plain in self._stop_set
            or (len(word) < self.min_length and not is_dense(word))
            or len(word) > (self.max_length or len(word))
            or (not self.numbers and word[:1].isdecimal())
        )

    @cached_property
    def _stop_set(self) -> frozenset[str]:
        return frozenset(self.stop_words)

    @cached_property
    def _stop_table(self) -> StringTable:
        return table_of(Strings.of(self.stop_words))

    @cached_property
    def _key(self) -> Callable[[str], str]:
        code = self.languages[0] if self.languages else "en"
        return _stemmer(code) if self.merge == "stems" else _lemmatizer(code)


def check_merging(settings: VocabularySettings) -> None:
    """Fails if the stems or lemmas that `settings` ask for cannot be had."""
    if settings.stem and settings.lemmas:
        raise UsageError("--stem and --lemmas do the same job; choose one")
    if (settings.stem or settings.lemmas) and set(settings.language[:1]) & set(LANGUAGES):
        (_stemmer if settings.stem else _lemmatizer)(settings.language[0])


def _spellings(words: Iterable[str], text: TextSettings) -> set[str]:
    """The user's words as typed, and as the tokenizer would spell them."""
    typed = set(words)
    if not typed:
        return typed
    found = Tokenizer(text).tokenize([word.encode("utf-8", "replace") for word in typed])
    return typed | set(found.words)


def _detected(corpus: Corpus, frequencies: Longs) -> list[str]:
    common = np.flatnonzero(frequencies * 50_000 > frequencies.sum())
    known, total = frozenset().union(*function_words().values()), int(frequencies.sum())
    counts: dict[str, int] = {}
    for word, count in zip(
        gathered(corpus.words, common), frequencies[common].tolist(), strict=True
    ):
        # Single letters are initials and list marks in every language.
        if (word := word.lower()) in known and (len(word) > 1 or not word.isascii()):
            counts[word] = counts.get(word, 0) + count
    return detect_languages({word: counts[word] / total for word in sorted(counts)})


def _stemmer(code: str) -> Callable[[str], str]:
    import Stemmer

    name = LANGUAGES.get(code, code)
    if name not in Stemmer.algorithms():
        raise UsageError(f"there is no stemmer for {name.title()}; leave out --stem")
    stem = Stemmer.Stemmer(name, 0).stemWord
    return lambda word: stem(word) or word


def _lemmatizer(code: str) -> Callable[[str], str]:
    try:
        from simplemma import lemmatize
    except ImportError:
        raise missing_extra("lemmas", "--lemmas") from None
    language = "nb" if code == "no" else code
    try:
        lemmatize("a", language)
    except ValueError:
        name = LANGUAGES.get(code, code).title()
        raise UsageError(f"there are no lemmas for {name}; leave out --lemmas") from None
    # A fit asks once to choose its words and again to number them.
    return lru_cache(1 << 19)(lambda word: lemmatize(word, language).lower() if word else word)
