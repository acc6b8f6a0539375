"""A model with other documents in the place of its training documents."""

from collections import ChainMap

import numpy as np
from msgspec.structs import replace

from lda_cli.arrays import Array, Longs, Strings
from lda_cli.corpus.documents import Documents
from lda_cli.model_file import ModelFile, compact
from lda_cli.parallel.workers import Workers, row_runs


def applied(fitted: ModelFile, documents: Documents, hashes: Array, workers: Workers) -> ModelFile:
    """A document that the model was fitted on keeps its proportions and fields from the fit."""
    known = _training_rows(fitted, documents.ids, hashes)
    parts = []
    for run in row_runs(len(documents), fitted.header.topics):
        values = fitted.document_topics(known[run])
        if len(new := np.flatnonzero(known[run] < 0)):
            values[new] = fitted.model.infer(documents.take(new + run.start), workers)
        parts.append(compact(values, fitted.model.SIGNED))
    arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    arrays |= {"hashes": hashes, "lengths": documents.lengths, **documents.ids.arrays("ids")}
    fields = dict(documents.fields)
    for name in fitted.fields.keys() - fields.keys():
        cells = [*fitted.fields[name], ""]
        fields[name] = Strings.of(cells[row] for row in known.tolist())
    for name, column in fields.items():
        arrays |= column.arrays(f"field.{name}")
    header = replace(fitted.header, documents=len(documents), fields=tuple(sorted(fields)))
    return ModelFile(header, ChainMap(arrays, fitted.arrays), fitted.source)  # type: ignore[arg-type]


def _training_rows(fitted: ModelFile, ids: Strings, hashes: Array) -> Longs:
    """The training document with the same id and words as each, or −1."""
    rows = {name: row for row, name in enumerate(fitted.ids)}
    named = np.array([rows.get(name, -1) for name in ids], np.int64)
    return np.where(fitted.hashes[named] == hashes, named, -1)
