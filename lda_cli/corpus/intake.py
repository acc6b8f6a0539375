"""One pass over the inputs: their documents in batches, with their own ids and their fields."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lda_cli.arrays import Strings
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.ids import SeenIds
from lda_cli.errors import LdaError
from lda_cli.text.fields import Metadata, path_field_names
from lda_cli.text.memory import Held
from lda_cli.text.settings import NO_COLUMN, InputSettings, TextSettings
from lda_cli.text.sources import Input, is_pipe, read_source, shown
from lda_cli.text.texts import Reading, Texts, few, matching
from lda_cli.text.walk import identity, portable

BATCH_BYTES = 1 << 21
DOCUMENT_BYTES = 100
"""What a document counts for beyond its text, so that a batch of short ones stays small."""
OWN_OUTPUTS: tuple[int | str, ...] = (1, 2)
"""The shell may have opened these in the input folder."""


@dataclass(frozen=True)
class Inputs:
    """What to read, and how."""

    paths: Sequence[str | Path]
    settings: InputSettings = field(default_factory=InputSettings)
    text: TextSettings | None = None
    """A model's, which binds a corpus file too. None takes a corpus file's own, or the defaults."""
    optional_fields: tuple[str, ...] = ()
    """Fields to keep where the input has them, beside the required `settings.keep_fields`."""
    leave_out: tuple[Path, ...] = ()
    """Files that a folder walk passes over, such as the run's config."""
    given_text: tuple[tuple[str, object], ...] = ()
    """The text settings that the user gave, which a model or a corpus file must agree with."""
    excused_fields: tuple[str, ...] = ()
    """Those of `settings.keep_fields` that the input may lack."""
    usual_columns: tuple[str, ...] = ()
    """A model's columns of text, for the tables that have them."""
    held: Held | None = None
    """Documents in memory, in the place of `paths`."""

    @property
    def sources(self) -> Sequence[Input]:
        return [self.held] if self.held else self.paths

    @property
    def required_fields(self) -> list[str]:
        return [name for name in self.settings.keep_fields if name not in self.excused_fields]


@dataclass
class Batch:
    """As in Texts, a last text with no id goes on in the next batch."""

    ids: Strings
    texts: list[bytes]
    fields: dict[str, Strings]
    already_cut: bool
    parts: list[Texts]

    @property
    def unfinished(self) -> bool:
        return len(self.texts) > len(self.ids)

    def source_of(self, row: int) -> str:
        return [part.source for part in self.parts for _ in part.texts][row]


