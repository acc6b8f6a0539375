"""The topics as flat rows for spreadsheets, and as tables for people."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lda_cli.api.topic_model import TopicModel
from lda_cli.arrays import Array
from lda_cli.cli.tables import Row, Styled, Table, topic_style
from lda_cli.evaluate.descriptions import Topic
from lda_cli.models.base import Correlates, Evolves, Predicts

FORMATS = {"share": ".1%", "coherence": ".2f", "exclusivity": ".2f"}
VALUES_WIDTH = 50
"""A field's values get a column each if they fit in so many characters."""
LEADING_TOPICS = 3
LEAST_LEADING_SHARE = 0.05


class View:
    """A row for each topic."""

    def __init__(self, fitted: TopicModel, topics: list[Topic]) -> None:
        self.fitted, self.topics = fitted, topics

    def rows(self) -> list[Row]:
        return [self._flat(topic) for topic in self.topics]

    def table(self) -> Table:
        rows, formats = [self._shown(topic) for topic in self.topics], dict(FORMATS)
        if isinstance(model := self.fitted.model, Predicts):
            # Enough decimals to tell them apart, whether they are ratings or years.
            spread = float(np.ptp(model.coefficients)) or 1.0
            formats["coefficient"] = f".{max(2 - math.floor(math.log10(spread)), 0)}f"
        return Table(rows, formats, self._note())

    def _flat(self, topic: Topic) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for key, value in topic.items():
            if key == "coefficients":
                row |= {f"coefficient_{name}": number for name, number in value.items()}
            elif key == "related":
                row[key] = " ".join(f"{each['id']}:{each['correlation']:.3f}" for each in value)
            elif key == "documents":
                row[key] = " | ".join(each["id"] for each in value)
            elif key in ("words", "rising", "falling"):
                row[key] = self._words(value)
            else:
                row[key] = value
        return row

    def _shown(self, topic: Topic) -> dict[str, Any]:
        lines = [[(self._words(topic["words"]), "")]]
        if topic.get("name"):
            lines.insert(0, [(topic["name"], f"bold {topic_style(topic['id'])}")])
        if related := topic.get("related"):
            others = ", ".join(f"{each['id']} ({each['correlation']:.2f})" for each in related)
            lines.append([(f"goes with {others}", "dim")])
        lines += [
            [(f"{key}: ", colour), (self._words(topic[key]), "")]
            for key, colour in (("rising", "green"), ("falling", "red"))
            if key in topic
        ]
        number = ".3g" if self.fitted.model.SIGNED else "4.0%"
        lines += [
            [(f"{each['proportion']:{number}} {each['id']}", "dim")]
            for each in topic.get("documents", ())
        ]
        cell = Styled([piece for line in lines for piece in (("\n", ""), *line)][1:])
        scores = ("id", "share", "coherence", "exclusivity", "class", "coefficient")
        return {key: topic[key] for key in scores if key in topic} | {"words": cell}

    def _words(self, words: Sequence[dict[str, Any]]) -> str:
        # A true minus sign, so that a spreadsheet does not take the cell for a formula.
        return " ".join("−" * (each.get("weight", 0) < 0) + each["word"] for each in words)

    def _note(self) -> str:
        model = self.fitted.model
        if isinstance(model, Predicts):
            if model.classes:
                return f"The {model.response} that each topic points to most, with its log-odds."
            return f"A coefficient is the {model.response} predicted from that topic alone."
        if isinstance(model, Correlates):
            return "In brackets: the correlation between two topics across documents."
        if time := self.topics[0].get("time"):
            return f"Words and shares are those of the slice {time}."
        if isinstance(model, Evolves):
            first, last = model.slice_labels[0], model.slice_labels[-1]
            return f"Averaged from {first} to {last}; see also --at, --timeline and --trends."
        return "A word with − loads negatively." if model.SIGNED else ""


