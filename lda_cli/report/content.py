"""All that the page shows, as plain data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lda_cli.evaluate.words import SCORED_WORDS, exclusivity, top_words
from lda_cli.files.cells import printable
from lda_cli.model_file import ModelFile
from lda_cli.models.base import Correlates, Evolves, Predicts, ScoresWords
from lda_cli.report.documents import document_data
from lda_cli.report.drift import through_time
from lda_cli.report.fields import field_data
from lda_cli.report.fit import fit_data
from lda_cli.report.numbers import rounded
from lda_cli.report.passages import Marker
from lda_cli.report.relations import by_correlation, by_words
from lda_cli.report.words import SHOWN_WORDS, homes, telling_words, word_data


def content(
    fitted: ModelFile, shown: ModelFile, names: Mapping[int, str], mark: Marker | None
) -> dict[str, Any]:
    """`shown` is `fitted`, or that applied to the documents that `mark` has the text of."""
    model, words = fitted.model, list(map(printable, fitted.vocabulary.words))
    top = top_words(model.topic_words, SCORED_WORDS)
    top_weights = np.take_along_axis(model.topic_words, top, axis=1)
    held, charts = word_data(fitted)
    topic_map, near = by_words(fitted, top)
    columns = {
        "name": [printable(names.get(topic, "")) for topic in range(len(top))],
        "top": [[words[word] for word in row] for row in top.tolist()],
        "opposed": [np.flatnonzero(row < 0).tolist() for row in top_weights],
        "telling": telling_words(fitted, top).tolist(),
        "share": rounded(fitted.shares, 4),
        "coherence": rounded(fitted.coherence, 4),
        "exclusivity": rounded(exclusivity(model.topic_words, top), 4),
        "words": charts,
        "near": near,
        "documents": document_data(shown, mark),
    }
    fields = filter(None, (field_data(shown, name) for name in shown.fields))
    data = {
        "summary": _summary(fitted, shown),
        "signed": model.SIGNED,
        "probabilities": isinstance(model, ScoresWords),
        "hasText": mark is not None,
        "shownWords": SHOWN_WORDS,
        "words": [words[word] for word in held.tolist()],
        "homes": homes(fitted, held),
        "map": topic_map,
        "fields": sorted(fields, key=lambda field: field["positions"] is None),
        "fit": fit_data(fitted),
    }
    if isinstance(model, Predicts):
        data["coefficients"] = {
            "response": printable(model.response),
            "classes": list(map(printable, model.classes)),
            # A prediction is high or low beside the corpus's, and a class's log-odds beside 0.
            "centre": 0 if model.classes else rounded(model.coefficients @ fitted.shares, 4),
            "values": rounded(np.atleast_2d(model.coefficients), 4),
        }
    if isinstance(model, Correlates):
        data["correlations"], columns["correlated"] = by_correlation(model, fitted.shares)
    if isinstance(model, Evolves):
        data["slices"], columns["drift"] = through_time(fitted, model, words)
    rows = zip(*columns.values(), strict=True)
    return data | {"topics": [dict(zip(columns, row, strict=True)) for row in rows]}


def _summary(fitted: ModelFile, shown: ModelFile) -> str:
    header = fitted.header
    sizes = {"topic": header.topics, "document": header.documents, "distinct word": header.words}
    parts = [f"{size:,} {noun}{'s' * (size != 1)}" for noun, size in sizes.items()]
    if not np.array_equal(shown.hashes, fitted.hashes):
        parts[1] = f"fitted on {parts[1]}, shown on {shown.header.documents:,}"
    return " · ".join([*parts, fitted.family.summary])
