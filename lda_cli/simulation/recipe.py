"""What to draw from: topics written in YAML, a fitted model, or the priors alone."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np
from numpy.random import Generator

from lda_cli.arrays import Array, Doubles
from lda_cli.errors import UsageError, suggestion
from lda_cli.model_file import ModelFile
from lda_cli.models.admixture import DirichletModel
from lda_cli.models.base import ScoresWords
from lda_cli.models.family import LEARNED, MAX_TOPICS, fixed_prior, parse_prior

KEYS = "topics", "words", "alpha", "beta", "proportions", "documents", "length"
DEFAULTS = {"words": 1000, "alpha": 0.1, "beta": 0.01, "documents": 100, "length": 100}
MOST = {"topics": MAX_TOPICS, "words": 10**7, "documents": 10**7, "length": 10**7}
MOST_WEIGHTS = 2 * 10**8
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


@dataclass(frozen=True)
class Recipe:
    words: list[str]
    topic_words: Array
    names: Mapping[int, str]
    length: Callable[[], int]
    alpha: Doubles | None
    """The prior that the proportions are drawn from, if they are."""
    documents: int
    proportions: Callable[[int], Array]


class Given:
    """A spec's keys under the flags that override them, checked as they are read."""

    def __init__(self, content: Any, source: str, flags: Mapping[str, Any]) -> None:
        if not isinstance(content, dict):
            raise UsageError(f"{source} is neither a model nor a spec; start it with `topics:`")
        self._source = source
        self._flags = {key: value for key, value in flags.items() if value is not None}
        self.values = {key.strip().lower(): value for key, value in content.items() if value != ""}
        self.values |= self._flags
        for key in sorted(self.values.keys() - set(KEYS)):
            raise UsageError(f"{source}: there is no key {key}; {suggestion(key, KEYS)}")

    def error(self, key: str, fix: str) -> UsageError:
        return UsageError(
            f"--{key} {fix}" if key in self._flags else f"{self._source}: {key} {fix}"
        )

    def refuse(self, keys: list[str], reason: str) -> None:
        for key in keys:
            if key in self.values:
                raise self.error(key, f"does not apply, since {reason}; leave it out")

    def count(self, key: str, default: int | None = None) -> int:
        typed = str(self.values.get(key, default or DEFAULTS.get(key))).replace("_", "")
        if not (typed.isdecimal() and len(typed) < 10 and 1 <= int(typed) <= MOST[key]):
            raise self.error(key, f"cannot be {typed}; give a whole number from 1 to {MOST[key]:,}")
        return int(typed)

    def prior(self, key: str, size: int, topics: int, words: int) -> Doubles:
        typed = self.values.get(key, DEFAULTS[key])
        try:
            parsed = [parse_prior(each) for each in _items(typed)]
        except ValueError:
            parsed = [LEARNED]
        if LEARNED in parsed or len(parsed) not in (1, size):
            raise self.error(key, f"cannot be {typed}; give one positive number, or {size}")
        return np.resize(np.array([fixed_prior(each, topics, words) for each in parsed]), size)

    def weights(self, key: str, where: str, typed: list[Any]) -> Doubles:
        """`typed`, scaled to sum to 1."""
        weights = np.array([_number(each) for each in typed])
        if not ((weights >= 0).all() and 0 < weights.sum() < math.inf):
            raise self.error(key, f"has bad weights in {where}; give numbers from 0 up, not all 0")
        return np.asarray(weights / weights.sum())


def recipe_from_spec(given: Given, rng: Generator) -> Recipe:
    if "topics" not in given.values:
        raise UsageError("no topics to draw from; give a SPEC with `topics:`, a model, or -k")
    if isinstance(given.values["topics"], dict | list):
        given.refuse(["words", "beta"], "the topics are written out")
        words, topic_words, names = _written_topics(given)
    else:
        topics, size = given.count("topics"), given.count("words")
        _check_size(topics, size)
        topic_words = rng.dirichlet(given.prior("beta", size, topics, size), topics)
        words, names = made_up_words(size), {}
    topics, length = len(topic_words), given.count("length")
    draw = partial(Recipe, words, topic_words, names, lambda: length)
    if "proportions" in given.values:
        given.refuse(["alpha"], "the proportions are written out")
        rows = _written_proportions(given, topics)
        return draw(None, given.count("documents", len(rows)), lambda d: rows[d % len(rows)])
    alpha = given.prior("alpha", topics, topics, len(words))
    return draw(alpha, given.count("documents"), lambda _: rng.dirichlet(alpha))


