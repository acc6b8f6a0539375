"""Any input, as a corpus."""

from collections.abc import Collection, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from msgspec import structs

from lda_cli.arrays import Strings, offsets_of
from lda_cli.corpus.builder import Builder
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.corpus_file import open_corpus
from lda_cli.corpus.intake import Batch, Inputs, Intake
from lda_cli.corpus.passages import in_passages, passage_bounds, passage_id
from lda_cli.corpus.passes import RUN_TOKENS
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.errors import LdaError, UsageError
from lda_cli.files.storage import is_container, release_pages
from lda_cli.parallel.workers import Workers, chunks
from lda_cli.text.ahead import Processes, in_order
from lda_cli.text.lines import too_long
from lda_cli.text.settings import TextSettings
from lda_cli.text.sources import STANDARD_INPUT, Input, is_pipe, missing
from lda_cli.text.texts import Tokens
from lda_cli.text.tokenizer import LongTokenError, Tokenizer

__all__ = ["Inputs", "read_batches", "read_corpus", "read_texts"]

BATCH_DOCUMENTS = 1 << 14
MOST_SCANNERS = 4
"""More threads than this would only wait for the one that reads."""


def read_corpus(inputs: Inputs, workers: Workers) -> Corpus:
    intake, stored = Intake(inputs, workers.threads), _corpus_files(inputs)
    tokenizer, parts = Tokenizer(_text_settings(inputs, stored)), []
    for sources in _runs(inputs, stored):
        if (source := sources[0]) in stored:
            parts.append(intake.adopted(stored[source], source))
            continue
        builder, all_cut = Builder(), True
        for batch, found in _tokenized(intake.batches(sources), tokenizer, workers.threads):
            builder.add(found, batch.ids, batch.fields)
            all_cut &= batch.already_cut
        if len(builder):
            parts.append(_built(builder, tokenizer, all_cut))
    intake.finish()
    parts = [_cut(part, inputs) for part in parts]
    columns = intake.chosen_columns or max(part.text_columns for part in parts)
    lines = inputs.settings.lines or any(part.lines for part in parts)
    corpus = parts[0] if len(parts) == 1 else _joined(parts)
    return replace(corpus, text_columns=columns, lines=lines)


def read_batches(inputs: Inputs, workers: Workers) -> Iterator[Corpus]:
    """The documents in order, a bounded number at a time. Each batch may number its words anew.

    A batch of a pipe ends when its input pauses. Every batch has the fields that were asked for.
    """
    intake, stored = Intake(inputs, workers.threads, live=True), _corpus_files(inputs)
    tokenizer = Tokenizer(_text_settings(inputs, stored))
    held: list[Corpus] = []
    threads = workers.threads
    for sources in _runs(inputs, stored):
        if (source := sources[0]) in stored:
            batches = _slices(_cut(intake.adopted(stored[source], source), inputs))
        else:
            whole = _whole(intake.batches(sources), tokenizer, 1 if is_pipe(source) else threads)
            batches = (_cut(each, inputs) for each in whole)
        for batch in batches:
            # The last is held back, so that a short input fails before it gives any result.
            held.append(_with_fields(batch, inputs.settings.keep_fields))
            while len(held) > (0 if is_pipe(source) else 1):
                yield held.pop(0)
    intake.finish()
    yield from held


def read_texts(inputs: Inputs, ids: Collection[str], threads: int = 1) -> dict[str, str]:
    """The text of the documents or passages with these ids, where the inputs hold it.

    Corpus files and bags of words hold none. Warnings are left to the pass that read the tokens.
    """
    intake, stored = Intake(inputs, threads), _corpus_files(inputs)
    tokenizer, size = Tokenizer(_text_settings(inputs, stored)), inputs.settings.passage_words
    wanted = set(ids)
    parents = {each.rpartition("#")[0] for each in wanted} if size else set(wanted)
    found: dict[str, str] = {}
    for source in inputs.sources:
        if source in stored:
            intake.adopted(stored[source], source)
        elif parents and not is_pipe(source):
            for name, content in _documents(intake.batches([source]), parents):
                found |= _passages(name, content, tokenizer, size) if size else {name: content}
                parents.discard(name)
                if not parents:
                    break
    return {name: text for name, text in found.items() if name in wanted}


def _documents(batches: Iterator[Batch], ids: Collection[str]) -> Iterator[tuple[str, str]]:
    earlier: list[bytes] = []
    for batch in batches:
        for name, text in zip(batch.ids, batch.texts, strict=False):
            if name in ids and not batch.already_cut:
                yield name, b"".join([*earlier, text]).decode()
            earlier = []
        earlier += batch.texts[len(batch.ids) :]


def _passages(name: str, text: str, tokenizer: Tokenizer, size: int) -> dict[str, str]:
    spans = tokenizer.spans(text)
    bounds = passage_bounds(offsets_of([len(spans)]), size)[0].tolist()
    cuts = [0, *(spans[first][0] for first in bounds[1:-1]), len(text)]
    return {passage_id(name, n): text[a:b].strip() for n, (a, b) in enumerate(pairwise(cuts))}


