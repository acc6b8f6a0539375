"""A corpus in its file. The tokens stay mapped, and are checked before anything reads them."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from lda_cli.arrays import Array, Strings, are_offsets, damaged
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.passes import RUN_TOKENS
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.errors import LdaError
from lda_cli.files.storage import Container, release_pages, write_container
from lda_cli.text.numbering import table_of
from lda_cli.text.settings import TextSettings, parse_pattern

KIND = "corpus"


class Header(msgspec.Struct, frozen=True, kw_only=True):
    documents: Annotated[int, msgspec.Meta(ge=1)]
    words: Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
    tokens: Annotated[int, msgspec.Meta(ge=0)]
    fields: tuple[str, ...]
    spare_fields: tuple[str, ...]
    passage_words: Annotated[int, msgspec.Meta(ge=1)] | None
    settings: dict[str, dict[str, Any]]
    text_columns: tuple[str, ...] = ()
    lines: bool = False


def save_corpus(corpus: Corpus, path: Path) -> None:
    documents = corpus.documents
    arrays: dict[str, Array] = {"tokens": documents.tokens, "offsets": documents.offsets}
    arrays |= corpus.words.arrays("words") | documents.ids.arrays("ids")
    if corpus.passage_words:
        arrays |= corpus.parents.arrays("parents")
    for name, values in documents.fields.items():
        arrays |= values.arrays(f"field.{name}")
    header = Header(
        documents=len(corpus),
        words=len(corpus.words),
        tokens=len(documents.tokens),
        fields=tuple(sorted(documents.fields)),
        spare_fields=corpus.spare_fields,
        passage_words=corpus.passage_words,
        text_columns=corpus.text_columns,
        lines=corpus.lines,
        settings={"text": corpus.text.recorded(), "vocabulary": corpus.vocabulary.recorded()},
    )
    write_container(path, KIND, header, arrays)


def open_corpus(path: Path) -> Corpus:
    container = Container(path)
    if container.kind != KIND:
        raise LdaError(f"{path} is a {container.kind} file; give text or a corpus file as input")
    return stored_corpus(container)


def stored_corpus(container: Container) -> Corpus:
    header, source = container.header(Header), container.source
    tokens, offsets = container.get("tokens"), container.get("offsets")
    if tokens is None or not _are_tokens(tokens, header):
        raise damaged(source, "its array tokens is not valid")
    if offsets is None or not are_offsets(offsets, tokens.size):
        raise damaged(source, "its array offsets is not valid")
    words = Strings.stored(container, "words", source, header.words)
    if len(table_of(words)) != len(words) or len(offsets) != header.documents + 1:
        raise damaged(source, "its header does not match its arrays")

    def per_document(name: str) -> Strings:
        return Strings.stored(container, name, source, header.documents)

    ids, fields = (
        per_document("ids"),
        {name: per_document(f"field.{name}") for name in header.fields},
    )
    return Corpus(
        words,
        Documents(tokens, offsets, len(words), ids, fields),
        per_document("parents") if header.passage_words else ids,
        *_settings(header, source),
        header.passage_words,
        header.spare_fields,
        header.text_columns,
        header.lines,
    )


def _are_tokens(tokens: Array, header: Header) -> bool:
    if tokens.dtype != np.int32 or tokens.shape != (header.tokens,):
        return False
    for start in range(0, len(tokens), RUN_TOKENS):
        run = tokens[start : start + RUN_TOKENS]
        if run.view(np.uint32).max() >= header.words:
            return False
        release_pages(run)
    return True


def _settings(header: Header, source: str) -> tuple[TextSettings, VocabularySettings]:
    try:
        text = msgspec.convert(header.settings.get("text", {}), TextSettings)
        if text.token_pattern:
            parse_pattern(text.token_pattern)
        return text, msgspec.convert(header.settings.get("vocabulary", {}), VocabularySettings)
    except (msgspec.ValidationError, ValueError) as error:
        raise damaged(source, f"its settings are not valid ({error})") from None