class Intake:
    def __init__(self, inputs: Inputs, threads: int = 1, live: bool = False) -> None:
        self.inputs, settings = inputs, inputs.settings
        wanted = tuple(dict.fromkeys([*settings.keep_fields, *inputs.optional_fields]))
        self._metadata = (
            Metadata(Path(settings.metadata), settings, wanted) if settings.metadata else None
        )
        other_fields = (
            *path_field_names(settings),
            *(self._metadata.columns if self._metadata else ()),
        )
        left_out = set()
        for path in [*map(str, inputs.leave_out), *OWN_OUTPUTS]:
            with suppress(OSError):
                left_out.add(identity(path))
        self._reading = Reading(
            settings,
            wanted,
            tuple(inputs.required_fields),
            other_fields,
            frozenset(left_out),
            live,
            inputs.usual_columns,
            threads,
        )
        self._seen, self._documents = SeenIds(), 0
        self._found_fields: set[str] = set()

    @property
    def chosen_columns(self) -> tuple[str, ...]:
        return self._reading.chosen_columns

    def batches(self, sources: Sequence[Input]) -> Iterator[Batch]:
        limit = 0 if self._reading.live and any(map(is_pipe, sources)) else BATCH_BYTES
        for parts in _grouped(self._texts(sources), limit):
            ids = [each for part in parts for each in part.ids]
            fields = {
                name: [v for part in parts for v in part.fields.get(name) or [""] * len(part.ids)]
                for name in self._reading.fields
                if any(name in part.fields for part in parts)
            }
            if self._metadata:
                files = ["" if p.naming == "column" else p.source for p in parts for _ in p.ids]
                self._metadata.join(ids, files, fields)
            self._documents += len(ids)
            self._found_fields.update(fields)
            yield Batch(
                self._own_ids(ids, parts),
                [text for part in parts for text in part.texts],
                {name: Strings.of(values) for name, values in fields.items()},
                parts[0].already_cut,
                parts,
            )

    def adopted(self, corpus: Corpus, source: Input) -> Corpus:
        """A corpus file's documents, with fields spelt as they are wanted and ids of their own."""
        documents, wanted = corpus.documents, self._reading.fields
        spelt = {name: own for name in wanted if (own := matching(name, documents.fields))}
        unasked = documents.fields.keys() - {*spelt.values(), *corpus.spare_fields}
        fields = {name: each for name, each in documents.fields.items() if name in unasked}
        fields |= {name: documents.fields[own] for name, own in spelt.items()}
        if self._metadata:
            joined = {name: list(fields[name]) for name in self._metadata.names if name in fields}
            names = list(corpus.parents)
            self._metadata.join(names, [re.sub(r":\d+$", "", each) for each in names], joined)
            fields |= {name: Strings.of(values) for name, values in joined.items()}
        for name in self.inputs.required_fields:
            if matching(name, fields) is None:
                held = f"only {few(list(fields), 20)}" if fields else "no fields"
                raise LdaError(
                    f"{source} has no field {name} (it holds {held}); "
                    f"tokenize again with --keep-field {name}"
                )
        self._documents += len(corpus)
        self._found_fields.update(fields)
        ids, parents = documents.ids, corpus.parents
        if len(self.inputs.paths) > 1:
            listed = list(parents)
            old = list(dict.fromkeys(listed))
            if rows := self._seen.add(Strings.of(old)):
                labels = dict.fromkeys(rows, Path(str(source)).stem)
                new = dict(zip(old, self._seen.renamed(old, labels), strict=True))
                ids = Strings.of(new[p] + i[len(p) :] for p, i in zip(listed, ids, strict=True))
                parents = Strings.of(map(new.__getitem__, listed))
        return replace(
            corpus, documents=replace(documents, ids=ids, fields=fields), parents=parents
        )

    def finish(self) -> None:
        """Says what was passed over, and fails if what the user asked for was not there."""
        reading = self._reading
        if not self._documents:
            where = few(list(map(shown, self.inputs.paths)))
            causes = [*reading.unreadable[:1], *filter(None, [reading.skipped_summary()])]
            skipped = f" (skipped {'; '.join(causes)})" if causes else ""
            fix = "give a folder or a file of text" if where else "give at least one"
            raise LdaError(f"no documents in {where or 'the input'}{skipped}; {fix}")
        reading.report()
        if self._metadata:
            self._metadata.check()
        for name in self.inputs.required_fields:
            if matching(name, self._found_fields) is None:
                raise LdaError(self._why_missing(name))

    def _why_missing(self, name: str) -> str:
        other_fields = self._reading.other_fields
        if self.inputs.settings.path_pattern and matching(name, other_fields):
            return f"--path-pattern finds no {name} in any file's path; correct the pattern"
        return (
            f"no document has the field {name}; choose from {few(other_fields, 40)}, or give it "
            "as a table's column, in --metadata or by --path-pattern"
        )

    def _texts(self, sources: Sequence[Input]) -> Iterator[Texts]:
        for source in sources:
            origin = shown(source)
            for texts in read_source(source, self._reading):
                texts.origin = origin
                yield texts

    def _own_ids(self, ids: list[str], parts: list[Texts]) -> Strings:
        packed = Strings.of(ids)
        # The rows of a lone file cannot repeat, and an endless pipe must not fill the memory.
        alone = len(self.inputs.sources) == 1 and parts[0].source == parts[0].origin
        if (alone and parts[0].naming == "row") or not (rows := self._seen.add(packed)):
            return packed
        owners = [part for part in parts for _ in part.ids]
        for row in rows:
            if owners[row].naming == "column":
                raise LdaError(
                    f"{owners[row].source} repeats the id {ids[row]}; give each document its own, "
                    f"or number the rows with --id-column {NO_COLUMN}"
                )
        folders = {origin: _label(origin) for origin in {part.origin for part in parts}}
        labels = {row: folders[owners[row].origin] for row in rows}
        return Strings.of(self._seen.renamed(ids, labels))


def _label(origin: str) -> str:
    """The name of the folder that an input is, or is in."""
    path = Path(os.path.abspath(origin))  # noqa: PTH100
    return portable((path if path.is_dir() else path.parent).name)


def _grouped(read: Iterator[Texts], limit: int) -> Iterator[list[Texts]]:
    parts: list[Texts] = []
    size = 0
    for texts in read:
        if parts and (texts.tokens or texts.already_cut != parts[0].already_cut):
            yield parts
            parts, size = [], 0
        parts.append(texts)
        size += sum(map(len, texts.texts)) + DOCUMENT_BYTES * len(texts.texts)
        if size >= limit or len(texts.texts) != len(texts.ids):
            yield parts
            parts, size = [], 0
    if parts:
        yield parts
