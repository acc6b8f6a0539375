"""What the training documents say about the topics."""

from typing import NamedTuple

import numpy as np

from lda_cli.arrays import Doubles, Floats, Longs
from lda_cli.errors import UsageError, suggestion
from lda_cli.evaluate.words import largest
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import row_runs


class TopDocuments(NamedTuple):
    rows: Longs
    """K×N, best first. A row of −1 fills up where there are too few documents."""
    values: Floats


class FieldShares(NamedTuple):
    values: list[str]
    documents: Longs
    shares: Doubles
    """A row for each value: the topics' shares of its documents' tokens."""


def top_documents(fitted: ModelFile, count: int) -> TopDocuments:
    """The documents with most of each topic, the longer first among equals; never an empty one."""
    topics, count = fitted.header.topics, min(count, fitted.header.documents)
    rows = np.full((topics, count), -1)
    values = np.full((topics, count), -np.inf, np.float32)
    longest_first = np.argsort(-fitted.lengths, kind="stable")[: np.count_nonzero(fitted.lengths)]
    for run in row_runs(len(longest_first), topics):
        candidates = longest_first[run]
        offered = fitted.document_topics(candidates)
        for topic in np.flatnonzero(offered.max(0) > values[:, -1]):
            merged = np.concatenate([values[topic], offered[:, topic]])
            best = largest(merged, count)
            values[topic] = merged[best]
            rows[topic] = np.concatenate([rows[topic], candidates])[best]
    return TopDocuments(rows, np.where(rows < 0, np.float32(0), values))


def shares_by_field(fitted: ModelFile, field: str) -> FieldShares:
    """The topics' shares for each value of a kept field. Numbers are in numerical order."""
    if field not in fitted.fields:
        refit = f"fit it with --keep-field {field}"
        fix = suggestion(field, fitted.fields) if fitted.fields else refit
        raise UsageError(f"{fitted.source} holds no field {field}; {fix}")
    cells = [cell.strip() for cell in fitted.fields[field]]
    values = sorted(set(cells), key=_natural_order)
    numbers = {value: number for number, value in enumerate(values)}
    groups = np.array([numbers[cell] for cell in cells])
    return FieldShares(values, *shares_by_group(fitted, groups))


def shares_by_group(fitted: ModelFile, groups: Longs) -> tuple[Longs, Doubles]:
    """The documents in each group that has any, and the topics' shares of their tokens."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    # An empty document counts for next to nothing, so a group of them has the prior's shares.
    weights = np.maximum(fitted.lengths, 1e-9)
    sums, order = np.zeros((len(sizes), fitted.header.topics)), np.argsort(groups, kind="stable")
    for run in row_runs(len(order), fitted.header.topics):
        rows = order[run]
        present, starts = np.unique(groups[rows], return_index=True)
        sums[present] += np.add.reduceat(fitted.document_topics(rows) * weights[rows, None], starts)
    return sizes, sums / np.bincount(groups, weights)[:, None]


def _natural_order(value: str) -> tuple[bool, float, str, str]:
    """Numbers, then text, then the empty value."""
    try:
        number = float(value.replace(",", "."))
    except ValueError:
        number = np.inf
    return not value, np.inf if np.isnan(number) else number, value.casefold(), value
