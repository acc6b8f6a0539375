"""Topics as plain data, with whatever the model's abilities add."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, get_args

import numpy as np

from lda_cli.arrays import Array, Floats, Ints, Longs
from lda_cli.errors import UsageError, suggestion
from lda_cli.evaluate.documents import top_documents
from lda_cli.evaluate.words import SCORED_WORDS, Ranking, exclusivity, largest, top_words
from lda_cli.model_file import ModelFile
from lda_cli.models.base import Correlates, Evolves, Predicts

Topic = dict[str, Any]
RELATED_TOPICS = 3


@dataclass(frozen=True)
class Describer:
    fitted: ModelFile
    top: int = 10
    rank: Ranking = "probability"
    balance: float | None = None

    def __post_init__(self) -> None:
        if self.rank not in get_args(Ranking):
            fix = suggestion(self.rank, get_args(Ranking))
            raise UsageError(f"words cannot be ranked by {self.rank}; {fix}")
        if self.top < 1:
            raise UsageError(f"--top cannot be {self.top}; give at least 1")
        if self.balance is not None and self.rank == "probability":
            raise UsageError("--balance needs --rank relevance or --rank frex; add one")
        if self.balance is not None and not 0 <= self.balance <= 1:
            raise UsageError(f"--balance cannot be {self.balance}; give a number from 0 to 1")

    def chosen(self, ids: Sequence[int] | None) -> Longs:
        topics = self.fitted.header.topics
        ids = [] if ids is None else list(ids)
        if wrong := [topic for topic in ids if not 0 <= topic < topics]:
            raise UsageError(
                f"{self.fitted.source} has no topic {wrong[0]}; choose from 0 to {topics - 1}"
            )
        return np.array(list(dict.fromkeys(ids))) if ids else np.arange(topics)

    def describe(self, ids: Longs, names: Mapping[int, str], at: str | None = None) -> list[Topic]:
        """With `at`, the words and shares are those of the slice that holds that time."""
        fitted, model = self.fitted, self.fitted.model
        weights, shares, when = model.topic_words, fitted.shares, {}
        if at is not None:
            model = self._evolving("--at")
            index = model.slice_at(at)
            weights, shares = model.topic_words_by_time[index], model.shares_by_time[index]
            when = {"time": model.slice_labels[index]}
        likeliest = top_words(weights, max(self.top, SCORED_WORDS), topics=ids)
        exclusive = exclusivity(weights, likeliest, ids).tolist()
        is_ranked = self.rank == "probability"
        ranked = likeliest[:, : self.top] if is_ranked else self._ranked(weights, ids)
        return [
            {
                "id": topic,
                **({"name": names.get(topic)} if names else {}),
                **when,
                "share": float(shares[topic]),
                "coherence": float(fitted.coherence[topic]),
                "exclusivity": own,
                **self._coefficients(topic),
                **self._related(topic),
                "words": self._words(best, weight=weights[topic]),
            }
            for topic, best, own in zip(ids.tolist(), ranked, exclusive, strict=True)
        ]

    def documents(self, ids: Longs, count: int) -> list[list[dict[str, Any]]]:
        rows, values = top_documents(self.fitted, count)
        return [
            [
                {"id": self.fitted.ids[row], "proportion": _short(value)}
                for row, value in zip(rows[topic], values[topic], strict=True)
                if row >= 0
            ]
            for topic in ids
        ]

    def timelines(self, ids: Longs) -> list[list[dict[str, Any]]]:
        """For each topic, its share and words in every slice."""
        model = self._evolving("--timeline")
        slices = [
            [
                {
                    "time": label,
                    "share": _short(shares[topic]),
                    "words": self._words(best, weight=weights[topic]),
                }
                for topic, best in zip(ids, self._ranked(weights, ids), strict=True)
            ]
            for label, shares, weights in zip(
                model.slice_labels, model.shares_by_time, model.topic_words_by_time, strict=True
            )
        ]
        return [list(timeline) for timeline in zip(*slices, strict=True)]

    def trends(self, ids: Longs, rising: bool) -> list[list[dict[str, Any]]]:
        """The words that gained or lost most from the first third of the slices to the last."""
        by_time = self._evolving("--trends").topic_words_by_time
        third, found = -(-len(by_time) // 3), []
        for topic in ids:
            early, late = by_time[:third, topic].mean(0), by_time[-third:, topic].mean(0)
            low, high = (early, late) if rising else (late, early)
            # The change in probability times its ratio, so that neither rare nor common words win.
            ratio = np.log((high + 1e-30) / (low + 1e-30), dtype=np.float64)
            change = ((high - low) * np.abs(ratio)).astype(np.float32)
            best = largest(change, self.top)
            found.append(self._words(best[change[best] > 0], early=early, late=late))
        return found

    def _evolving(self, flag: str) -> Evolves:
        if not isinstance(self.fitted.model, Evolves):
            raise UsageError(
                f"{flag} needs topics that change over time, and those of {self.fitted.source} do "
                "not; fit with --model dtm --time FIELD"
            )
        return self.fitted.model

    def _ranked(self, weights: Floats, ids: Longs) -> Ints:
        frequencies = self.fitted.vocabulary.frequencies
        return top_words(weights, self.top, self.rank, frequencies, self.balance, ids)

    def _words(self, numbers: Array, **weights: Floats) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = [{"word": self._spelt(word)} for word in numbers.tolist()]
        for name, row in weights.items():
            for entry, weight in zip(found, row[numbers], strict=True):
                entry[name] = _short(weight)
        return found

    @cached_property
    def _spelt(self) -> Callable[[int], str]:
        return cache(self.fitted.vocabulary.words.__getitem__)

    def _coefficients(self, topic: int) -> dict[str, Any]:
        model = self.fitted.model
        if not isinstance(model, Predicts):
            return {}
        if not model.classes:
            return {"coefficient": _short(model.coefficients[topic])}
        by_class = dict(zip(model.classes, map(_short, model.coefficients[:, topic]), strict=True))
        favoured = max(by_class, key=by_class.__getitem__)
        return {"class": favoured, "coefficient": by_class[favoured], "coefficients": by_class}

    def _related(self, topic: int) -> dict[str, Any]:
        model = self.fitted.model
        if not isinstance(model, Correlates):
            return {}
        row = model.correlation[topic]
        others = [other for other in largest(row, RELATED_TOPICS + 1).tolist() if other != topic]
        related = [{"id": other, "correlation": _short(row[other])} for other in others]
        return {"related": [each for each in related if each["correlation"] > 0][:RELATED_TOPICS]}


def _short(value: np.floating[Any]) -> float:
    """A float32 with no more digits than it has: 0.1, not 0.10000000149."""
    return float(str(value))