class Timeline(View):
    """A row for each topic and slice of time."""

    def rows(self) -> list[Row]:
        return [
            self._flat({key: value for key, value in topic.items() if key != "timeline"} | moment)
            for topic in map(_without_overall, self.topics)
            for moment in topic["timeline"]
        ]

    def table(self) -> Table:
        rows = []
        for topic in self.topics:
            rows.append({"id": topic["id"], "time": "all"} | self._shown(topic))
            rows += [{"id": None, **self._flat(moment)} for moment in topic["timeline"]]
        columns = ("id", "time", "share", "words")
        return Table([{key: row[key] for key in columns} for row in rows], FORMATS)


class ByField(View):
    """A row for each value of a field."""

    def __init__(self, fitted: TopicModel, topics: list[Topic], field: str) -> None:
        self._field, self._groups = field, fitted.shares_by(field)
        values, _, shares = self._groups
        by_value = [dict(zip(values, shares[:, t["id"]].tolist(), strict=True)) for t in topics]
        super().__init__(
            fitted, [t | {"shares": each} for t, each in zip(topics, by_value, strict=True)]
        )

    def rows(self) -> list[Row]:
        return [
            self._head(value, documents)
            | {f"topic_{topic['id']}": topic["shares"][value] for topic in self.topics}
            for value, documents in zip(self._groups.values, self._groups.documents, strict=True)
        ]

    def table(self) -> Table:
        signed = self.fitted.model.SIGNED
        if sum(max(len(value), 5) + 3 for value in self._groups.values) <= VALUES_WIDTH:
            # A space keeps a value apart from the columns `id` and `words`.
            titles = {value: f" {value or '(none)'}" for value in self._groups.values}
            rows = [
                {"id": topic["id"]}
                | {titles[value]: share for value, share in topic["shares"].items()}
                | {"words": self._shown(topic)["words"]}
                for topic in self.topics
            ]
            formats = dict.fromkeys(titles.values(), ".3f" if signed else ".1%")
            return Table(rows, formats, f"Each topic's share, by {self._field}.")
        labels = {topic["id"]: topic_label(topic) for topic in self.topics}
        values, sizes, shares = self._groups
        leading = leading_topics(shares, labels, signed)
        rows = [
            self._head(value or "(none)", documents) | {"leading topics": cell}
            for value, documents, cell in zip(values, sizes, leading, strict=True)
        ]
        return Table(rows, note="-o FILE.csv gives every topic's share.")

    def _head(self, value: str, documents: np.integer[Any]) -> dict[str, Any]:
        taken = self._field == "documents" or self._field.startswith("topic_")
        return {"field_" * taken + self._field: value, "documents": int(documents)}


def topic_label(topic: Topic) -> str:
    name: str = topic.get("name") or " ".join(each["word"] for each in topic["words"][:3])
    return name


def leading_topics(values: Array, labels: dict[int, str], signed: bool) -> list[Styled]:
    """For each row, a line for each of the largest of the labelled topics."""
    ids, rows = np.fromiter(labels, np.int64), np.arange(len(values))
    sizes, cells = np.abs(values.take(ids, axis=1)), [Styled() for _ in values]
    for place in range(min(LEADING_TOPICS, len(ids))):
        columns = sizes.argmax(1)
        sizes[rows, columns], topics = -1, ids[columns]
        shares = values[rows, topics].tolist()
        for cell, topic, share in zip(cells, topics.tolist(), shares, strict=True):
            if not place or signed or share >= LEAST_LEADING_SHARE:
                cell += [("\n", "")] if place else []
                amount = f"{share:+.3f}" if signed else f"{share:4.0%}"
                cell += [(amount, ""), (f" {topic}: {labels[topic]}", topic_style(topic))]
    return cells


def _without_overall(topic: Topic) -> Topic:
    overall = ("share", "coherence", "exclusivity", "words")
    return {key: value for key, value in topic.items() if key not in overall}