def _corpus_files(inputs: Inputs) -> dict[Input, Corpus]:
    if inputs.held and isinstance(inputs.held.documents, Corpus):
        return {inputs.held: inputs.held.documents}
    named = [path for path in inputs.paths if str(path) != STANDARD_INPUT]
    for path in named:
        if not Path(path).exists():
            raise missing(path)
    return {path: open_corpus(Path(path)) for path in named if _is_stored(Path(path))}


def _runs(inputs: Inputs, stored: Collection[Input]) -> Iterator[list[Input]]:
    """Files and folders that follow one another are read as one; the others stand alone."""
    for alone, sources in groupby(inputs.sources, lambda each: each in stored or is_pipe(each)):
        run = list(sources)
        yield from ([source] for source in run) if alone else [run]


def _is_stored(path: Path) -> bool:
    try:
        return is_container(path)
    except PermissionError:
        return False  # the reader says so, or skips it


def _text_settings(inputs: Inputs, stored: dict[Input, Corpus]) -> TextSettings:
    """The model's, or else the corpus files', or else the user's; all that are given must agree."""
    holders = [("the model", inputs.text)] if inputs.text else []
    holders += [(str(path), corpus.text) for path, corpus in stored.items()]
    if not holders:
        return TextSettings(**dict(inputs.given_text))  # type: ignore[arg-type]
    first, settings = holders[0]
    for key, value in inputs.given_text:
        if (own := getattr(settings, key)) != value:
            raise UsageError(
                f"{first} was made with text.{key} = {_spelt(own)}, not {_spelt(value)}; "
                "leave the setting out, or make it again"
            )
    for name, other in holders[1:]:
        for key, value in structs.asdict(settings).items():
            if (own := getattr(other, key)) != value:
                raise LdaError(
                    f"{name} was tokenized with text.{key} = {_spelt(own)}, and {first} with "
                    f"{_spelt(value)}; give the raw text, or tokenize it again in the same way"
                )
    return settings


def _spelt(value: object) -> str:
    return value if isinstance(value, str) else str(value).lower()


def _tokenized(
    batches: Iterator[Batch], tokenizer: Tokenizer, threads: int
) -> Iterator[tuple[Batch, Tokens]]:
    """In order; other threads scan while this one reads on."""

    def scan(batch: Batch) -> tuple[Batch, Tokens]:
        try:
            found = batch.parts[0].tokens
            return batch, found or tokenizer.tokenize(batch.texts, batch.already_cut, processes)
        except LongTokenError as error:
            raise too_long(batch.source_of(error.row)) from None

    with closing(Processes()) if threads > 1 else nullcontext() as processes:
        yield from in_order(scan, batches, min(threads, MOST_SCANNERS))


def _whole(batches: Iterator[Batch], tokenizer: Tokenizer, threads: int) -> Iterator[Corpus]:
    builder = Builder()
    for batch, found in _tokenized(batches, tokenizer, threads):
        builder.add(found, batch.ids, batch.fields)
        if not batch.unfinished:
            yield _built(builder, tokenizer, batch.already_cut)
            builder = Builder()


def _built(builder: Builder, tokenizer: Tokenizer, already_cut: bool) -> Corpus:
    vocabulary = VocabularySettings().unfiltered() if already_cut else VocabularySettings()
    return Corpus(*builder.finished(), tokenizer.settings, vocabulary)


def _cut(corpus: Corpus, inputs: Inputs) -> Corpus:
    size = inputs.settings.passage_words
    if size and corpus.passage_words not in (None, size):
        raise LdaError(
            f"the corpus file has passages of {corpus.passage_words:,} words, not {size:,}; "
            "leave out --passage-words, or tokenize again"
        )
    return in_passages(corpus, size) if size and not corpus.passage_words else corpus


def _slices(corpus: Corpus) -> Iterator[Corpus]:
    offsets = corpus.documents.offsets
    for rows in chunks(offsets, RUN_TOKENS):
        for start in range(rows.start, rows.stop, BATCH_DOCUMENTS):
            yield corpus.take(slice(start, min(start + BATCH_DOCUMENTS, rows.stop)))
            release_pages(offsets)


def _with_fields(corpus: Corpus, names: Collection[str]) -> Corpus:
    empty = Strings(np.zeros(0, np.uint8), np.zeros(len(corpus) + 1, np.int64))
    fields = dict.fromkeys(names, empty) | dict(corpus.documents.fields)
    return replace(corpus, documents=replace(corpus.documents, fields=fields))


def _joined(parts: list[Corpus]) -> Corpus:
    """The first part that records settings for its vocabulary gives them to all."""
    builder, plain = Builder(), (VocabularySettings(), VocabularySettings().unfiltered())
    size = next((part.passage_words for part in parts if part.passage_words), None)
    recorded = [part.vocabulary for part in parts if part.vocabulary not in plain]
    vocabulary = recorded[0] if recorded else plain[all(p.vocabulary == plain[1] for p in parts)]
    text = parts[0].text
    while parts:
        part = parts.pop(0)
        documents = part.documents
        found = Tokens(part.words, documents.tokens, documents.offsets)
        builder.add(found, documents.ids, documents.fields, part.parents if size else None)
    return Corpus(*builder.finished(), text, vocabulary, size)
