"""Inferred proportions, written as they come: rows for programs, and tables for people."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, BinaryIO

import msgspec
import numpy as np

from lda_cli.api.topic_model import TopicModel
from lda_cli.arrays import Ints, Longs, Strings, offsets_of
from lda_cli.cli.output import DELIMITED, RowStream
from lda_cli.cli.tables import Screen, Styled, Table, cell_text, topic_style
from lda_cli.cli.topic_views import leading_topics, topic_label
from lda_cli.evaluate.inference import Inference
from lda_cli.kernels._decimals import formatted_rows
from lda_cli.parallel.workers import Workers, row_runs
from lda_cli.text.gathering import gathered

OWN_COLUMNS = re.compile(r"(field_)*(id|tokens|unknown|topic_\d+|prediction|words|topics)")
PLAIN_IDS = re.compile(rb"[\w./:#-]*")
"""What no format escapes, if it follows a letter or a digit."""
NUMBERS_AT_A_TIME = 1 << 16


def _added_columns(batch: Inference) -> dict[str, Sequence[Any]]:
    """The prediction and the kept fields, of which one named like a column becomes field_NAME."""
    columns = {} if batch.predictions is None else {"prediction": batch.predictions}
    return columns | {
        "field_" * bool(OWN_COLUMNS.fullmatch(name)) + name: list(values)
        for name, values in batch.fields.items()
    }


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class InferenceRows:
    def __init__(self, fitted: TopicModel, file: BinaryIO, kind: str, workers: Workers) -> None:
        self._fitted, self._stream, self._workers = fitted, RowStream(file, kind), workers
        self._topics = [f"topic_{topic}" for topic in range(fitted.header.topics)]
        self._separator = DELIMITED[kind][0] if kind in DELIMITED else None
        before, after = self._stream.before, self._stream.after
        if self._separator:
            labels = [before, *[self._separator] * (2 + len(self._topics)), after]
        else:
            keys = (f',"{name}":' for name in ["unknown", *self._topics])
            labels = [before + '{"id":"', '","tokens":', *keys, "}" + after]
        self._labels = Strings.of(labels)

    def write(self, batches: Iterable[Inference]) -> None:
        for batch in batches:
            added = _added_columns(batch)
            if batch.words is not None:
                added["words"] = self._spelt(batch.words, offsets_of(batch.tokens))
            tails = self._tails(added) if added else Strings.blank(len(batch))
            columns = chain(["id", "tokens", "unknown"], self._topics, added)
            self._stream.write_runs(columns, self._runs(batch, tails))
        self._stream.finish()

    def _runs(self, batch: Inference, tails: Strings) -> list[memoryview]:
        ids, counts = self._escaped(batch.ids), np.column_stack([batch.tokens, batch.unknown])
        values = np.ascontiguousarray(batch.proportions, np.float32)
        return self._workers.map(
            lambda r: formatted_rows(ids[r], counts[r], values[r], tails[r], self._labels),
            row_runs(len(values), len(self._topics), NUMBERS_AT_A_TIME),
        )

    def _escaped(self, ids: Strings) -> Strings:
        firsts = ids.data[ids.offsets[:-1][ids.offsets[:-1] < len(ids.data)]]
        if PLAIN_IDS.fullmatch(ids.data.data) and firsts.tobytes().isalnum():
            return ids
        if self._separator:
            return Strings.of(self._stream.cells([name]) for name in ids)
        return Strings.of(_json(name)[1:-1] for name in ids)

    def _tails(self, added: Mapping[str, Sequence[Any]]) -> Strings:
        rows = zip(*added.values(), strict=True)
        if self._separator:
            return Strings.of(self._stream.cells(["", *row]) for row in rows)
        return Strings.of("," + _json(dict(zip(added, row, strict=True)))[1:-1] for row in rows)

    def _spelt(self, labelled: Ints, offsets: Longs) -> list[str] | list[msgspec.Raw]:
        """Each document's tokens with their topics."""
        numbers = labelled + np.array([0, len(self._fitted.vocabulary)])
        pieces = gathered(self._pieces, numbers.ravel())
        texts = Strings(pieces.data, pieces.offsets[2 * offsets])
        if self._separator:
            return [text[:-1] for text in texts]
        return [msgspec.Raw(f"[{text[:-1]}]") for text in texts]

    @cached_property
    def _pieces(self) -> Strings:
        """The text for each word, and then that for each topic, which ends with a separator."""
        words, topics = self._fitted.vocabulary.words, range(len(self._topics))
        if self._separator:
            return Strings.joined([words, Strings.of(f"/{topic} " for topic in topics)])
        starts = ['{"word":' + _json(word) for word in words]
        return Strings.of([*starts, *(f',"topic":{topic}}},' for topic in topics)])


class InferenceTables:
    """Each document's leading topics, by name or by their first words."""

    def __init__(self, fitted: TopicModel, names: Mapping[int, str], screen: Screen) -> None:
        self._fitted, self._screen = fitted, screen
        self._labels = {topic["id"]: topic_label(topic) for topic in fitted.topics(3, names=names)}
        self._widths: dict[str, int] = {}

    def write(self, batches: Iterable[Inference], file: BinaryIO) -> None:
        for batch in batches:
            counts = {"tokens": batch.tokens.tolist(), "unknown": batch.unknown.tolist()}
            columns: dict[str, Sequence[Any]] = {"id": list(batch.ids), **counts}
            if batch.predictions is not None:
                columns["prediction"] = list(batch.predictions)
            if batch.words is None:
                file.write(self._table(columns | {"topics": self._leading(batch)}))
            else:
                file.writelines(self._passages(batch, columns, batch.words))
            file.flush()

    def _table(self, columns: dict[str, Sequence[Any]]) -> bytes:
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        is_first = not self._widths
        if rows and is_first:
            self._widths = {
                name: max(len(cell_text(each, 3)) for each in [name, *cells])
                for name, cells in [*columns.items()][:-1]
            }
        return Table(rows, widths=self._widths, header=is_first).drawn(self._screen)

    def _passages(
        self, batch: Inference, columns: dict[str, Sequence[Any]], labelled: Ints
    ) -> Iterator[bytes]:
        facts, bounds = [*columns.items()][1:], pairwise(offsets_of(batch.tokens).tolist())
        for row, (cell, (start, stop)) in enumerate(zip(self._leading(batch), bounds, strict=True)):
            note = ", ".join(f"{name} {cell_text(cells[row], 3)}" for name, cells in facts)
            title = Styled([(batch.ids[row], "bold"), (f"  {note}", "dim")])
            body = Styled()
            for word, topic in labelled[start:stop].tolist():
                body += [(self._words[word], topic_style(topic)), (f"/{topic} ", "dim")]
            yield self._screen.paragraphs([title, cell, body, ""])

    def _leading(self, batch: Inference) -> list[Styled]:
        """Kept fields go below the topics, since columns of their own would crowd those out."""
        cells = leading_topics(batch.proportions, self._labels, self._fitted.model.SIGNED)
        for row in np.flatnonzero(batch.tokens == 0):
            cells[row] = Styled([("no known words", "dim")])
        for name, values in batch.fields.items():
            for cell, value in zip(cells, values, strict=True):
                cell += [("\n", ""), (f"{name}: {value}", "dim")]
        return cells

    @cached_property
    def _words(self) -> list[str]:
        return list(self._fitted.vocabulary.words)
