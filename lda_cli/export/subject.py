"""What is exported: a model, and its training documents or others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from lda_cli.arrays import Floats, Longs, Strings
from lda_cli.corpus.documents import Documents
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import Workers, row_runs


@dataclass(frozen=True)
class Subject:
    fitted: ModelFile
    workers: Workers
    documents: Documents | None = None
    """None stands for the training documents, of which a model keeps no tokens."""
    names: Mapping[int, str] = field(default_factory=dict)

    @property
    def ids(self) -> Strings:
        return (self.fitted if self.documents is None else self.documents).ids

    @property
    def fields(self) -> Mapping[str, Strings]:
        return (self.fitted if self.documents is None else self.documents).fields

    @property
    def lengths(self) -> Longs:
        return (self.fitted if self.documents is None else self.documents).lengths

    def proportions(self) -> Iterator[tuple[slice, Floats]]:
        for rows in row_runs(len(self.ids), self.fitted.header.topics):
            if self.documents is None:
                yield rows, self.fitted.document_topics(rows)
            else:
                yield rows, self.fitted.model.infer(self.documents.take(rows), self.workers)
