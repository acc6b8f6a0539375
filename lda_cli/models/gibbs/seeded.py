"""LDA with named topics, each drawn towards a few words by pseudo-counts."""

import logging

import numpy as np

from lda_cli.arrays import Strings
from lda_cli.errors import UsageError
from lda_cli.models.gibbs import SeededSettings
from lda_cli.models.gibbs.counts import WordCounts
from lda_cli.models.gibbs.lda import GibbsTrainer
from lda_cli.models.trainer import Task
from lda_cli.text.words import normalised

log = logging.getLogger(__name__)


class SeededTrainer(GibbsTrainer):
    """A seed word's pseudo-count is its frequency: enough to claim it, whatever the corpus size."""

    def __init__(self, task: Task[SeededSettings]) -> None:
        self._seeds = task.settings.seed_topics
        if len(self._seeds) > task.topics:
            raise UsageError(f"there are {len(self._seeds)} seed topics; give -k at least that")
        earlier = task.start.names if task.start else {}
        numbers = {name: topic for topic, name in earlier.items() if name in self._seeds}
        free = (topic for topic in range(task.topics) if topic not in numbers.values())
        self._names = {
            numbers[name] if name in numbers else next(free): name for name in sorted(self._seeds)
        }
        super().__init__(task)

    def topic_names(self) -> dict[int, str]:
        return self._names

    def pseudo_counts(self) -> WordCounts | None:
        if not self._seeds:
            return None
        vocabulary, pairs = self.task.vocabulary, set()
        numbers = {key: number for number, key in enumerate(vocabulary.keys)}

        def number_of(word: str) -> int | None:
            spellings = Strings.of([word, "_".join(normalised(word).split())])
            as_typed, folded = vocabulary.rules.keys(spellings)
            return numbers.get(as_typed, numbers.get(folded))

        for topic, name in self._names.items():
            found = {word: number_of(word) for word in self._seeds[name]}
            missing = ", ".join(word for word, number in found.items() if number is None)
            if all(number is None for number in found.values()):
                raise UsageError(
                    f"no seed word of {name} is in the vocabulary ({missing}); choose others"
                )
            if missing:
                log.warning(f"these seed words of {name} are not in the vocabulary: {missing}")
            pairs |= {(number, topic) for number in found.values() if number is not None}
        words, topics = np.array(sorted(pairs)).T
        return WordCounts(words, topics, np.minimum(vocabulary.frequencies[words], 2**30))