def recipe_from_model(fitted: ModelFile, given: Given, rng: Generator) -> Recipe:
    """Lengths, and proportions where there is no Dirichlet prior, are training documents'."""
    model, header, alpha = fitted.model, fitted.header, None
    if not isinstance(model, ScoresWords):
        raise UsageError(
            f"{fitted.source} ({header.family}) gives words no probabilities to draw from; "
            "fit another family, such as lda"
        )
    given.refuse(["topics", "words", "beta"], "the topics are the model's")
    if "alpha" in given.values:
        alpha = given.prior("alpha", header.topics, header.topics, header.words)
    elif isinstance(model, DirichletModel):
        alpha = model.arrays["alpha"].astype(np.float64)
    filled = np.flatnonzero(fitted.lengths)
    lengths = (
        np.array([given.count("length")]) if "length" in given.values else fitted.lengths[filled]
    )

    def proportions(_: int) -> Array:
        if alpha is None:
            return fitted.document_topics(rng.choice(filled, 1))[0]  # type: ignore[no-any-return]
        return rng.dirichlet(alpha)

    def length() -> int:
        return int(rng.choice(lengths))

    words, documents = list(fitted.vocabulary.words), given.count("documents")
    return Recipe(words, model.topic_words, header.names, length, alpha, documents, proportions)


def made_up_words(count: int) -> list[str]:
    """Words of letters alone, which no tokenizer splits and no stop list holds."""
    size = max(math.ceil(math.log(count + 1, len(SYLLABLES))), 2)
    return [f"{''.join(parts[::-1])}q" for parts in islice(product(SYLLABLES, repeat=size), count)]


def _written_topics(given: Given) -> tuple[list[str], Array, dict[int, str]]:
    written = given.values["topics"]
    if not written:
        raise given.error("topics", "is empty; list each topic's words")
    numbers: dict[str, int] = {}
    entries = []
    for name, typed in written.items() if isinstance(written, dict) else enumerate(written):
        words = _items(typed)
        if not all(isinstance(word, str) and len(word.split()) == 1 for word in words):
            raise given.error("topics", f"has more than words in {name}; write `word: weight`")
        amounts = list(typed.values()) if isinstance(typed, dict) else [1] * len(words)
        columns = [numbers.setdefault(word, len(numbers)) for word in words]
        entries.append((columns, given.weights("topics", f"topic {name}", amounts)))
        _check_size(len(written), len(numbers))
    topic_words = np.array([np.bincount(*entry, minlength=len(numbers)) for entry in entries])
    return list(numbers), topic_words, dict(enumerate(written)) if isinstance(written, dict) else {}


def _written_proportions(given: Given, topics: int) -> list[Doubles]:
    written = given.values["proportions"]
    rows = [_items(row) for row in written] if isinstance(written, list) else []
    if not rows or any(len(row) != topics for row in rows):
        raise given.error("proportions", f"must be a list of rows; give each {topics} numbers")
    return [given.weights("proportions", f"row {n}", row) for n, row in enumerate(rows, 1)]


def _check_size(topics: int, words: int) -> None:
    if topics * words > MOST_WEIGHTS:
        raise UsageError(f"topics × words is over the limit of {MOST_WEIGHTS:,}; ask for fewer")


def _items(typed: Any) -> list[Any]:
    """A list, a mapping's keys, or the items of a text that commas or spaces separate."""
    if isinstance(typed, str):
        return typed.replace(", " if " " in typed else ",", " ").split()
    return list(typed) if np.iterable(typed) else [typed]


def _number(typed: Any) -> float:
    """A number or a fraction such as 1/3, and otherwise NaN."""
    if not isinstance(typed, str | int | float):
        return math.nan
    above, slash, below = str(typed).partition("/")
    try:
        return float(above) / float(below if slash else 1)
    except (ValueError, ZeroDivisionError):
        return math.nan
